package client

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"google.golang.org/grpc"

	"github.com/yarnkit/yarnkit/internal/wire/phrase"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	routerPackage    = "org.apache.hadoop.yarn.server.router."
	exceptionPackage = "org.apache.hadoop.yarn.exceptions."
)

// relayed finds, in a Router's stack trace, the class and message that a ResourceManager gave it.
var relayed = regexp.MustCompile(`\nCaused by: org\.apache\.hadoop\.ipc\.RemoteException\(([\w.$]+)\): (.*)`)

// routerConn makes a federation's Router refuse calls as a ResourceManager does. A Router turns
// every exception into a plain YarnException, which would match none of package yarn's errors.
type routerConn struct{ grpc.ClientConnInterface }

func (c routerConn) Invoke(ctx context.Context, method string, request, reply any, options ...grpc.CallOption) error {
	err := c.ClientConnInterface.Invoke(ctx, method, request, reply, options...)
	remote, ok := errors.AsType[*yarn.RemoteError](err)
	if !ok || remote.Exception() != "YarnException" || !strings.Contains(remote.Stack, routerPackage) {
		return err
	}
	switch cause := relayed.FindStringSubmatch(remote.Stack); {
	case cause != nil:
		remote.Class, remote.Message = cause[1], cause[2]
	case phrase.NoHomeSubCluster.MatchString(remote.Stack):
		remote.Class = exceptionPackage + "ApplicationNotFoundException"
	case phrase.ProfilesDisabled.In(remote.Message):
		remote.Class = exceptionPackage + "YARNFeatureNotEnabledException"
	case phrase.NoSubClusterLeft.In(remote.Message):
		return fmt.Errorf("%w: each sub-cluster is down or refused the application, and only the Router's log says why; "+
			"check the queue's access list, and that the ApplicationMaster fits the largest container", err)
	}
	return err
}
