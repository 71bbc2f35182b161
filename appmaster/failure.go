package appmaster

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/channel"
	"github.com/yarnkit/yarnkit/internal/channelpb"
	"github.com/yarnkit/yarnkit/internal/plaintext"
	"github.com/yarnkit/yarnkit/yarn"
)

// A Failure is a task, worker or gang member that failed on each of its tries. It describes the last.
type Failure struct {
	// What names it, as in `task 7 ("a.txt")` or `rank 3 of generation 2`.
	What      string
	Container yarn.Container
	// Tries counts those that were charged to it.
	Tries int
	// Err is the cause. Only the words of a worker's error cross the channel, but a timeout
	// matches [context.DeadlineExceeded].
	Err error
	// Stderr is the end of the container's standard error, where that could be had.
	Stderr string

	// reported says that the worker has looked for Stderr itself.
	reported bool
}

// Error is safe for a terminal, and may span several lines.
func (f *Failure) Error() string {
	tries := ""
	if f.Tries > 1 {
		tries = fmt.Sprintf(" %d times, last", f.Tries)
	}
	text := fmt.Sprintf("%s failed%s on %s in %v: %v", f.What, tries, f.Container.Node.Host, f.Container.ID, f.Err)
	if stderr := strings.TrimSpace(f.Stderr); stderr != "" {
		text = strings.TrimSpace(text) + "\nstderr ends:\n\t" + strings.ReplaceAll(stderr, "\n", "\n\t")
	}
	return plaintext.Block(text)
}

// Unwrap returns f.Err.
func (f *Failure) Unwrap() error { return f.Err }

type timeoutError string

func (e timeoutError) Error() string      { return string(e) }
func (timeoutError) Is(target error) bool { return target == context.DeadlineExceeded }

// reportedFailure is a failure that a worker lived to tell of.
func reportedFailure(c yarn.Container, o *channelpb.Outcome) Failure {
	err := errors.New(string(o.Data))
	if o.Verdict == channelpb.Verdict_VERDICT_TIMED_OUT || o.Verdict == channelpb.Verdict_VERDICT_STUCK {
		err = timeoutError(o.Data)
	}
	return Failure{Container: c, Err: err, Stderr: string(o.Stderr), reported: true}
}

// quotedStderr finds a NodeManager's quotation of standard error, which it may give twice.
var quotedStderr = regexp.MustCompile(`(?s)^.*Last \d+ bytes of stderr :\n(.*)$`)

// exitFailure is a failure that is known from the end of its container.
func exitFailure(c yarn.Container, status yarn.ContainerStatus) Failure {
	f, cause := Failure{Container: c}, "the container "+status.Summary()
	switch quoted := quotedStderr.FindStringSubmatch(status.Diagnostics); {
	case status.Succeeded():
		cause = "the process exited with 0 before its work was done"
	case status.Cause != yarn.ExitFailed && status.Diagnostics != "":
		cause += fmt.Sprintf(": %.400s", plaintext.Line(status.Diagnostics))
	case quoted != nil:
		f.Stderr = quoted[1]
	}
	f.Err = errors.New(cause)
	return f
}

// explained returns err, and if that is a failure, completes it first.
func (m *Master) explained(ctx context.Context, err error) error {
	if f, ok := err.(*Failure); ok { //nolint:errorlint // One that the user has wrapped is complete.
		m.addStderr(ctx, f)
	}
	return err
}

// addStderr fetches the end of standard error for a failure that came without it. A node may be
// dead or may refuse a caller without a Kerberos login, and the failure is whole without it.
func (m *Master) addStderr(ctx context.Context, f *Failure) {
	if f.reported || strings.TrimSpace(f.Stderr) != "" {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	o := m.options
	rm, err := client.New(o.Config, client.Options{Credentials: o.Credentials, Dial: o.Dial, Trace: o.Trace})
	if err != nil {
		return
	}
	defer rm.Close()
	logs, err := applogs.New(rm, applogs.Options{})
	if err != nil {
		return
	}
	defer logs.Close()
	query := applogs.Query{Containers: []yarn.ContainerID{f.Container.ID}, Files: []string{"stderr"}, Tail: channel.StderrTail}
	_, _ = logs.Read(ctx, m.Attempt().App, query, func(c applogs.Chunk) error {
		f.Stderr += string(c.Data)
		return nil
	})
}
