package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// inFolder makes a new folder with these files the working directory.
func inFolder(t *testing.T, files map[string]string) string {
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	dir := t.TempDir()
	require.NoError(t, os.CopyFS(dir, tree))
	t.Chdir(dir)
	return dir
}

func fileText(t *testing.T, name string) string {
	content, err := os.ReadFile(name)
	require.NoError(t, err)
	return string(content)
}

func TestRunEachPrintsInOrderAndNoShellSeesALine(t *testing.T) {
	lines := []string{"slow", "$(echo no) `x` 'a' \"b\" *", " {} ", "caf\xe9", "large"}
	inFolder(t, map[string]string{
		"list":     "\ufeff" + strings.Join(lines, "\r\n\r\n"),
		"lib/word": "got",
		"task.sh": `#!/bin/sh
[ "$1" = "<slow>" ] && sleep 0.3
[ "$1" = "<large>" ] && head -c 100000 /dev/zero | tee "$YARNKIT_OUTPUT/large"
printf '%s %s %s\n' "$(cat tools/word)" "$1" "$GREETING" >/dev/stdout
printf %s "$YARNKIT_LINE" >"$YARNKIT_OUTPUT/line"`,
	})
	stdout, stderr := expect(t, exitOK, "run", "--local", "--each", "list", "-n", "2", "--file", "task.sh", "--file", "lib#tools",
		"--env", "GREETING=a b", "--memory", "4G", "--gpus", "1", "--output", "out", "--", "./task.sh", "<{}>")

	var want string
	for i, line := range lines {
		if line == "large" {
			want += string(make([]byte, 100_000))
		}
		want += "got <" + line + "> a b\n"
		require.Equal(t, line, fileText(t, fmt.Sprintf("out/%d/line", 2*i+1)))
	}
	require.True(t, want == stdout, "%q", strings.ReplaceAll(stdout, "\x00", ""))
	require.Empty(t, stderr)
	require.Len(t, fileText(t, "out/9/large"), 100_000)

	_, stderr = expect(t, exitError, "run", "--local", "--output", "out", "true")
	require.Contains(t, stderr, "is in the way")
}

func TestRunNamesFailedLinesAndKeepsOnlySuccessfulTries(t *testing.T) {
	dir := inFolder(t, map[string]string{"list": "good\nbad\nflaky\n"})
	script := `echo "try of $1"; touch "$YARNKIT_OUTPUT/$$"
case $1 in bad) printf 'no \033[2J such input\n' >&2; exit 4;; flaky) ! mkdir "$2/tried" 2>/dev/null;; esac`
	stdout, stderr := expect(t, exitAppFailed, "run", "--local", "--each", "list", "-n", "1", "--tries", "2", "--failed", "again", "--output", "out",
		"--", "sh", "-c", script, "sh", "{}", dir)

	require.Equal(t, "try of good\ntry of flaky\n", stdout)
	require.Regexp(t, `line 2 \("bad"\) failed 2 times, last on \S+: exit status 4\n\tno \\x1b\[2J such input\n.*1 of 3 lines did not succeed`, stderr)
	require.Equal(t, "bad\n", fileText(t, "again"))
	files, err := filepath.Glob("out/*/*")
	require.NoError(t, err)
	require.Len(t, files, 2)
}

func TestRunFailFastListsWhatIsLeft(t *testing.T) {
	inFolder(t, map[string]string{"list": "0\nnonsense\n600\n600\n"})
	_, stderr := expect(t, exitAppFailed, "run", "--local", "--each", "list", "-n", "1", "--tries", "1", "--fail-fast", "--failed", "list", "sleep", "{}")
	require.Contains(t, stderr, "2 more did not finish")
	require.Equal(t, "nonsense\n600\n600\n", fileText(t, "list"))
}

func TestRunTaskTimeoutEndsEveryProcessOfTheTask(t *testing.T) {
	dir := inFolder(t, map[string]string{"list": "hang\nlook\n"})
	script := `case $1 in hang) sleep 600 & echo $! >"$2/pid"; wait;; look) grep -s ') [RS] ' "/proc/$(cat "$2/pid")/stat"; echo looked;; esac`
	stdout, stderr := expect(t, exitAppFailed, "run", "--local", "--each", "list", "-n", "1", "--tries", "1", "--task-timeout", "2s", "sh", "-c", script, "sh", "{}", dir)
	require.Contains(t, stderr, "timed out after 2s")
	require.Equal(t, "looked\n", stdout)
}

func TestRunAGangFromAnArchive(t *testing.T) {
	inFolder(t, map[string]string{"env/bin/show": `echo "$RANK/$WORLD_SIZE $YARNKIT_GENERATION"; [ $LOCAL_RANK -lt $LOCAL_WORLD_SIZE ] && [ "$MASTER_ADDR" ] && [ $RANK$YARNKIT_GENERATION != 11 ]`})
	require.NoError(t, exec.Command("tar", "-czf", "env.tar.gz", "-C", "env", ".").Run())
	stdout, _ := expect(t, exitOK, "run", "--local", "--gang", "-n", "3", "--archive", "env.tar.gz#env", "sh", "env/bin/show")
	require.Equal(t, "0/3 2\n1/3 2\n2/3 2\n", stdout)
}

func TestRunExplainsAProgramThatDoesNotStart(t *testing.T) {
	inFolder(t, map[string]string{"list": "./absent\ndos.sh\n./dos.sh\n./bare.sh\n", "dos.sh": "#!/bin/sh\r\n", "bare.sh": "echo\n"})
	_, stderr := expect(t, exitAppFailed, "run", "--local", "--each", "list", "-n", "1", "--tries", "1", "--file", "dos.sh", "--file", "bare.sh", "{}")
	require.Regexp(t, `(?s)ship it with --file.*write \./dos\.sh.*Windows line ends.*must start with #!`, stderr)
}

