package main

import (
	"context"
	"errors"
	"io/fs"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/service"
	"github.com/yarnkit/yarnkit/yarn"
)

// Scripts depend on these numbers.
const (
	exitOK          = 0
	exitError       = 1
	exitUsage       = 2
	exitAppFailed   = 3
	exitAppKilled   = 4
	exitNotFound    = 5
	exitNoCluster   = 6
	exitDenied      = 7
	exitIncomplete  = 8
	exitTimeout     = 124 // as timeout(1)
	exitInterrupted = 130
)

const exitCodeHelp = `Exit codes:
  0    done                             6    no configuration, or no cluster answers
  1    any other error                  7    not logged in, or not allowed
  2    wrong command line               8    logs or output are incomplete
  3    the application or update failed 124  --timeout passed
  4    the application was killed       130  interrupted
  5    no such application, service, queue, key or file`

// codedError is an error that names its own exit code.
type codedError struct {
	code int
	error
}

func (e *codedError) Unwrap() error { return e.error }

func usageError(err error) error { return &codedError{exitUsage, err} }

func exitCode(err error) int {
	if coded, ok := errors.AsType[*codedError](err); ok {
		return coded.code
	}
	if failed, ok := errors.AsType[*appsubmit.FailedError](err); ok {
		if failed.Report.State == yarn.AppKilled || failed.Report.FinalStatus == yarn.FinalKilled {
			return exitAppKilled
		}
		return exitAppFailed
	}
	for _, kind := range []struct {
		sentinel error
		code     int
	}{
		{yarn.ErrApplicationNotFound, exitNotFound},
		{yarn.ErrQueueNotFound, exitNotFound},
		{service.ErrNotFound, exitNotFound},
		{service.ErrRolledBack, exitAppFailed},
		{service.ErrUnhealthy, exitAppFailed},
		{yarn.ErrAccessDenied, exitDenied},
		{yarn.ErrInvalidToken, exitDenied},
		{auth.ErrKerberos, exitDenied},
		{fs.ErrPermission, exitDenied},
		{yarn.ErrUnreachable, exitNoCluster},
		{context.DeadlineExceeded, exitTimeout},
	} {
		if errors.Is(err, kind.sentinel) {
			return kind.code
		}
	}
	return exitError
}
