package job_test

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/job"
	"github.com/yarnkit/yarnkit/job/jobtest"
	"github.com/yarnkit/yarnkit/worker"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestMain(m *testing.M) { jobtest.Main(m, program) }

var (
	scenario = flag.String("scenario", "", "the job to run")
	// The default of -origin differs in containers, and -name is also one of the package's flags.
	origin = flag.String("origin", os.Getenv("ORIGIN"), "")
	name   = flag.String("name", "", "")
	marks  = flag.String("marks", "", "a folder that tasks write to")

	describe = job.NewTask("describe", func(_ context.Context, n int) (string, error) {
		if n < 0 {
			return "", errors.New("it is negative")
		}
		return fmt.Sprintf("%d %s %q %q %s", n, *origin, *name, flag.Args(), os.Getenv("PASSED")), nil
	})
	mark = job.NewTask("mark", func(_ context.Context, n int) (int, error) {
		file, err := os.CreateTemp(*marks, "run")
		return n, errors.Join(err, file.Close())
	})
	read = job.NewTask("read", func(ctx context.Context, split job.Split) ([]byte, error) {
		content, err := split.Open(ctx)
		if err != nil {
			return nil, err
		}
		defer content.Close()
		return io.ReadAll(content)
	})
	greet = job.NewGang("greet", func(_ context.Context, me worker.Member, word string) (string, error) {
		if me.Rank == 1 && me.Generation == 1 {
			return "", errors.New("a first failure")
		}
		return fmt.Sprint(word, me.Rank, "/", me.Generation), nil
	})
	unlisted = job.NewTask("unlisted", func(context.Context, int) (int, error) { return 0, nil })
)

var scenarios = map[string]func(context.Context, *job.Job) error{
	"several": func(ctx context.Context, j *job.Job) error {
		first, err1 := describe.MapSlice(ctx, j, []int{2, 1})
		second, err2 := describe.MapSlice(ctx, j, nil)
		greetings, err3 := greet.Run(ctx, j, 2, "hi")
		fmt.Println(strings.Join(first, "\n"), second, greetings)
		return errors.Join(err1, err2, err3, os.WriteFile(filepath.Join(j.OutputDir, "model"), make([]byte, 100_000), 0o600))
	},
	"fail": func(ctx context.Context, j *job.Job) error {
		_, err := unlisted.MapSlice(ctx, j, []int{1})
		fmt.Fprintln(j.Stdout, err)
		err = describe.Map(ctx, j, slices.Values([]int{-1}), func(int, string) error { return nil })
		_, failed := errors.AsType[*appmaster.FailedError](err)
		fmt.Fprintln(j.Stdout, failed)
		return &job.ExitError{Code: 7, Err: err}
	},
	"crash": func(ctx context.Context, j *job.Job) error {
		outputs, err := mark.MapSlice(ctx, j, []int{1, 2, 3})
		if fmt.Println(outputs); j.Master.Attempt().Seq == 1 {
			os.Exit(9)
		}
		return err
	},
	"splits": func(ctx context.Context, j *job.Job) error {
		splits, err := j.Splits(ctx, 400_000)
		if err != nil {
			return err
		}
		parts, err := read.MapSlice(ctx, j, splits)
		fmt.Printf("%d\n%s", len(splits), bytes.Join(parts, nil))
		return err
	},
	"outage": func(ctx context.Context, j *job.Job) error {
		// A link to itself fails like a file system that is away, until the log tells of the wait.
		input := filepath.Join(*marks, "input")
		if err := errors.Join(os.Rename(input, input+".away"), os.Symlink(input, input)); err != nil {
			return err
		}
		go func() {
			for log := []byte{}; !bytes.Contains(log, []byte("/input: waiting for the file system")); time.Sleep(20 * time.Millisecond) {
				names, _ := filepath.Glob(filepath.Join(os.Getenv("LOG_DIRS"), "*"))
				for _, name := range names {
					content, _ := os.ReadFile(name)
					log = append(log, content...)
				}
			}
			_ = os.Rename(input+".away", input)
		}()
		splits, err := j.Splits(ctx, 0)
		_ = os.Remove(input)
		_, missing := j.Splits(ctx, 0)
		fmt.Println(len(splits), errors.Is(missing, os.ErrNotExist))
		return err
	},
	"flags": func(ctx context.Context, j *job.Job) error {
		seen, err := describe.MapSlice(ctx, j, []int{1})
		fmt.Println(*origin, seen)
		return err
	},
	"hang": func(ctx context.Context, _ *job.Job) error {
		<-ctx.Done()
		return ctx.Err()
	},
}

func program() {
	options := job.Options{Workers: 2}
	if slices.Contains(os.Args, "splits") || slices.Contains(os.Args, "outage") {
		options.Inputs = flag.Args
	}
	options.Prepare = func(*appsubmit.Spec) error {
		if *scenario == "set" {
			return errors.Join(flag.Set("scenario", "flags"), flag.Set("origin", "prepared"))
		}
		return nil
	}
	job.Main(options, func(ctx context.Context, j *job.Job) error { return scenarios[*scenario](ctx, j) }, describe, mark, read, greet)
}

