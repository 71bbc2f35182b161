package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarn"
)

func TestJournalOfVersion1IsReadAndANewerOneRefused(t *testing.T) {
	const sample = `{"Version":1,"Tasks":[{"Number":1},
		{"Number":2,"Container":"container_1_0001_01_000002","Host":"node1","Losses":3,"Done":true,"Failure":"failed"}]}`
	id, err := yarn.ParseContainerID("container_1_0001_01_000002")
	require.NoError(t, err)

	tasks, err := readJournal(strings.NewReader(sample))
	require.NoError(t, err)
	require.Equal(t, []*task{{Number: 1}, {Number: 2, Container: id, Host: "node1", Losses: 3, Done: true, Failure: "failed"}}, tasks)

	_, err = readJournal(strings.NewReader(`{"Version":2}`))
	require.ErrorContains(t, err, "version 2")
}
