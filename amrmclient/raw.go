package amrmclient

import (
	"context"
	"errors"

	"google.golang.org/grpc"

	"github.com/yarnkit/yarnkit/protocol"
)

// Raw returns the ApplicationMasterProtocol stub beneath the client, with its login, retries and
// failover. It is for a caller who registers, heartbeats and unregisters by itself. After
// [Client.Register] the stub refuses Allocate and RegisterApplicationMaster, because their replies
// carry containers that the client would never learn of.
func (c *Client) Raw() protocol.ApplicationMasterProtocolClient {
	return protocol.NewApplicationMasterProtocolClient(guardedConn{c.channel, c})
}

type guardedConn struct {
	grpc.ClientConnInterface
	client *Client
}

func (g guardedConn) Invoke(ctx context.Context, method string, args, reply any, options ...grpc.CallOption) error {
	g.client.mu.Lock()
	inUse := g.client.phase != unregistered
	g.client.mu.Unlock()
	if inUse && method != protocol.ApplicationMasterProtocol_FinishApplicationMaster_FullMethodName {
		return errors.New("amrmclient: a raw call on a registered client would swallow its grants")
	}
	return g.ClientConnInterface.Invoke(ctx, method, args, reply, options...)
}
