package yarn

import (
	"context"
	"net"
)

// Dialer opens every connection that a client makes. It has the signature of
// [net.Dialer.DialContext], which is what a nil Dialer means.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

// Tracer is called before each try of each RPC. The try runs under the context that it returns,
// and end is then called once with the outcome. Both may be called from many goroutines at once,
// and must not block.
type Tracer func(ctx context.Context, call Call) (_ context.Context, end func(error))

// Call describes one try of an RPC to a [Tracer].
type Call struct {
	// Protocol is ApplicationClientProtocol, ApplicationMasterProtocol or ContainerManagementProtocol.
	Protocol string
	// Method is Hadoop's name for the call, as in "allocate".
	Method string
	// Address is the daemon's host:port.
	Address string
	// Try counts from 1.
	Try int
}
