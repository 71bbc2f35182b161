package main

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarntest"
)

func TestRunThatIsCutShortNeverClaimsThatNoLineFailed(t *testing.T) {
	inFolder(t, map[string]string{"list": "600\n601\n", "stale": "other\n"})
	s := shell{T: t, cluster: yarntest.Start(t, yarntest.Options{})}
	for _, failed := range []string{"new", "stale", "list"} {
		s.run(exitTimeout, "run", "--timeout", "300ms", "--each", "list", "--failed", failed, "sleep", "{}")
		require.Equal(t, "600\n601\n", fileText(t, failed))
	}

	id := strings.TrimSpace(s.out("run", "--detach", "--each", "list", "sleep", "{}"))
	s.out("kill", id)
	s.run(exitAppKilled, "wait", "--failed", "again", id)
	require.NoFileExists(t, "again")
}

func TestRunThatFailedSaysWhyASecondWaitHasNoOutput(t *testing.T) {
	s := shell{T: t, cluster: yarntest.Start(t, yarntest.Options{})}
	id := strings.TrimSpace(s.out("run", "--detach", "--tries", "1", "false"))
	s.run(exitAppFailed, "wait", id)
	_, stderr := s.run(exitAppFailed, "wait", id)
	require.Contains(t, stderr, "it was collected or has expired")
}

func TestRunWithTheKeyOfALiveApplicationStartsNoOther(t *testing.T) {
	dir := inFolder(t, nil)
	s := shell{T: t, cluster: yarntest.Start(t, yarntest.Options{})}
	id := s.out("run", "--detach", "--key", "k", "sh", "-c", `until [ -e "$0/go" ]; do sleep 0.05; done; echo first`, dir)
	require.Equal(t, id, s.out("run", "--detach", "--key", "k", "echo", "second"))
	// One who has only joined leaves it running.
	s.run(exitTimeout, "run", "--timeout", "500ms", "--key", "k", "echo", "third")

	require.NoError(t, os.WriteFile("go", nil, 0o600))
	for range 2 {
		require.Equal(t, "first\n", s.out("wait", strings.TrimSpace(id)))
	}
	require.Equal(t, "fourth\n", s.out("run", "--key", "k", "echo", "fourth"))
}
