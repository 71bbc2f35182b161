//go:build hadoop

package yarntest_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/yarntest"
)

// Hadoop's clients share no code with the embedded cluster, so they would
// expose a mistake that yarnkit makes on both sides of the wire.
func TestHadoopsOwnClientsRunAnApplication(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{})
	output := hadoop.Program{Source: "testdata/JavaClients.java", ConfDir: cluster.ConfigDir()}.Run(t)
	assert.Equal(t, `nodes 2
queue default
unknown application refused
attempt 1
maximum 8192
granted 2048
granted 2048
exits [7, 7]
FINISHED SUCCEEDED from Java
`, output)
}
