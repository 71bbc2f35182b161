package job

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/internal/batch"
)

// A Job is the running job, as its ApplicationMaster sees it. It is safe for concurrent use.
type Job struct {
	// Stdout is printed by the submitter when the job has ended: once, whatever was restarted, and
	// also if the job returns an error. While the job runs, [os.Stdout] is the same file,
	// and the ApplicationMaster's log has a copy.
	Stdout io.Writer
	// OutputDir is an empty local folder. What the job leaves in it arrives in the folder of -output.
	OutputDir string
	// Master is the layer below, for pools and gangs with other options. Its result belongs to this package.
	Master *appmaster.Master

	container *batch.Container
	plan      *plan
	work      []Work

	mu   sync.Mutex
	runs map[string]int
}

// An ExitError that a job returns makes the submitter print Err and exit with Code, from 1 to 255.
type ExitError struct {
	Code int
	Err  error
}

func (e *ExitError) Error() string {
	if e.Err == nil {
		return fmt.Sprint("exit code ", e.Code)
	}
	return e.Err.Error()
}

// Unwrap returns e.Err.
func (e *ExitError) Unwrap() error { return e.Err }

// Work is a [*Task] or a [*Gang].
type Work interface {
	workName() string
	// serve is the life of one of its containers.
	serve(context.Context, *Job) error
}

// validName leaves room for what [Job.groupName] adds.
var validName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$`)

func checkWork(run func(context.Context, *Job) error, work []Work) error {
	if run == nil {
		return errors.New("job.Main needs a function")
	}
	taken := map[string]bool{}
	for _, w := range work {
		switch name := w.workName(); {
		case !validName.MatchString(name):
			return fmt.Errorf("the name %.80q is not up to 40 letters, digits, hyphens and underscores that start with a letter or digit", name)
		case taken[name]:
			return fmt.Errorf("two tasks or gangs are named %q", name)
		default:
			taken[name] = true
		}
	}
	return nil
}

func roleOf(w Work) string { return "worker:" + w.workName() }

func play(ctx context.Context, role string, j *Job, run func(context.Context, *Job) error) error {
	if role == batch.MasterRole {
		return j.container.RunMaster(ctx, func(ctx context.Context, m *appmaster.Master) error {
			j.Master, j.runs = m, map[string]int{}
			return j.lead(ctx, run)
		})
	}
	i := slices.IndexFunc(j.work, func(w Work) bool { return roleOf(w) == role })
	if i < 0 {
		return fmt.Errorf("job.Main was given no work for the role %q in this container", role)
	}
	return j.work[i].serve(ctx, j)
}

// lead calls run, and makes what it has printed and written the application's result.
func (j *Job) lead(ctx context.Context, run func(context.Context, *Job) error) error {
	ledger, err := j.container.NewLedger(ctx)
	if err != nil {
		return err
	}
	capture, err := j.container.NewCapture()
	if err != nil {
		return err
	}
	defer capture.Close()
	defer mirror(capture.Stdout, os.Stdout)()
	os.Stdout, j.Stdout, j.OutputDir = capture.Stdout, capture.Stdout, capture.OutputDir

	verdict, code := run(ctx, j), 0
	if exit, ok := errors.AsType[*ExitError](verdict); ok && exit.Code > 0 && exit.Code < 256 {
		code = exit.Code
	}
	output, err := capture.Store(ctx)
	if err == nil {
		err = errors.Join(ledger.Add(batch.Outcome{Output: output}), ledger.Finish(j.Master, code))
	}
	return errors.Join(verdict, err)
}

// mirror copies what is added to file to the container's log, where it can be followed, until stop.
func mirror(file *os.File, log io.Writer) (stop func()) {
	added := io.NewSectionReader(file, 0, math.MaxInt64)
	stopping := make(chan struct{})
	var copying sync.WaitGroup
	copying.Go(func() {
		for last := false; !last; {
			select {
			case <-stopping:
				last = true
			case <-time.After(time.Second):
			}
			_, _ = io.Copy(log, added) // The result does not depend on the log.
		}
	})
	return func() {
		close(stopping)
		copying.Wait()
	}
}

// groupName names one run of a task or gang, in the same way in every attempt.
func (j *Job) groupName(w Work, suffix string) (string, error) {
	if !slices.Contains(j.work, w) {
		return "", fmt.Errorf("%q cannot run, as it was not given to job.Main", w.workName())
	}
	name := w.workName() + suffix
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.runs[name]++; j.runs[name] > 1 {
		return fmt.Sprint(name, ".", j.runs[name]), nil
	}
	return name, nil
}
