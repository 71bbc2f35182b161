package client

import (
	"log/slog"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/rpc/failover"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/internal/web/rm"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// Options adjusts a [Client]. The zero value works.
type Options struct {
	// Credentials say who is calling. Nil means [auth.Load].
	Credentials *auth.Credentials
	// Logger receives a warning for each retry and failover. Nil discards them.
	Logger *slog.Logger
	// Dial opens the connections. Nil means TCP.
	Dial yarn.Dialer
	// Trace is called around each RPC, if it is not nil.
	Trace yarn.Tracer
}

// Client calls the ResourceManager. It is safe for concurrent use, and all its calls share one
// connection.
type Client struct {
	conf    *yarnconf.Config
	options Options
	channel *failover.Channel
	stub    protocol.ApplicationClientProtocolClient
}

// New returns a client for the cluster that conf describes. It connects at the first call.
func New(conf *yarnconf.Config, options Options) (*Client, error) {
	shared, err := caller.Options(options).Complete(conf)
	if err != nil {
		return nil, err
	}
	channel, err := failover.Client(conf, shared)
	if err != nil {
		return nil, err
	}
	return &Client{conf: conf, options: Options(shared), channel: channel, stub: protocol.NewApplicationClientProtocolClient(routerConn{channel})}, nil
}

// Config returns the configuration that the client was made with.
func (c *Client) Config() *yarnconf.Config { return c.conf }

// Options returns the options in force. Their Credentials, Logger and Dial are never nil.
func (c *Client) Options() Options { return c.options }

// Raw returns the protocol's own stub. Its calls share the client's connection, identity and
// failover.
func (c *Client) Raw() protocol.ApplicationClientProtocolClient { return c.stub }

// Close drops the connection, and fails the calls in flight and all later ones. Applications keep
// running.
func (c *Client) Close() error { return pace.AwaitClose(c.channel.Close) }

// webService returns a client of the ResourceManager's web service, which knows what its RPCs do not.
func (c *Client) webService() (_ *rm.Client, closeWeb func(), _ error) {
	pages, err := web.New(c.conf, caller.Options(c.options))
	if err != nil {
		return nil, nil, err
	}
	return rm.New(c.conf, pages), pages.Close, nil
}
