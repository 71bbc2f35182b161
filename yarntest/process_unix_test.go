//go:build unix

package yarntest_test

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// stubborn ignores SIGTERM and has a child. Both hold a named pipe open, so its
// reader sees the end of the file only when they are gone.
func stubborn(pipe string) yarn.Launch {
	return yarn.Launch{Script: `trap '' TERM; exec 3>"$PIPE"; sleep 600 & echo >&3; wait`, Env: map[string]string{"PIPE": pipe}}
}

func newPipe(t *testing.T) string {
	pipe := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o600))
	return pipe
}

func awaitStubborn(t *testing.T, pipe string) (awaitGone func()) {
	file, err := os.Open(pipe)
	require.NoError(t, err)
	_, err = file.Read(make([]byte, 1))
	require.NoError(t, err)
	return func() {
		defer file.Close()
		_, err := io.ReadAll(file)
		assert.NoError(t, err)
	}
}

func TestCloseLeavesNoProcessOrFile(t *testing.T) {
	pipe, tmp := newPipe(t), t.TempDir()
	t.Setenv("TMPDIR", tmp)
	cluster := yarntest.Start(t, yarntest.Options{})
	submit(t, cluster, stubborn(pipe))
	awaitGone := awaitStubborn(t, pipe)

	require.NoError(t, cluster.Close())
	awaitGone()
	files, err := os.ReadDir(tmp)
	require.NoError(t, err)
	assert.Empty(t, files)
}

func TestContainersDieWithAKilledProgram(t *testing.T) {
	if pipe := os.Getenv("YARNTEST_PIPE"); pipe != "" {
		submit(t, yarntest.Start(t, yarntest.Options{}), stubborn(pipe))
		_, _ = io.ReadAll(os.Stdin)
		return
	}
	pipe := newPipe(t)
	program := exec.Command(os.Args[0], "-test.run", "^"+t.Name()+"$")
	program.Env = append(os.Environ(), "YARNTEST_PIPE="+pipe, "TMPDIR="+t.TempDir())
	_, err := program.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, program.Start())
	awaitGone := awaitStubborn(t, pipe)

	require.NoError(t, program.Process.Kill())
	require.ErrorContains(t, program.Wait(), "killed")
	awaitGone()
}

func TestContainersSeeOnlyWhatANodeManagerPassesOn(t *testing.T) {
	t.Setenv("NOT_PASSED_ON", "1")
	t.Setenv("TZ", "Europe/Oslo")
	cluster := yarntest.Start(t, yarntest.Options{MaxAttempts: 1})
	_, diagnostics := outcome(t, cluster, submit(t, cluster, yarn.Launch{Script: `echo "[$NOT_PASSED_ON|$TZ|$HOME|$HADOOP_CONF_DIR]" >&2; exit 1`}))
	assert.Contains(t, diagnostics, fmt.Sprintf("[|Europe/Oslo|/home/|%s]", cluster.ConfigDir()))
}

func TestOtherFileSystemsAreRefusedByName(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{MaxAttempts: 1})
	launch := yarn.Launch{Script: "true", Files: []yarn.LocalFile{{Name: "a", URL: "hdfs://ns1/a", ModTime: time.Now()}}}
	_, diagnostics := outcome(t, cluster, submit(t, cluster, launch))
	assert.Contains(t, diagnostics, "hdfs://ns1/a is not supported by the embedded cluster")
}
