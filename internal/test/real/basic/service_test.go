//go:build hadoop

package basic

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/yarnkit/yarnkit/internal/test/real/programs"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/internal/test/real/serving"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestAServiceAnswersThroughAMasterKillAndAnUpdate(t *testing.T) {
	c := cluster(t)
	s := serving.New(t, programs.User{Cluster: c}, rig.Client(t, c), "shop")
	s.Do("start", s.WriteWeb(serving.Web{Release: "one", Count: 2}))
	caller, stop := s.Call(2)

	s.KillMaster()
	s.Do("update", s.WriteWeb(serving.Web{Release: "two", Count: 2, Component: "update: {max_surge: 2}"}))
	for _, answer := range s.Answers(t, 2) {
		assert.Equal(t, "two", answer.Release)
	}
	stop()
	assert.Len(t, caller.Seen("one"), 2, "the new ApplicationMaster must keep the instances")

	s.Do("stop", s.Name)
	assert.Equal(t, yarn.AppFinished, s.Report(t).State)
	s.Do("destroy", s.Name)
}
