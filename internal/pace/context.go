package pace

import (
	"context"
	"errors"
)

// ContextError returns the error for a call that ctx has cut short, or nil while ctx is live.
// It matches both ctx.Err() and the cause with which ctx was cancelled, so a caller may test for
// either, whichever layer noticed the cancellation.
func ContextError(ctx context.Context) error {
	kind := ctx.Err()
	if kind == nil {
		return nil
	}
	cause := context.Cause(ctx)
	if errors.Is(cause, kind) {
		return cause
	}
	return &contextError{cause: cause, kind: kind}
}

type contextError struct{ cause, kind error }

func (e *contextError) Error() string   { return e.cause.Error() }
func (e *contextError) Unwrap() []error { return []error{e.cause, e.kind} }
