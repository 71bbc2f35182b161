package am

import (
	"errors"
	"fmt"
	"slices"

	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/internal/wire/phrase"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// Failure returns what a NodeManager's successful reply holds against one container, or nil.
func Failure(method string, failed *protocol.ContainerExceptionMap) error {
	if failed == nil {
		return nil
	}
	exception := failed.GetException()
	return Classify(&yarn.RemoteError{
		Method:  method,
		Class:   exception.GetClassName(),
		Message: exception.GetMessage(),
		Stack:   exception.GetTrace(),
	})
}

// FirstFailure returns the error of a call about one container, or else the failure in its reply.
func FirstFailure(method string, failed []*protocol.ContainerExceptionMap, err error) error {
	if err != nil || len(failed) == 0 {
		return Classify(err)
	}
	return Failure(method, failed[0])
}

// Classify makes the plain exceptions by which a NodeManager disowns a container match
// [yarn.ErrContainerNotFound].
func Classify(err error) error {
	if errors.Is(err, yarn.ErrContainerNotFound) {
		return err
	}
	if Says(err, phrase.NotHandledHere, phrase.RecentlyStopped, phrase.UnknownContainer, phrase.NoSuchContainer) {
		return fmt.Errorf("%w: %w", yarn.ErrContainerNotFound, err)
	}
	return err
}

// StartFailureCause tells a launch that is itself at fault from one that met a bad node.
func StartFailureCause(err error) yarn.ExitCause {
	remote, refused := errors.AsType[*yarn.RemoteError](err)
	if errors.Is(err, yarn.ErrInvalidRequest) || errors.Is(err, yarn.ErrNotSupported) || errors.Is(err, rpc.ErrFrameTooLarge) ||
		Says(err, phrase.IncompleteFile) || refused && slices.Contains([]string{"IllegalArgumentException", "NumberFormatException"}, remote.Exception()) {
		return yarn.ExitLaunchInvalid
	}
	return yarn.ExitStartFailed
}

// Says reports whether err is a daemon's exception with one of the phrases. Hadoop tells several
// conditions apart by nothing else.
func Says(err error, phrases ...phrase.Phrase) bool {
	remote, ok := errors.AsType[*yarn.RemoteError](err)
	return ok && slices.ContainsFunc(phrases, func(p phrase.Phrase) bool { return p.In(remote.Message) })
}
