package appsubmit_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/yarn"
)

// masterExited is the frame that a real ResourceManager puts around a NodeManager's words.
func masterExited(code int, words string) string {
	return fmt.Sprintf("Application application_1_0007 failed 2 times due to AM Container for appattempt_1_0007_000002 exited with  exitCode: %d\n"+
		"Failing this attempt.Diagnostics: %sFor more detailed output, check the application tracking page: http://rm:8088/x Then click.\n"+
		". Failing the application.", code, words)
}

func TestFailedErrorGivesTheCauseWithoutTheBoilerplate(t *testing.T) {
	const stderr = "[2026-01-02 03:04:05.678]Container exited with a non-zero exit code 2. Error file: prelaunch.err.\n" +
		"Last 4096 bytes of prelaunch.err :\nLast 4096 bytes of stderr :\npanic: oops\n\nmain.go:7\n\n\n"
	failed := func(diagnostics string) yarn.ApplicationReport {
		return yarn.ApplicationReport{State: yarn.AppFailed, Diagnostics: diagnostics}
	}
	for _, c := range []struct {
		report yarn.ApplicationReport
		want   string
	}{
		{yarn.ApplicationReport{State: yarn.AppFinished, FinalStatus: yarn.FinalFailed}, "failed"},
		{yarn.ApplicationReport{State: yarn.AppKilled, Diagnostics: "by \x1b[2Jbob\n"}, `was killed: by \x1b[2Jbob`},
		{failed(masterExited(0, "")), "failed: its ApplicationMaster exited without unregistering"},
		{failed(masterExited(2, stderr+stderr)), "failed: its ApplicationMaster failed (exit code 2):\n\tpanic: oops\n\n\tmain.go:7"},
		{failed(masterExited(-1000, "File does not exist: /a\n\tat org.Some.thing(X.java:1)\n")),
			"failed: its ApplicationMaster could not download its files (exit code -1000): File does not exist: /a"},
	} {
		c.report.ID = yarn.ApplicationID{Cluster: 1, Seq: 7}
		assert.EqualError(t, &appsubmit.FailedError{Report: c.report}, "application_1_0007 "+c.want)
	}

	overVirtualMemory := &appsubmit.FailedError{Report: failed(masterExited(-103, "Killing container.\n"))}
	assert.ErrorContains(t, overVirtualMemory, "exceeded its virtual memory")
	assert.ErrorContains(t, overVirtualMemory, "at least 1024 MB")
}

func TestFailedErrorKeepsATracebackIntact(t *testing.T) {
	const frame = "  File \"a.py\", line 2, in f\n    f()\n"
	const traceback = "Traceback (most recent call last):\n" + frame + frame + frame + "\nExit code: 3\n\tat Main.main(Main.java:1)\nRecursionError"
	const quotation = "[2026-01-02 03:04:05.678]Container exited with a non-zero exit code 1. Error file: prelaunch.err.\n" +
		"Last 4096 bytes of prelaunch.err :\nLast 4096 bytes of stderr :\n" + traceback + "\n\n\n"
	const preamble = "[2026-01-02 03:04:05.670]Exception from container-launch.\nContainer id: container_1_0007_02_000001\nExit code: 1\n\n"

	for name, report := range map[string]yarn.ApplicationReport{
		"quoted twice":    {State: yarn.AppFailed, Diagnostics: masterExited(1, preamble+quotation+quotation)},
		"quoted once":     {State: yarn.AppFailed, Diagnostics: masterExited(1, preamble+quotation)},
		"first copy cut":  {State: yarn.AppFailed, Diagnostics: masterExited(1, quotation[200:]+quotation)},
		"its own verdict": {State: yarn.AppFinished, FinalStatus: yarn.FinalFailed, Diagnostics: traceback},
	} {
		_, details, _ := strings.Cut((&appsubmit.FailedError{Report: report}).Error(), ":\n\t")
		assert.Equal(t, traceback, strings.ReplaceAll(details, "\n\t", "\n"), name)
	}
}

func FuzzFailedError(f *testing.F) {
	f.Add(masterExited(1, "Container exited with a non-zero exit code 1. Last 9 bytes of stderr :\n\x1b[2J\n"))
	f.Fuzz(func(t *testing.T, diagnostics string) {
		err := &appsubmit.FailedError{Report: yarn.ApplicationReport{State: yarn.AppFailed, Diagnostics: diagnostics}}
		assert.NotContains(t, err.Error(), "\x1b")
	})
}
