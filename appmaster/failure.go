package appmaster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/internal/web/nm"
	"github.com/yarnkit/yarnkit/internal/wire/phrase"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
	"github.com/yarnkit/yarnkit/yarn"
)

// A FailedError is a task, worker or gang member that failed on each of its tries. It describes the last.
type FailedError struct {
	// What names it, as in `task 7 ("a.txt")` or `rank 3 of generation 2`.
	What      string
	Container yarn.Container
	// Tries is the number of tries that it used up.
	Tries int
	// Err is the cause. A worker's error arrives as text only, so it matches nothing. But a timeout
	// matches [context.DeadlineExceeded].
	Err error
	// Stderr is the end of the container's standard error, if that could be read.
	Stderr string

	// reported says that the worker has looked for Stderr itself.
	reported bool
}

// Error is safe for a terminal, and may span several lines.
func (f *FailedError) Error() string {
	tries := ""
	if f.Tries > 1 {
		tries = fmt.Sprintf(" %d times, last", f.Tries)
	}
	message := fmt.Sprintf("%s failed%s on %s in %v: %v", f.What, tries, f.Container.Node.Host, f.Container.ID, f.Err)
	if stderr := strings.TrimSpace(f.Stderr); stderr != "" {
		message = strings.TrimSpace(message) + "\nstderr ends:\n\t" + strings.ReplaceAll(stderr, "\n", "\n\t")
	}
	return text.Block(message)
}

// Unwrap returns f.Err.
func (f *FailedError) Unwrap() error { return f.Err }

type timeoutError string

func (e timeoutError) Error() string      { return string(e) }
func (timeoutError) Is(target error) bool { return target == context.DeadlineExceeded }

// reportedFailure is a failure that the worker itself reported.
func reportedFailure(c yarn.Container, o *pb.Outcome) FailedError {
	err := errors.New(string(o.Data))
	if o.Verdict == pb.Verdict_VERDICT_TIMED_OUT || o.Verdict == pb.Verdict_VERDICT_STUCK {
		err = timeoutError(o.Data)
	}
	return FailedError{Container: c, Err: err, Stderr: string(o.Stderr), reported: true}
}

// exitFailure is a failure that is known from the end of its container.
func exitFailure(c yarn.Container, status yarn.ContainerStatus) FailedError {
	f, cause := FailedError{Container: c}, "the container "+status.Summary()
	switch quoted := phrase.LastStderrQuotation.FindStringSubmatch(status.Diagnostics); {
	case status.Succeeded():
		cause = "the process exited with 0 before its work was done"
	case status.Cause != yarn.ExitFailed && status.Diagnostics != "":
		cause += fmt.Sprintf(": %.400s", text.Line(status.Diagnostics))
	case quoted != nil:
		f.Stderr = quoted[1]
	}
	f.Err = errors.New(cause)
	return f
}

// explained returns err. If err is a failure whose Stderr is missing, it first tries to fetch that
// from the node, which may be dead, or refuse a caller without a Kerberos login.
func (m *Master) explained(ctx context.Context, err error) error {
	f, ok := err.(*FailedError) //nolint:errorlint // One that the user has wrapped is already complete.
	if ok && !f.reported && strings.TrimSpace(f.Stderr) == "" {
		var fetchErr error
		if f.Stderr, fetchErr = m.fetchStderr(ctx, f.Container); fetchErr != nil {
			m.log.Debug("could not read a worker's stderr", "container", f.Container.ID, "error", fetchErr)
		}
	}
	return err
}

func (m *Master) fetchStderr(ctx context.Context, c yarn.Container) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	pages, err := web.New(m.options.Config, m.options.caller())
	if err != nil {
		return "", err
	}
	defer pages.Close()
	node := nm.NewContainer(pages, m.options.Config, c.WebAddress, c.ID)
	listing, err := node.Files(ctx)
	files := listing.Local
	i := slices.IndexFunc(files, func(f nm.File) bool { return f.Name == "stderr" })
	if i < 0 {
		return "", err
	}
	content, err := node.Open(ctx, files[i], max(0, files[i].Size-workerlink.StderrTail))
	if err != nil {
		return "", err
	}
	defer content.Close()
	tail, err := io.ReadAll(io.LimitReader(content, workerlink.FullMessage))
	return string(tail[max(0, len(tail)-workerlink.StderrTail):]), err
}
