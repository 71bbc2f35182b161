package failover

import (
	"errors"
	"fmt"
	"math"
	"net"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/internal/wire/phrase"
	"github.com/yarnkit/yarnkit/yarn"
)

// ErrClosed is matched by the error of a call on a closed channel.
var ErrClosed = errors.New("the client is closed")

// GaveUp reports whether a call failed because it had retried for as long as its budget allows.
// Other calls to the same daemon would then fare no better.
func GaveUp(err error) bool {
	unreachable, ok := errors.AsType[unreachableError](err)
	return ok && unreachable.budgetSpent
}

// An unreachableError is the error of a call that got no answer.
type unreachableError struct {
	error
	budgetSpent bool
}

func (e unreachableError) Is(target error) bool { return target == yarn.ErrUnreachable }
func (e unreachableError) Unwrap() error        { return e.error }

// MaybeApplied reports whether a failed call may have taken effect all the same:
// a copy of it was sent, and no answer to that copy came back.
func MaybeApplied(err error) bool {
	_, uncertain := errors.AsType[uncertainError](err)
	return uncertain
}

type uncertainError struct{ error }

func (e uncertainError) Unwrap() error { return e.error }

// A failureKind says what a failed try leaves to be done.
type failureKind int

const (
	final   failureKind = iota
	broken              // the connection failed
	standby             // ask another daemon of the set
	busy                // ask the same daemon later
)

func classify(err error) failureKind {
	if remote, ok := errors.AsType[*yarn.RemoteError](err); ok {
		switch remote.Exception() {
		case "StandbyException", "ObserverRetryOnActiveException":
			return standby
		case "RetriableException", "NMNotYetReadyException", "SafeModeException":
			return busy
		}
		if lostBehindRouter(err) || phrase.UnknownBlockPool.MatchString(remote.Message) {
			return busy
		}
		return final
	}
	if _, ok := errors.AsType[*rpc.NetworkError](err); ok {
		return broken
	}
	return final
}

// lostBehindRouter reports whether a Router passed a call on, and got no answer.
func lostBehindRouter(err error) bool {
	remote, ok := errors.AsType[*yarn.RemoteError](err)
	return ok && phrase.NoNameNodeAnswered.MatchString(remote.Message)
}

func isRemote(err error) bool {
	_, ok := errors.AsType[*yarn.RemoteError](err)
	return ok
}

// An addressError is a failure to connect and log in at one address.
type addressError struct {
	address string
	err     error
}

func (e *addressError) Error() string { return e.err.Error() }
func (e *addressError) Unwrap() error { return e.err }

// dialErrors holds an [addressError] for each address tried.
type dialErrors []error

func (errs dialErrors) Unwrap() []error { return errs }

func (errs dialErrors) Error() string {
	if len(errs) == 1 {
		return errs[0].Error()
	}
	parts := make([]string, len(errs))
	for i, err := range errs {
		failed, _ := errors.AsType[*addressError](err)
		parts[i] = failed.address + ": " + describe(err)
	}
	return strings.Join(parts, "; ")
}

// describe leaves out the addresses that package net puts in its errors.
func describe(err error) string {
	if errs, ok := errors.AsType[dialErrors](err); ok && len(errs) > 1 {
		return err.Error()
	}
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return op.Err.Error()
	}
	return err.Error()
}

// describedError is an error whose text has been through [describe].
type describedError struct{ error }

func (e describedError) Error() string { return describe(e.error) }
func (e describedError) Unwrap() error { return e.error }

// addressOf returns where a try went, given the outcome of connecting.
func (c *Channel) addressOf(l *link, err error) string {
	if l != nil {
		return c.addresses[l.index]
	}
	if failed, ok := errors.AsType[*addressError](err); ok {
		return failed.address
	}
	return c.addresses[0]
}

// failure is the error of a call that trying again cannot help.
func (c *Channel) failure(k *call, err error) error {
	advice := c.advise(err)
	switch {
	case isRemote(err):
		err = rpc.WithMethod(err, k.method)
	case errors.Is(err, ErrClosed) || k.address == "":
		err = fmt.Errorf("%s: %w", k.method, err)
	default:
		if errors.Is(err, rpc.ErrWebPort) && c.origin != "" {
			advice = "check " + c.origin + " (by default " + c.usualPorts + ")"
		}
		err = fmt.Errorf("%s: the %s at %s: %w", k.method, c.daemon, k.address, err)
	}
	if advice != "" {
		err = fmt.Errorf("%w: %s", err, advice)
	}
	return k.mark(err)
}

func (c *Channel) interrupted(k *call, cause error) error {
	if k.lastFailure == nil {
		return k.mark(fmt.Errorf("%s: %w", k.method, cause))
	}
	return k.mark(fmt.Errorf("%s: %w while retrying the %s: %s", k.method, cause, c.name(), describe(k.lastFailure)))
}

func (c *Channel) notResent(k *call, err error) error {
	err = fmt.Errorf("%s: no answer from the %s at %s (%w); the call may have been applied, and is not safe to repeat", k.method, c.daemon, k.address, describedError{err})
	return k.mark(unreachableError{error: err})
}

func (c *Channel) neverAnswered(k *call, err error) error {
	err = fmt.Errorf("cannot reach the %s: %w; check that it is running, and check %s", c.name(), describedError{err}, c.origin)
	return k.mark(unreachableError{error: err})
}

func (c *Channel) gaveUp(k *call, err error) error {
	spent := k.backoff.GetElapsedTime().Round(time.Second)
	err = fmt.Errorf("%s: cannot reach the %s, after %d tries in %v: %w", k.method, c.name(), k.tries, spent, describedError{err})
	return k.mark(unreachableError{error: err, budgetSpent: true})
}

func (k *call) mark(err error) error {
	if k.maybeApplied {
		return uncertainError{err}
	}
	return err
}

func (t *target) name() string { return t.daemon + " at " + strings.Join(t.addresses, " or ") }

func (t *target) budgetText() string {
	if t.budget == math.MaxInt64 {
		return "none"
	}
	return t.budget.String()
}
