//go:build hadoop

package services

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/real/serving"
	"github.com/yarnkit/yarnkit/yarn"
)

// These files use nothing that Hadoop's format lacks.
func testYarnfiles(t *testing.T) {
	t.Run("sleepers", testSleepers)
	t.Run("a tarball, files and a dependency", testLibrary)
	t.Run("restart policies", testRestartPolicies)
}

func testSleepers(t *testing.T) {
	s := newService(t, "alice", "nappers")
	s.Do("start", "testdata/nappers.json")
	status := s.Status(t)
	assert.Equal(t, "STABLE", status.State)
	assert.Contains(t, status.Ready(), "napper-0")
	assert.Contains(t, status.Ready(), "napper-1")
}

func testLibrary(t *testing.T) {
	s := newService(t, "alice", "library")
	require.NoError(t, os.Mkdir(filepath.Join(s.Dir, "bin"), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(s.Dir, "bin/say"), []byte("#!/bin/sh\necho \"here is $*\"\n"), 0o700))
	tarball, err := exec.CommandContext(t.Context(), "tar", "-czf", "-", "-C", s.Dir, "bin").Output()
	require.NoError(t, err)
	upload(t, s, "library.tar.gz", string(tarball))
	upload(t, s, "rules.txt", "silence in ${SERVICE_NAME}\n")
	upload(t, s, "sign.template", "${USER}'s ${SERVICE_NAME}, ${SHELF}\n")

	s.Do("start", "testdata/library.json")
	status := s.Status(t)
	ready := status.Ready()
	require.Len(t, ready, 3)
	assert.Equal(t, "1.10", status.Version)
	serving.Until(t, func(c *assert.CollectT) {
		logs, err := s.Try("logs", s.Name)
		require.NoError(c, err)
		assert.Contains(c, logs, "silence in ${SERVICE_NAME}\n")
		assert.Contains(c, logs, "catalogue="+ready["catalogue-0"].Host+"\n")
		for n := range 2 {
			assert.Contains(c, logs, fmt.Sprintf("here is desk-%d on shelf-%[1]d\n", n))
			assert.Contains(c, logs, fmt.Sprintf("alice's library, shelf-%d\n", n))
			assert.Contains(c, logs, "<value>"+ready[fmt.Sprint("desk-", n)].ID+"</value>")
		}
	})
}

// Each instance of load fails at its first try.
const batchYarnfile = `{"name": %q, "version": "1", "resource": {"memory": "256"}, "components": [
	{"name": "load", "number_of_containers": 2, "restart_policy": %q,
	 "launch_command": "echo try >>%[3]s/${COMPONENT_INSTANCE_NAME}; ! mkdir %[3]s/tried-${COMPONENT_ID}"},
	{"name": "report", "number_of_containers": 1, "restart_policy": "NEVER",
	 "launch_command": "echo try >>%[3]s/${COMPONENT_INSTANCE_NAME}"}]}`

func testRestartPolicies(t *testing.T) {
	for _, test := range []struct {
		name, policy, tries, state string
		final                      yarn.FinalStatus
	}{
		{"patient", "ON_FAILURE", "try\ntry\n", "SUCCEEDED", yarn.FinalSucceeded},
		{"strict", "NEVER", "try\n", "FAILED", yarn.FinalFailed},
	} {
		s := newService(t, "alice", test.name)
		s.Do("start", "--no-wait", s.Write(fmt.Sprintf(batchYarnfile, s.Name, test.policy, s.Dir)))
		serving.Until(t, func(c *assert.CollectT) {
			report := s.Report(c)
			assert.Equal(c, yarn.AppFinished, report.State)
			assert.Equal(c, test.final, report.FinalStatus)
		})
		assert.Equal(t, test.state, s.Status(t).State)
		for instance, want := range map[string]string{"load-0": test.tries, "load-1": test.tries, "report-0": "try\n"} {
			tries, err := os.ReadFile(filepath.Join(s.Dir, instance))
			require.NoError(t, err)
			assert.Equal(t, want, string(tries), "%s under %s", instance, test.policy)
		}
	}
}
