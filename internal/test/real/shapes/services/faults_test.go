//go:build hadoop

package services

import (
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/serving"
)

// The liveness check finds a frozen server. Only its silence gives away one whose supervisor is frozen too.
func testFrozenInstances(t *testing.T) {
	s := newService(t, "alice", "freezer")
	s.Do("start", s.WriteWeb(serving.Web{Count: 3, Principal: "alice"}))
	before, start := s.Answers(t, 3), time.Now()
	frozen := []int{before["web-0"].PID, before["web-1"].PID, before["web-1"].SupervisorPID}
	for _, pid := range frozen {
		require.NoError(t, syscall.Kill(pid, syscall.SIGSTOP))
	}

	awaitReplacement(t, s, before["web-0"], start)
	awaitReplacement(t, s, before["web-1"], start)
	assert.Equal(t, before["web-2"], s.Answers(t, 3)["web-2"])
	serving.Until(t, func(c *assert.CollectT) {
		for _, pid := range frozen {
			assert.ErrorIs(c, syscall.Kill(pid, 0), syscall.ESRCH, "process %d lives on", pid)
		}
	})
}

func testLostNode(t *testing.T) {
	const apart = "placement_policy: {constraints: [{type: ANTI_AFFINITY, scope: NODE, target_tags: [web]}]}"
	s := newService(t, "alice", "spread")
	s.Do("start", s.WriteWeb(serving.Web{Count: 2, Principal: "alice", Component: apart}))
	before := s.Answers(t, 2)
	lost, kept := before["web-0"], before["web-1"]
	require.NotEqual(t, lost.Host, kept.Host)
	if lost.Host == s.Master().Node.Host {
		lost, kept = kept, lost
	}

	// As in a power cut, no connection is reset.
	nodes := s.Cluster.NodeManagers
	node := nodes[slices.IndexFunc(nodes, func(nm *hadoop.Daemon) bool { return nm.Host == lost.Host })]
	node.CutOff(t)
	node.KillHost(t)

	awaitReplacement(t, s, lost, time.Now())
	after := s.Answers(t, 2)
	assert.Equal(t, kept, after[kept.Instance])
	assert.NotContains(t, []string{lost.Host, kept.Host}, after[lost.Instance].Host)
}

// awaitReplacement waits until an instance is ready in another container.
func awaitReplacement(t *testing.T, s *serving.Service, old serving.Answer, since time.Time) {
	t.Helper()
	serving.Until(t, func(c *assert.CollectT) {
		assert.NotContains(c, []string{"", old.Container}, s.Status(c).Ready()[old.Instance].ID)
	})
	t.Logf("%s was replaced after %v", old.Instance, time.Since(since).Round(time.Second))
}
