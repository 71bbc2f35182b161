package run

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/yarnkit/yarnkit/internal/batch"
	"github.com/yarnkit/yarnkit/internal/process"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/worker"
)

const (
	// defaultGrace is the time between SIGTERM and SIGKILL for a command that has timed out.
	defaultGrace = 5 * time.Second
	// pipeDelay is how long the children that a command has left running may go on printing.
	pipeDelay = 5 * time.Second
)

// A runner runs the command in a worker or a member, one try at a time.
type runner struct {
	*Plan
	container *batch.Container
	group     process.Group
	capture   *batch.Capture
	buffers   [2][32 << 10]byte
}

func (r *runner) serve(ctx context.Context, role string) (err error) {
	if r.capture, err = r.container.NewCapture(); err != nil {
		return err
	}
	defer r.capture.Close()
	defer r.group.Close()
	if role == memberRole {
		return batch.Join(ctx, r.container, &r.Settings, r.runMember)
	}
	return worker.Serve(ctx, worker.Options{}, r.runTask)
}

func (r *runner) runMember(ctx context.Context, me worker.Member, _ struct{}) (batch.Output, error) {
	return r.try(ctx, r.Command, localRanks(me.Rank, strings.Split(os.Getenv("YARNKIT_HOSTS"), ",")), os.Stderr)
}

// localRanks returns the variables that count the members on a member's own host.
func localRanks(rank int, hosts []string) []string {
	before, all := 0, 0
	for other, host := range hosts {
		if host == hosts[rank] {
			if all++; other < rank {
				before++
			}
		}
	}
	return []string{fmt.Sprint("LOCAL_RANK=", before), fmt.Sprint("LOCAL_WORLD_SIZE=", all)}
}

func (r *runner) runTask(ctx context.Context, t task) (batch.Output, error) {
	args := slices.Clone(r.Command)
	env := []string{"RANK=" + strconv.Itoa(t.Number), "WORLD_SIZE=" + strconv.Itoa(cmp.Or(r.Count, 1))}
	if r.Each != "" {
		for i, arg := range args {
			args[i] = strings.ReplaceAll(arg, placeholder, t.line())
		}
		env = []string{"YARNKIT_LINE=" + t.line(), "YARNKIT_LINE_NUMBER=" + strconv.Itoa(t.Number)}
	}
	var stderr tail
	output, err := r.try(ctx, args, env, io.MultiWriter(&stderr, os.Stderr))
	if err != nil && len(stderr) > 0 {
		err = fmt.Errorf("%w\n%s", err, stderr)
	}
	return output, err
}

func (r *runner) try(ctx context.Context, args, env []string, stderr io.Writer) (batch.Output, error) {
	if err := r.capture.Reset(); err != nil {
		return batch.Output{}, err
	}
	cmd := exec.Command(args[0], args[1:]...)
	if errors.Is(cmd.Err, exec.ErrDot) { // The user's own PATH names a shipped folder.
		cmd.Err = nil
	}
	cmd.Env = slices.Concat(os.Environ(), env, []string{"YARNKIT_OUTPUT=" + r.capture.OutputDir})
	// The command gets pipes and not the files, which a script's "> /dev/stdout" would empty.
	copies := []io.Writer{r.capture.Stdout}
	if r.Each == "" {
		copies = append(copies, os.Stdout) // for "yarnkit logs -f"
	}
	err := r.execute(ctx, cmd, io.MultiWriter(copies...), stderr)
	switch {
	case ctx.Err() != nil: // It may have saved its work and exited with 0, but has not finished.
		return batch.Output{}, fmt.Errorf("the command was stopped: %w", context.Cause(ctx))
	case cmd.Process == nil:
		return batch.Output{}, withStartAdvice(err, args[0])
	case err != nil:
		return batch.Output{}, err
	}
	return r.capture.Store(ctx)
}

// execute runs cmd, copies all that it prints, and kills the processes that it leaves behind.
func (r *runner) execute(ctx context.Context, cmd *exec.Cmd, stdout, stderr io.Writer) error {
	defer r.group.Signal(syscall.SIGKILL)
	outPipe, err := newPipe(stdout, r.buffers[0][:])
	if err != nil {
		return err
	}
	errPipe, err := newPipe(stderr, r.buffers[1][:])
	if err != nil {
		return errors.Join(err, outPipe.finish(time.Now()))
	}
	cmd.Stdout, cmd.Stderr = outPipe.input, errPipe.input
	if err = r.group.Run(ctx, cmd, cmp.Or(r.StopGrace, defaultGrace)); err != nil {
		r.group.Signal(syscall.SIGKILL) // What the children of a failed try print is not worth a wait.
	}
	deadline := time.Now().Add(pipeDelay)
	return cmp.Or(err, outPipe.finish(deadline), errPipe.finish(deadline))
}

// withStartAdvice explains the usual reasons for which a program does not start.
func withStartAdvice(err error, program string) error {
	start, readErr := firstLine(program)
	switch {
	case readErr != nil && (errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist)):
		return fmt.Errorf("%w; if the nodes do not have it, ship it with --file", err)
	case errors.Is(err, exec.ErrNotFound):
		return fmt.Errorf("%w; write ./%s for the file that was shipped", err, program)
	case readErr != nil || strings.HasPrefix(start, "\x7fELF"):
		return err
	case !strings.HasPrefix(start, "#!"):
		return fmt.Errorf("%w; a script must start with #!, or be given to its interpreter", err)
	case strings.HasSuffix(start, "\r"):
		return fmt.Errorf("%w; the script has Windows line ends", err)
	}
	return fmt.Errorf("%w; its first line is %q", err, start)
}

func firstLine(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	start, err := io.ReadAll(io.LimitReader(file, 256))
	line, _, _ := strings.Cut(string(start), "\n")
	return line, err
}

// tail keeps the end of what is written to it.
type tail []byte

func (t *tail) Write(p []byte) (int, error) {
	*t = append(*t, p[max(0, len(p)-workerlink.StderrTail):]...)
	*t = (*t)[max(0, len(*t)-workerlink.StderrTail):]
	return len(p), nil
}
