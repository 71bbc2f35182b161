package am

import (
	"errors"
	"fmt"
	"strings"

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
	if Says(err, "is not handled by this NodeManager", "was recently stopped", "Unknown container", "Specified container does not exist") {
		return fmt.Errorf("%w: %w", yarn.ErrContainerNotFound, err)
	}
	return err
}

// Says reports whether err is a daemon's exception with one of the phrases. Hadoop tells several
// conditions apart by nothing else.
func Says(err error, phrases ...string) bool {
	remote, ok := errors.AsType[*yarn.RemoteError](err)
	if !ok {
		return false
	}
	for _, phrase := range phrases {
		if strings.Contains(remote.Message, phrase) {
			return true
		}
	}
	return false
}
