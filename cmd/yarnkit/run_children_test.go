package main

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestRunLeavesNothingOfATryToTheNext(t *testing.T) {
	dir := inFolder(t, map[string]string{"list": "1\nlook\n0\nlook\n"})
	// The child sits in the output folder, and writes there as soon as the next line runs.
	const script = `if [ $1 = look ]; then touch "$2/go"; sleep 0.3; rm "$2/go"; ls "$YARNKIT_OUTPUT"; exit; fi
cd "$YARNKIT_OUTPUT"
(until [ -e "$2/go" ]; do sleep 0.02; done; touch late "$2/survived") >/dev/null 2>&1 &
exit $1`
	stdout, stderr := expect(t, exitAppFailed, "run", "--local", "--each", "list", "-n", "1", "--tries", "1", "sh", "-c", script, "sh", "{}", dir)
	require.Contains(t, stderr, "1 of 4 lines did not succeed")
	require.Empty(t, stdout)
	require.NoFileExists(t, "survived")
}

func TestRunFailsATryWhoseOutputIsCutShort(t *testing.T) {
	inFolder(t, map[string]string{"list": "0.1\n600\n"})
	stdout, stderr := expect(t, exitAppFailed, "run", "--local", "--each", "list", "--tries", "1", "sh", "-c", `echo start; (sleep $0; echo end) &`, "{}")
	require.Equal(t, "start\nend\n", stdout)
	require.Regexp(t, `line 2 .*it left a process that still holds its output`, stderr)
}

func TestRunStopGraceReachesAProgramBehindAWrapper(t *testing.T) {
	dir := inFolder(t, map[string]string{"train.sh": `trap 'sleep 1; echo saved >"$1/saved"; exit' TERM; sleep 600 & wait`})
	const wrapper = `sh "$0/train.sh" "$0" >/dev/null 2>&1; echo done`
	_, stderr := expect(t, exitAppFailed, "run", "--local", "--tries", "1", "--task-timeout", "2s", "--stop-grace", "5m", "--timeout", "2m", "sh", "-c", wrapper, dir)
	require.Contains(t, stderr, "timed out after 2s")
	require.Equal(t, "saved\n", fileText(t, "saved"))
}
