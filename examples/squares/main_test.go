package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// asSubmitter makes the test binary run main outside a container too.
const asSubmitter = "SQUARES_SUBMIT"

func TestMain(m *testing.M) {
	yarntest.StandIn(main)
	if os.Getenv(asSubmitter) != "" {
		main()
		return
	}
	m.Run()
}

func TestTheSumIsInTheMastersLog(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{})
	submitter := exec.CommandContext(t.Context(), os.Args[0])
	submitter.Env = append(os.Environ(), asSubmitter+"=1", "HADOOP_CONF_DIR="+cluster.ConfigDir())
	submitter.Stderr = t.Output()
	printed, err := submitter.Output()
	require.NoError(t, err)
	app, err := yarn.ParseApplicationID(strings.TrimSpace(string(printed)))
	require.NoError(t, err)

	rm, err := client.New(cluster.Config(), client.Options{})
	require.NoError(t, err)
	defer rm.Close()
	logs, err := applogs.New(rm, applogs.Options{})
	require.NoError(t, err)
	defer logs.Close()
	var answer strings.Builder
	_, err = logs.Read(t.Context(), app, applogs.Query{Files: []string{"stdout"}}, func(c applogs.Chunk) error {
		_, err := answer.Write(c.Data)
		return err
	})
	require.NoError(t, err)
	assert.Equal(t, "332833500\n", answer.String())
}
