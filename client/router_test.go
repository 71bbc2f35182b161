package client

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"google.golang.org/grpc"

	"github.com/yarnkit/yarnkit/yarn"
)

type refusingConn struct {
	grpc.ClientConnInterface
	err error
}

func (c refusingConn) Invoke(context.Context, string, any, any, ...grpc.CallOption) error {
	return c.err
}

// An application that is taken for unknown may lose its staging folder.
func TestARouterWhoseStoreIsDownDoesNotDisownAnApplication(t *testing.T) {
	const frames = "\tat " + routerPackage + "RouterServerUtil.logAndThrowException(RouterServerUtil.java:131)\nCaused by: "
	for cause, unknown := range map[string]bool{
		"x.FederationStateStoreException: Application application_1_0001 does not exist":             true,
		"x.FederationStateStoreException: Cannot find znode /federationstore/application_1_0001":     false,
		"org.apache.hadoop.ipc.RemoteException(x.ApplicationNotFoundException): doesn't exist in RM": true,
		"java.net.ConnectException: Connection refused":                                              false,
	} {
		err := routerConn{refusingConn{err: &yarn.RemoteError{
			Class:   exceptionPackage + "YarnException",
			Message: "Application application_1_0001 does not exist in FederationStateStore.",
			Stack:   frames + cause,
		}}}.Invoke(t.Context(), "", nil, nil)
		if unknown {
			assert.ErrorIs(t, err, yarn.ErrApplicationNotFound, cause)
		} else {
			assert.NotErrorIs(t, err, yarn.ErrApplicationNotFound, cause)
		}
	}
}