func TestRunDetachedIsCollectedOnceByName(t *testing.T) {
	inFolder(t, nil)
	s := shell{T: t, cluster: yarntest.Start(t, yarntest.Options{})}
	id := s.out("run", "--detach", "--name", "nightly", "-n", "2", "sh", "-c", `echo $RANK | tee "$YARNKIT_OUTPUT/rank"`)
	_, err := yarn.ParseApplicationID(strings.TrimSpace(id))
	require.NoError(t, err)

	stdout, stderr := s.run(exitOK, "wait", "nightly")
	require.Equal(t, "0\n1\n", stdout)
	require.Contains(t, stderr, "The output files are kept")
	require.Equal(t, "0\n1\n", s.out("wait", "--output", "out", "nightly"))
	require.Equal(t, "1\n", fileText(t, "out/1/rank"))
	s.run(exitIncomplete, "wait", "nightly")

	s.out("run", "--detach", "--name", "nightly", "true")
	_, stderr = s.run(exitUsage, "kill", "nightly")
	require.Contains(t, stderr, "2 applications are named")
	s.run(exitNotFound, "status", "weekly")
	// The binary was uploaded once.
	cached, err := filepath.Glob(strings.TrimPrefix(s.cluster.Config().Get("yarnkit.staging-dir"), "file://") + "/recent-*/*/*")
	require.NoError(t, err)
	require.Len(t, cached, 1)
}

func TestRunLeavesNoProcessWhenItIsKilled(t *testing.T) {
	dir := inFolder(t, nil)
	s := shell{T: t, cluster: yarntest.Start(t, yarntest.Options{})}
	id := s.out("run", "--detach", "sh", "-c", `trap '' TERM; echo $$ >"$0/tmp"; mv "$0/tmp" "$0/pid"; exec sleep 600`, dir)
	require.Eventually(t, func() bool { _, err := os.Stat("pid"); return err == nil }, time.Minute, 10*time.Millisecond)
	var pid int
	_, err := fmt.Sscan(fileText(t, "pid"), &pid)
	require.NoError(t, err)
	process, err := os.FindProcess(pid)
	require.NoError(t, err)

	s.out("kill", strings.TrimSpace(id))
	require.Eventually(t, func() bool {
		stat, _ := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)) // An orphan may wait long to be reaped.
		return process.Signal(syscall.Signal(0)) != nil || strings.Contains(string(stat), ") Z ")
	}, time.Minute, 10*time.Millisecond)
}

func TestRunRefusesBadInputBeforeItSubmits(t *testing.T) {
	inFolder(t, map[string]string{"zero": "a\nb\x00\n", "long": strings.Repeat("x", 200_000)})
	for _, c := range []struct {
		code       int
		args, want string
	}{
		{exitUsage, "", "name a command"},
		{exitUsage, "-n 0 true", "at least 1"},
		{exitUsage, "--gang --each zero true", "cannot go with"},
		{exitUsage, "--detach true", "cannot go with"},
		{exitUsage, "--memory 4x true", "want a size"},
		{exitUsage, "--env UNSET_HERE true", "is not set here"},
		{exitError, "--each zero true", "line 2 has a zero byte"},
		{exitError, "--each long true", "line 1 is longer than 100 KiB"},
		{exitError, "--each absent true", "absent: no such file"},
		{exitError, "--file absent true", "absent: no such file"},
		{exitError, "--archive zero true", "can be unpacked"},
	} {
		_, stderr := expect(t, c.code, append([]string{"run", "--local"}, strings.Fields(c.args)...)...)
		require.Contains(t, stderr, c.want)
	}
}

func TestRunStopGraceLetsACommandSaveItsWork(t *testing.T) {
	// The first try saves for longer than a NodeManager waits. The second prints what was saved.
	const script = `[ -e "$0/saved$RANK" ] && exec cat "$0/saved$RANK"
trap 'sleep 1; echo "saved $RANK" >"$0/saved$RANK"; exit 0' TERM
touch "$0/${CONTAINER_ID}"; sleep 600 & wait`
	for flags, want := range map[string]string{"-n=1": "saved 0\n", "--gang -n=2": "saved 0\nsaved 1\n"} {
		dir := inFolder(t, nil)
		s := shell{T: t, cluster: yarntest.Start(t, yarntest.Options{})}
		id := s.out(append(strings.Fields("run --detach --tries 1 --stop-grace 5m "+flags), "sh", "-c", script, dir)...)
		var running []string
		require.Eventually(t, func() bool {
			running, _ = filepath.Glob("container_*")
			return len(running) == strings.Count(want, "\n")
		}, time.Minute, 10*time.Millisecond)
		container, err := yarn.ParseContainerID(running[0])
		require.NoError(t, err)
		require.NoError(t, s.cluster.AnnouncePreemption(container))
		require.Equal(t, want, s.out("wait", "--timeout", "2m", strings.TrimSpace(id)))
	}
}

func TestRunTakesCommandsOfAnyLengthAndKeepsThemOutOfTheEnvironment(t *testing.T) {
	// Nodes log the environment.
	script := `env | grep -c hunter2; printf %s "$1" | wc -c; ls | grep -c '^yarnkit-\(plan\|manifest\)'; true`
	for size, fetched := range map[int]int{10: 0, 50_000: 1} {
		stdout, _ := expect(t, exitOK, "run", "--local", "--", "sh", "-c", script, "hunter2", strings.Repeat("x", size))
		require.Equal(t, []string{"0", fmt.Sprint(size), fmt.Sprint(fetched)}, strings.Fields(stdout))
	}
}
