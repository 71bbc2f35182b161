package yarn_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/yarnkit/yarnkit/yarn"
)

func TestEachExitHasItsCauseAndItsBlame(t *testing.T) {
	for _, c := range []struct {
		code        int
		diagnostics string
		cause       yarn.ExitCause
		blame       yarn.Blame
	}{
		{0, "", yarn.ExitSucceeded, yarn.BlameNobody},
		{137, "released by application", yarn.ExitFailed, yarn.BlameTask},
		{-1000, "File does not exist", yarn.ExitDownloadFailed, yarn.BlameTask},
		{-100, "Container released by application", yarn.ExitReleased, yarn.BlameNobody},
		{-100, "Container released on a *lost* node", yarn.ExitNodeLost, yarn.BlameCluster},
		{-100, "Container expired since it was unused", yarn.ExitExpired, yarn.BlameCluster},
		{-100, "Container of a completed application", yarn.ExitApplicationEnded, yarn.BlameNobody},
		{-100, "", yarn.ExitAborted, yarn.BlameCluster},
		{-101, "", yarn.ExitDisksFailed, yarn.BlameCluster},
		{-102, "", yarn.ExitPreempted, yarn.BlameCluster},
		{-103, "", yarn.ExitVirtualMemory, yarn.BlameTask},
		{-104, "", yarn.ExitPhysicalMemory, yarn.BlameTask},
		{-105, "", yarn.ExitStopped, yarn.BlameNobody},
		{-106, "", yarn.ExitAborted, yarn.BlameCluster},
		{-107, "", yarn.ExitApplicationEnded, yarn.BlameNobody},
		{-108, "", yarn.ExitDisplaced, yarn.BlameCluster},
		{-109, "", yarn.ExitTooMuchLog, yarn.BlameTask},
		{-555, "", yarn.ExitUnknown, yarn.BlameUnknown},
	} {
		cause := yarn.ExitCauseOf(c.code, c.diagnostics)
		assert.Equal(t, c.cause, cause, c)
		assert.Equal(t, c.blame, cause.Blame(), c)
	}
}

func TestAVirtualMemoryKillIsExplained(t *testing.T) {
	status := yarn.ContainerStatus{State: yarn.ContainerComplete, Cause: yarn.ExitVirtualMemory, ExitCode: -103}
	assert.Regexp(t, `virtual memory \(exit code -103\).*at least 1024 MB`, status.Summary())
}

func TestNoZeroValueReadsAsSuccessAndUnknownValuesSurvive(t *testing.T) {
	assert.False(t, yarn.ContainerStatus{}.Succeeded())
	assert.Equal(t, "UNDEFINED", yarn.FinalStatus(0).String())
	assert.Equal(t, "9", yarn.FinalStatus(9).String())
}