func exitCode(t *testing.T, cmd *exec.Cmd) (code int, stdout, stderr string) {
	var out, errs strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &errs
	if err := cmd.Run(); cmd.ProcessState == nil {
		t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode(), out.String(), errs.String()
}

func TestTasksAndGangsSeeTheSubmittersFlags(t *testing.T) {
	t.Setenv("ORIGIN", "laptop")
	t.Setenv("PASSED", "on")
	dir := filepath.Join(t.TempDir(), "new")
	got := jobtest.Output(t, "-scenario", "several", "-name", "caf\xe9 $x", "-env", "PASSED", "-output", dir, "-queue", "root.etl", "-partition", "gpu", "a b")

	require.Equal(t, `2 laptop "caf\xe9 $x" ["a b"] on`+"\n"+`1 laptop "caf\xe9 $x" ["a b"] on [] [hi0/2 hi1/2]`+"\n", got)
	model, err := os.ReadFile(filepath.Join(dir, "model"))
	require.NoError(t, err)
	require.Len(t, model, 100_000)
}

func TestAFailureReturnsOutputAndItsExitCode(t *testing.T) {
	code, stdout, stderr := exitCode(t, jobtest.Command(t, "-local", "-scenario", "fail", "-tries", "1"))
	require.Equal(t, 7, code, stderr)
	require.Equal(t, "\"unlisted\" cannot run, as it was not given to job.Main\ntrue\n", stdout)
	require.Regexp(t, `task 1 \(-1\) failed on .*: it is negative`, stderr)
}

func TestARestartPrintsOnceAndRepeatsNoTask(t *testing.T) {
	dir := t.TempDir()
	require.Equal(t, "[1 2 3]\n", jobtest.Output(t, "-scenario", "crash", "-marks", dir))
	runs, err := os.ReadDir(dir)
	require.NoError(t, err)
	require.Len(t, runs, 3)
}

func TestLargeInputsAreSplit(t *testing.T) {
	dir := t.TempDir()
	text := strings.Repeat("some words on a line\r\n", 50_000)
	utf16 := "\xff\xfe" + strings.Repeat("a\x00\n\x00", 300_000)
	require.NoError(t, os.WriteFile(filepath.Join(dir, "caf\xe9.txt"), []byte(text), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "wide"), []byte(utf16), 0o600))

	got := jobtest.Output(t, "-scenario", "splits", dir, "file://"+dir+"/*.txt")
	require.True(t, got == "7\n"+text+strings.Repeat("a\n", 300_000)+text, "%.40q", got)
}

func TestWrongCommandLines(t *testing.T) {
	for want, args := range map[string][]string{
		"detach cannot go with local": {"-local", "-detach"},
		"want a size such as 4g":      {"-memory", "lots"},
		"workers must be at least 1":  {"-workers", "0"},
	} {
		code, _, stderr := exitCode(t, jobtest.Command(t, args...))
		require.Equal(t, 2, code, stderr)
		require.Contains(t, stderr, want)
	}
}

func TestAMissingInputIsFoundBeforeSubmitting(t *testing.T) {
	for _, input := range []string{"absent", "file://" + t.TempDir() + "/absent*"} {
		code, _, stderr := exitCode(t, jobtest.Command(t, "-local", "-scenario", "splits", input))
		require.Equal(t, 1, code)
		require.Regexp(t, `^\S+: the input ".*absent.*no such file`, stderr)
	}
}

func TestABinaryForAnotherSystemIsRefused(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "job.exe")
	require.NoError(t, os.WriteFile(binary, []byte("MZ"), 0o600))
	code, _, stderr := exitCode(t, jobtest.Command(t, "-local", "-executable", binary))
	require.Equal(t, 1, code)
	require.Regexp(t, `built for windows.*CGO_ENABLED=0 GOOS=.*--executable`, stderr)
}

func TestCtrlCAndTheTimeoutKillTheApplication(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{})
	rm, err := client.New(cluster.Config(), client.Options{})
	require.NoError(t, err)
	defer rm.Close()
	t.Setenv("HADOOP_CONF_DIR", cluster.ConfigDir())

	cmd := jobtest.Command(t, "-scenario", "hang")
	stderr, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	line, err := bufio.NewReader(stderr).ReadString('\n')
	require.NoError(t, err)
	require.Contains(t, line, "submitted application_")
	require.NoError(t, cmd.Process.Signal(os.Interrupt))
	require.EqualError(t, cmd.Wait(), "exit status 130")

	code, _, message := exitCode(t, jobtest.Command(t, "-scenario", "hang", "-timeout", time.Second.String()))
	require.Equal(t, 124, code, message)
	apps, err := rm.Applications(t.Context(), client.Filter{})
	require.NoError(t, err)
	require.NotEmpty(t, apps)
	for _, app := range apps {
		require.Equal(t, yarn.AppKilled, app.State)
	}
}

func TestTheApplicationMasterWaitsForAnInputThatIsAway(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "input"), []byte("a\n"), 0o600))
	require.Equal(t, "1 true\n", jobtest.Output(t, "-scenario", "outage", "-timeout", "30s", "-marks", dir, "file://"+dir+"/input"))
}

func TestFlagsThatTheProgramSetsReachItsContainers(t *testing.T) {
	require.Equal(t, `prepared [1 prepared "" [] ]`+"\n", jobtest.Output(t, "-scenario", "set"))
}
