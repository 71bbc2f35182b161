package amrmclient

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/amrmclient/internal/asks"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/format/containerlist"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/rpc/failover"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

type carrier = am.Carrier

// Client is one attempt's connection to the ResourceManager. It is safe for concurrent use.
type Client struct {
	carrier

	id      yarn.AttemptID
	conf    *yarnconf.Config
	handler Handler
	options Options
	caller  caller.Options
	log     *slog.Logger // safe to use under mu
	logs    *am.Log

	token      atomic.Pointer[yarn.Token]
	channel    *failover.Route
	scheduler  protocol.ApplicationMasterProtocolClient
	lookups    *client.Client
	nodeTokens am.NodeTokens
	nodes      *am.Nodes
	list       *containerlist.Writer

	// life ends, with the reason as its cause, on unregistering, on a fatal error and on Close.
	life    context.Context
	stop    context.CancelCauseFunc
	workers sync.WaitGroup
	closed  func() error
	queue   *am.Queue
	running atomic.Bool
	// failure is an error that a callback leaves for Run. Only Run's goroutine touches it.
	failure error

	wakeHeartbeat, wakeLookup, wakeAudit chan struct{}

	// mu guards the rest, and is never held across I/O or user code.
	mu           sync.Mutex
	phase        phase
	registration *protocol.RegisterApplicationMasterRequest
	cluster      Cluster
	acls         []*protocol.ApplicationACLMap
	progress     float32
	result       *Result
	lastEvent    time.Time
	idle         bool // the heartbeat has no work, and so waits longer than it must
	table        asks.Table[*Request]
	racks        rackMap
	inheritance  inheritance
	blacklist    blacklist
	ledger       ledger
	preemption   Preemption
}

type phase int

const (
	unregistered phase = iota
	registering
	registered
)

// New returns a client that calls handler. It does not connect yet. Call [Client.Close] when done.
func New(conf *yarnconf.Config, handler Handler, options Options) (*Client, error) {
	if handler == nil {
		return nil, errors.New("amrmclient.New needs a handler")
	}
	if conf == nil {
		return nil, caller.ErrNoConfig
	}
	c := &Client{
		conf:          conf,
		handler:       handler,
		options:       options,
		queue:         am.NewQueue(),
		wakeHeartbeat: make(chan struct{}, 1),
		wakeLookup:    make(chan struct{}, 1),
		wakeAudit:     make(chan struct{}, 1),
		racks:         newRackMap(conf),
		blacklist:     newBlacklist(),
		ledger:        newLedger(),
	}
	c.life, c.stop = context.WithCancelCause(context.Background())
	c.closed = sync.OnceValue(c.close)
	if err := c.identify(); err != nil {
		return nil, err
	}
	if err := c.open(); err != nil {
		return nil, errors.Join(err, c.Close())
	}
	return c, nil
}

// identify finds out which attempt this is, and where it runs.
func (c *Client) identify() (err error) {
	o := c.options
	if c.caller, err = (caller.Options{Credentials: o.Credentials, Logger: o.Logger, Dial: o.Dial, Trace: o.Trace}).Complete(c.conf); err != nil {
		return err
	}
	c.options.Credentials = c.caller.Credentials
	token, found := c.options.Credentials.Token(yarn.TokenAMRM)
	if !found {
		return fmt.Errorf("no %s among the credentials: this process is not an ApplicationMaster; submit it with appsubmit", yarn.TokenAMRM)
	}
	c.token.Store(&token)
	// The identifier is a message whose field 1 is the attempt id, as in this one.
	var identifier protocol.GetContainersRequest
	if err := proto.Unmarshal(token.Identifier, &identifier); err != nil {
		return fmt.Errorf("reading the attempt id from %v: %w", token, err)
	}
	c.id = identifier.GetApplicationAttemptId().Value()
	c.logs = am.NewLog(c.caller.Logger.With("attempt", c.id))
	c.log, c.caller.Logger = c.logs.Logger, c.logs.Logger

	if c.options.Container != nil {
		return nil
	}
	container, err := yarnconf.LoadContainer()
	switch {
	case errors.Is(err, yarnconf.ErrNotInContainer):
	case err != nil:
		return err
	// An unmanaged ApplicationMaster may run in some other application's container.
	case container.ID.Attempt == c.id:
		c.options.Container = container
	}
	return nil
}

func (c *Client) open() (err error) {
	c.nodes = am.NewNodes(c.conf, c.caller, &c.nodeTokens)
	c.carrier = am.Carry(&am.Link{
		Config: c.conf, Options: c.caller, Life: c.life, Queue: c.queue, Tokens: &c.nodeTokens, Starts: starts{c},
	})
	var node string
	if c.options.Container != nil {
		node = c.options.Container.Host
	}
	if c.channel, err = failover.SchedulerRoute(c.conf, node, func() yarn.Token { return *c.token.Load() }, c.caller); err != nil {
		return err
	}
	c.scheduler = protocol.NewApplicationMasterProtocolClient(c.channel)
	c.lookups, err = client.New(c.conf, client.Options(c.caller))
	if err != nil {
		return err
	}
	if container := c.options.Container; container != nil && container.LogDir != "" {
		c.list, err = containerlist.Create(container.LogDir)
	}
	return err
}

// Attempt returns the id of this attempt.
func (c *Client) Attempt() yarn.AttemptID { return c.id }

// Close ends the heartbeats and makes Run return [ErrClosed]. It neither unregisters nor stops
// containers, so the ResourceManager will count the attempt as failed and may start another. It
// may be called from anywhere: it does not wait for a callback, and waits only a few seconds for a
// log handler, tracer or dialer.
func (c *Client) Close() error {
	c.mu.Lock()
	c.stop(ErrClosed)
	c.mu.Unlock()
	defer c.logs.Flush()
	return pace.AwaitClose(c.closed)
}

// close runs once, as c.closed.
func (c *Client) close() error {
	c.workers.Wait()

	errs := []error{c.nodes.Close(), c.list.Close()}
	if c.channel != nil {
		errs = append(errs, c.channel.Close())
	}
	if c.lookups != nil {
		errs = append(errs, c.lookups.Close())
	}
	return errors.Join(errs...)
}

// spawn runs work in the background until life ends. c.mu is held, so that Close sees the goroutine.
func (c *Client) spawn(work func()) {
	if c.life.Err() == nil {
		c.workers.Go(work)
	}
}

// usable returns why the client takes no more work, or nil. c.mu is held.
func (c *Client) usable() error {
	switch {
	case c.life.Err() != nil:
		return context.Cause(c.life)
	case c.phase != registered:
		return ErrNotRegistered
	case c.result != nil:
		return errUnregistered
	default:
		return nil
	}
}
