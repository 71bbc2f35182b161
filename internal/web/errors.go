package web

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/yarn"
)

// ConnectionError is a request that got no reply, or only part of one.
type ConnectionError struct {
	Address string
	Err     error

	partial bool
}

func (e *ConnectionError) Error() string {
	if e.partial {
		return fmt.Sprintf("the reply from %s broke off: %v", e.Address, e.Err)
	}
	return fmt.Sprintf("no reply from %s: %v", e.Address, e.Err)
}

func (e *ConnectionError) Unwrap() error { return e.Err }

// Is matches [yarn.ErrUnreachable].
func (e *ConnectionError) Is(target error) bool { return target == yarn.ErrUnreachable }

// StatusError is a reply of status 400 or above.
type StatusError struct {
	Address string
	Status  int
	Class   string // the Java exception, if the reply named one
	Message string

	wantsKerberos bool
}

func (e *StatusError) Error() string {
	message := fmt.Sprintf("%s answered %d %s", e.Address, e.Status, http.StatusText(e.Status))
	if line, _, _ := strings.Cut(e.Message, "\n"); line != "" {
		message += ": " + text.Line(line)
	}
	return message
}

// Is matches [yarn.ErrAccessDenied] for the statuses 401 and 403. HDFS also sends unrelated
// exceptions with 403, so there the exception, if any, decides.
func (e *StatusError) Is(target error) bool {
	denied := e.Status == http.StatusUnauthorized || e.Status == http.StatusForbidden &&
		(e.Class == "" || strings.HasSuffix(e.Class, ".ForbiddenException"))
	return denied && target == yarn.ErrAccessDenied
}

// Unwrap returns the Java exception as a [*yarn.RemoteError], if the reply named one.
func (e *StatusError) Unwrap() error {
	if e.Class == "" {
		return nil
	}
	message, stack, _ := strings.Cut(e.Message, "\n")
	return &yarn.RemoteError{Class: e.Class, Message: message, Stack: stack}
}

// NoneActive holds an error from each daemon of a highly available set, all of which are down,
// starting or on standby. It matches [yarn.ErrUnreachable].
type NoneActive []error

func (errs NoneActive) Error() string {
	texts := make([]string, len(errs))
	for i, err := range errs {
		texts[i] = err.Error()
	}
	return strings.Join(texts, "; ")
}

// Is matches [yarn.ErrUnreachable].
func (errs NoneActive) Is(target error) bool { return target == yarn.ErrUnreachable }

// Unwrap returns each daemon's error.
func (errs NoneActive) Unwrap() []error { return errs }

// ReplyBody makes a reply that breaks off fail with the same errors as one that never began.
func ReplyBody(ctx context.Context, body io.ReadCloser, address string) io.ReadCloser {
	return replyBody{body, ctx, address}
}

type replyBody struct {
	io.ReadCloser
	ctx     context.Context
	address string
}

func (b replyBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	switch {
	case err == nil || err == io.EOF:
		return n, err
	case b.ctx.Err() != nil:
		return n, pace.ContextError(b.ctx)
	}
	return n, &ConnectionError{Address: b.address, Err: err, partial: true}
}
