package nmclient

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"google.golang.org/grpc"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// Options configure a [Client]. A nil field takes its value from the [amrmclient.Options].
type Options struct {
	// Credentials hold the tokens and secrets that containers get. Those that are for the
	// ApplicationMaster alone are left out.
	Credentials *auth.Credentials
	// Logger receives a record of each retry, as [amrmclient.Options.Logger] does.
	Logger *slog.Logger
	// Dial opens connections.
	Dial yarn.Dialer
	// Trace is called around each RPC.
	Trace yarn.Tracer
}

// Client talks to the NodeManagers of one ApplicationMaster. It is safe for concurrent use.
type Client struct {
	link        *am.Link
	handler     Handler
	credentials *auth.Credentials
	nodes       *am.Nodes
	dispatcher  *dispatcher
	logs        *am.Log // nil unless the client has a logger of its own
}

// New returns a client for the containers of rm. A nil handler ignores the callbacks, which is
// safe, as a failed start also shows in the completion. Call [Client.Close] when done.
func New(rm *amrmclient.Client, handler Handler, options Options) (*Client, error) {
	if rm == nil {
		return nil, errors.New("the amrmclient is nil: get one from amrmclient.New")
	}
	if handler == nil {
		handler = HandlerFuncs{}
	}
	link := am.LinkOf(rm)
	shared := link.Options
	shared.Credentials = cmp.Or(options.Credentials, shared.Credentials)
	var logs *am.Log
	if options.Logger != nil {
		logs = am.NewLog(options.Logger)
		shared.Logger = logs.Logger
	}
	if options.Dial != nil {
		shared.Dial = options.Dial
	}
	if options.Trace != nil {
		shared.Trace = options.Trace
	}
	return &Client{
		link:        link,
		handler:     handler,
		credentials: shared.Credentials,
		nodes:       am.NewNodes(link.Config, shared, link.Tokens),
		dispatcher:  newDispatcher(link.Life),
		logs:        logs,
	}, nil
}

// Close fails the operations that are under way, and all later ones, with [amrmclient.ErrClosed].
// It stops no container that has started, and may be called from anywhere, as [amrmclient.Client.Close] may.
func (c *Client) Close() error {
	if c.logs != nil {
		defer c.logs.Flush()
	}
	return pace.AwaitClose(func() error {
		c.dispatcher.close()
		return c.nodes.Close()
	})
}

// Raw returns a ContainerManagementProtocol stub for a node, with the client's login and retries. It
// works only for a node on which this attempt has had a container.
func (c *Client) Raw(node yarn.NodeID) protocol.ContainerManagementProtocolClient {
	return rawStub{c.nodes.Stub(node), c.link.Starts}
}

// rawStub records each start. After a failover, the client would otherwise think that those
// containers were never started.
type rawStub struct {
	protocol.ContainerManagementProtocolClient
	starts am.Starts
}

func (s rawStub) StartContainers(ctx context.Context, call *protocol.StartContainersRequest, options ...grpc.CallOption) (*protocol.StartContainersResponse, error) {
	reply, err := s.ContainerManagementProtocolClient.StartContainers(ctx, call, options...)
	for _, id := range reply.GetSucceededRequests() {
		s.starts.Observe(id.Value())
	}
	return reply, err
}

// stub is the protocol of one container's node.
type stub = protocol.ContainerManagementProtocolClient

// await makes a call about a container, in its turn, and waits for it.
func (c *Client) await(ctx context.Context, op Op, container yarn.Container, call func(context.Context, stub) error) error {
	done := make(chan error, 1)
	c.enqueue(ctx, container, call, func(err error) { done <- err })
	return wrap(op, container, <-done)
}

// enqueue calls done exactly once, on another goroutine unless the client is closed.
func (c *Client) enqueue(ctx context.Context, container yarn.Container, call func(context.Context, stub) error, done func(error)) {
	c.dispatcher.add(ctx, container, func(ctx context.Context) error {
		return am.Classify(call(ctx, c.nodes.Stub(container.Node)))
	}, done)
}

// report returns the callback for the outcome of an async operation.
func (c *Client) report(op Op, container yarn.Container, err error, succeeded func(context.Context)) func(context.Context) {
	if err == nil {
		return succeeded
	}
	return func(ctx context.Context) {
		c.handler.OnContainerError(ctx, &Error{Op: op, Container: container, Err: err})
	}
}

func wrap(op Op, container yarn.Container, err error) error {
	if err == nil {
		return nil
	}
	return &Error{Op: op, Container: container, Err: err}
}
