//go:build hadoop

package services

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/real/serving"
)

// beyondWindow is longer than a failed attempt counts against a service.
const beyondWindow = 11 * time.Second

// One client calls from the first step to the last.
func testNoFailedRequest(t *testing.T) {
	s := newService(t, "alice", "shop")
	release := func(name, complaint string) string {
		return s.WriteWeb(serving.Web{Release: name, Count: 3, Complaint: complaint, Principal: "alice"})
	}
	s.Do("start", release("one", ""))
	caller, stop := s.Call(3)
	defer stop()
	// answersOf checks that just three processes of a release have ever answered, and that they still do.
	answersOf := func(release string) map[string]serving.Answer {
		t.Helper()
		answers := s.Answers(t, 3)
		for _, answer := range answers {
			require.Equal(t, release, answer.Release)
		}
		require.Len(t, caller.Seen(release), 3)
		return answers
	}

	t.Log("scaling up and down")
	first := s.Answers(t, 3)
	s.Do("scale", s.Name, "web=5")
	s.Answers(t, 5)
	serving.Until(t, func(c *assert.CollectT) { assert.Len(c, caller.Seen("one"), 5) })
	s.Do("scale", s.Name, "web=3")
	require.Equal(t, first, s.Answers(t, 3))

	t.Log("a rolling update")
	s.Do("update", release("two", ""))
	second := answersOf("two")

	t.Log("a bad update")
	why := s.Refused("update", release("bad", "the licence has expired"))
	assert.Contains(t, why, "rolled back")
	assert.Contains(t, why, "the licence has expired")
	assert.Equal(t, "two", s.Status(t).Version)
	require.Equal(t, second, answersOf("two"))

	t.Log("an ApplicationMaster kill")
	s.KillMaster()
	time.Sleep(beyondWindow)
	require.Equal(t, second, answersOf("two"))

	t.Log("another, in the middle of an update")
	updated, file := make(chan error, 1), release("three", "")
	go func() {
		_, err := s.Try("update", file)
		updated <- err
	}()
	serving.Until(t, func(c *assert.CollectT) { assert.NotEmpty(c, caller.Seen("three")) })
	s.KillMaster()
	require.NoError(t, <-updated)
	third := answersOf("three")
	assert.Len(t, caller.Seen("two"), 3)

	t.Log("more kills than the cluster allows attempts")
	for range 2 {
		time.Sleep(beyondWindow)
		s.KillMaster()
	}
	require.EqualValues(t, 5, s.Report(t).Attempt.Seq)

	t.Log("a ResourceManager failover")
	s.Cluster.Active(t).Kill(t)
	s.Do("scale", s.Name, "web=4") // Only the other ResourceManager can grant it.
	after := s.Answers(t, 4)
	delete(after, "web-3")
	assert.Equal(t, third, after)
	assert.EqualValues(t, 5, s.Report(t).Attempt.Seq)
	s.Do("update", release("four", ""))
	answersOf("four")
}
