package console

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestTheLastLineOfProgressIsTrue(t *testing.T) {
	for status, want := range map[yarn.FinalStatus]string{
		yarn.FinalSucceeded: "3 of 3 done, 0 running",
		yarn.FinalFailed:    "ended, 0 running",
		yarn.FinalKilled:    "ended, 0 running",
	} {
		var stderr strings.Builder
		p := New(io.Discard, &stderr).NewProgress(3)
		p.OnStatus(appsubmit.Status{Report: yarn.ApplicationReport{State: yarn.AppRunning}})
		p.OnStatus(appsubmit.Status{Report: yarn.ApplicationReport{State: yarn.AppFinished, FinalStatus: status, Progress: 1}})
		assert.Equal(t, "0 of 3 done, 0 running\n"+want+"\n", stderr.String())
	}
}
