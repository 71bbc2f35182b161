//go:build hadoop

package services

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/real/serving"
	"github.com/yarnkit/yarnkit/yarn"
)

func testLifeCycle(t *testing.T) {
	s := newService(t, "alice", "kiosk")
	s.Do("start", s.WriteWeb(serving.Web{Count: 1, Principal: "alice"}))
	s.Do("scale", s.Name, "web=2")
	before := s.Answers(t, 2)
	assert.Contains(t, s.Do("list"), s.Name)
	logs := s.Do("logs", s.Name)
	for _, endpoint := range s.Endpoints(t) {
		assert.Contains(t, logs, "release one listens on "+endpoint)
	}

	// Bob's commands do not find her service, and HDFS keeps him out of its folder.
	const services = "/user/alice/.yarnkit-staging/services-alice"
	require.Contains(t, s.Yarnkit(t, "fs", "ls", services), s.Name)
	bob := newService(t, "bob", "nothing")
	for _, args := range [][]string{{"stop", s.Name}, {"scale", s.Name, "web=0"}, {"destroy", s.Name}} {
		assert.Contains(t, bob.Refused(args...), "no such service")
	}
	out, err := bob.Command(t, "cmd/yarnkit", "fs", "put", bob.Write("{}"), services+"/"+s.Name+"/request-1.json").CombinedOutput()
	assert.Error(t, err)
	assert.Regexp(t, "(?i)permission denied", string(out))
	assert.Contains(t, s.Refused("destroy", s.Name), "running")
	require.Equal(t, before, s.Answers(t, 2))

	s.Do("restart", s.Name, "web-1")
	after := s.Answers(t, 2)
	assert.Equal(t, before["web-0"], after["web-0"])
	assert.NotEqual(t, before["web-1"].Container, after["web-1"].Container)

	s.Do("stop", s.Name)
	stopped := s.Report(t)
	assert.Equal(t, yarn.AppFinished, stopped.State)
	assert.Equal(t, "STOPPED", s.Status(t).State)
	for _, answer := range after {
		assert.ErrorIs(t, syscall.Kill(answer.PID, 0), syscall.ESRCH, "%s lives on", answer.Instance)
	}

	s.Do("start", s.Name)
	s.Answers(t, 2) // The count is kept.
	assert.NotEqual(t, stopped.ID, s.Report(t).ID)

	s.Do("stop", s.Name)
	s.Do("destroy", s.Name)
	s.Refused("status", s.Name)
	assert.NotContains(t, s.Yarnkit(t, "fs", "ls", services), s.Name)
}
