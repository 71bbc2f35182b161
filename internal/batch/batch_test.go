package batch

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/format/result"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestOutcomesOfVersionOneAreDelivered(t *testing.T) {
	sample, err := os.ReadFile("testdata/outcomes-1.jsonl")
	require.NoError(t, err)
	folder := result.Folder{FS: hadoopfs.Local(), Dir: t.TempDir()}
	require.NoError(t, folder.FS.Create(t.Context(), folder.Part("LARGE"), strings.NewReader("second\n"), 0o600))

	var stdout, stderr strings.Builder
	c := Collector{Stdout: &stdout, Stderr: &stderr, FailedFile: filepath.Join(t.TempDir(), "failed")}
	filesLeft, err := c.deliver(t.Context(), bytes.NewReader(sample), folder)
	require.NoError(t, err)
	require.True(t, filesLeft)
	require.Equal(t, "first\nsecond\n", stdout.String())
	require.Equal(t, "line 2 (\"bad\") failed on node1: exit status 4\n\tno such input\n1 more did not finish.\n", stderr.String())
	failed, err := os.ReadFile(c.FailedFile)
	require.NoError(t, err)
	require.Equal(t, "bad\nlate\n", string(failed))
}

func FuzzOutcomes(f *testing.F) {
	f.Add(`{"unit":"line","number":1,"stdout":{"part":"../x"},"files":{"data":"AAAA"}}`)
	f.Fuzz(func(t *testing.T, outcomes string) {
		var stderr strings.Builder
		c := Collector{Stdout: io.Discard, Stderr: &stderr}
		_, _ = c.deliver(t.Context(), strings.NewReader(outcomes), result.Folder{FS: hadoopfs.Local(), Dir: t.TempDir()})
		require.NotContains(t, stderr.String(), "\x1b")
	})
}

func TestAnImageReachesTheWorkersRuntime(t *testing.T) {
	var s Settings
	require.NoError(t, s.Flags().Parse([]string{"-image", "python:3.13", "-env", "A=b=c", "-memory", "1.5G", "-gpus", "2"}))
	require.Equal(t, map[string]string{
		"YARN_CONTAINER_RUNTIME_TYPE": "docker", "YARN_CONTAINER_RUNTIME_DOCKER_IMAGE": "python:3.13", "A": "b=c",
	}, s.workerEnv())
	require.Equal(t, yarn.Resource{MemoryMB: 1536, VCores: 1}.With(yarn.ResourceGPU, 2), s.workerSize())
}

func TestOnlyALoadersComplaintGetsBuildAdvice(t *testing.T) {
	failed := &appsubmit.FailedError{Report: yarn.ApplicationReport{State: yarn.AppFailed, Diagnostics: "AM Container for appattempt_1_0001_000002 exited with  exitCode: 1\n" +
		"./job: /lib64/libc.so.6: version `GLIBC_2.34' not found"}}
	require.ErrorContains(t, withBuildAdvice(failed), "CGO_ENABLED=0")
	task := &appmaster.FailedError{Err: errors.New("convert: cannot execute")}
	require.Equal(t, error(task), withBuildAdvice(task))
}

func TestProgressStaysBelowMessagesOnATerminal(t *testing.T) {
	var out strings.Builder
	d := newDisplay(&out, false)
	d.Terminal = true
	d.onUpload(appsubmit.Upload{Sent: 1 << 20, Total: 3 << 20})
	d.Say("a message")
	d.Clear()
	shown := strings.NewReplacer("\r\x1b[K", "|", "\x1b[?7l", "", "\x1b[?7h", "").Replace(out.String())
	require.Equal(t, "|uploading: 1 of 3 MB|a message\n|uploading: 1 of 3 MB|", shown)
}

func TestOnlyAnUploadToARealClusterIsCachedAndOnlyThisProgramIsStripped(t *testing.T) {
	for _, test := range []struct {
		settings         Settings
		cached, stripped bool
	}{
		{Settings{}, true, true},
		{Settings{Local: true}, false, true},
		{Settings{Executable: "for-linux"}, true, false},
		{Settings{Executable: "hdfs:///bin/job"}, false, false},
	} {
		master := test.settings.Spec().Master
		require.Equal(t, []bool{test.cached, test.stripped}, []bool{master.Cached, master.Stripped}, "%+v", test.settings)
	}
}
