package appmaster

import (
	"bytes"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarn"
)

// The sample must never change. A new format gets a new version and a new sample.
func TestTheGangRecordOfVersionOneIsReadAndWritten(t *testing.T) {
	sample, err := os.ReadFile("testdata/v1/gang.json")
	require.NoError(t, err)
	first, err := yarn.ParseContainerID("container_e02_1700000000000_0001_01_000002")
	require.NoError(t, err)
	second := first
	second.Seq++

	record, err := readGangRecord(bytes.NewReader(sample))
	require.NoError(t, err)
	assert.Equal(t, gangRecord{Version: 1, Generation: 7, Containers: []yarn.ContainerID{first, second}, Succeeded: true}, record)
	written, err := json.Marshal(record)
	require.NoError(t, err)
	assert.JSONEq(t, string(sample), string(written))
}

func TestAGangRecordThatCannotBeTrustedIsRefused(t *testing.T) {
	for text, want := range map[string]string{
		`{"version":2}`: "of version 2",
		`{"containers":["of a new kind"],"version":2}`: "of version 2",
		`{"containers":["of a new kind"],"version":1}`: "of a new kind",
		`{"version":1,"gener`:                          "unexpected end",
	} {
		_, err := readGangRecord(strings.NewReader(text))
		assert.ErrorContains(t, err, want, text)
	}
}
