package failover

import (
	"bytes"
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"

	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/yarn"
)

// A Channel carries calls to one daemon, or to the active one of a set, over a
// connection that they share. It is safe for concurrent use.
type Channel struct {
	*target
	dial   yarn.Dialer
	trace  yarn.Tracer
	logger *slog.Logger
	ids    rpc.CallIDs

	lifetime context.Context
	stop     context.CancelFunc
	dialers  sync.WaitGroup

	mu        sync.Mutex
	current   *link
	retired   []*link // still finishing their calls
	dialling  *dialling
	preferred int // index of the address to try first
	answered  bool
	warned    time.Time
}

// A link is a connection and how it was made.
type link struct {
	*rpc.Conn
	index int // of the address
	token yarn.Token
	// doubted is set while [Channel.lookForSuccessor] runs. The channel's mu guards it.
	doubted bool
}

// dialling is an attempt to connect, whose outcome all waiting calls share.
type dialling struct {
	done chan struct{}
	link *link
	err  error
}

var _ grpc.ClientConnInterface = (*Channel)(nil)

// NewStream returns an error, as Hadoop RPC has no streams.
func (c *Channel) NewStream(context.Context, *grpc.StreamDesc, string, ...grpc.CallOption) (grpc.ClientStream, error) {
	return nil, rpc.ErrNoStreams
}

// Close fails the calls in progress with [ErrClosed] and waits for the channel's goroutines. It returns nil.
func (c *Channel) Close() error {
	c.mu.Lock()
	c.stop()
	c.mu.Unlock()
	c.dialers.Wait()

	c.mu.Lock()
	c.retire()
	links := slices.Clone(c.retired)
	c.mu.Unlock()
	for _, l := range links {
		l.Close()
	}
	return nil
}

// connect returns a live connection, and dials if there is none.
func (c *Channel) connect(ctx context.Context) (*link, error) {
	l, d, err := c.linkOrDialling()
	if d == nil {
		return l, err
	}
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-d.done:
		return d.link, d.err
	}
}

func (c *Channel) linkOrDialling() (*link, *dialling, error) {
	c.mu.Lock()
	l := c.current
	c.mu.Unlock()
	usable := l != nil && l.Err() == nil && !c.outdated(l.token)

	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.lifetime.Err() != nil:
		return nil, nil, ErrClosed
	case c.current != nil && (usable || c.current != l):
		return c.current, nil, nil
	case c.dialling == nil:
		c.retire()
		d, first := &dialling{done: make(chan struct{})}, c.preferred
		c.dialling = d
		c.dialers.Go(func() { c.establish(d, first) })
	}
	return nil, c.dialling, nil
}

// outdated reports whether a newer token has replaced this one. It calls the owner's code, so mu must not be held.
func (c *Channel) outdated(token yarn.Token) bool {
	return c.follow != nil && !bytes.Equal(c.follow().Identifier, token.Identifier)
}

func (c *Channel) establish(d *dialling, first int) {
	d.link, d.err = c.race(first)
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dialling = nil
	if d.err == nil {
		c.current, c.preferred, c.answered = d.link, d.link.index, true
	}
	close(d.done)
}

// abandon gives up a link whose daemon has failed or is a standby, and moves on to the next address.
func (c *Channel) abandon(l *link) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current == l {
		c.preferred = (l.index + 1) % len(c.addresses)
		c.retire()
	}
}

// retire lets the current link finish its calls and close, unless Close will close it. The caller holds mu.
func (c *Channel) retire() {
	c.retired = slices.DeleteFunc(c.retired, func(l *link) bool { return l.Err() != nil })
	if c.current != nil {
		// Draining may close the connection, which came from the user's dialer, so it must not run under mu.
		if c.lifetime.Err() == nil {
			c.dialers.Go(c.current.Drain)
		}
		c.retired, c.current = append(c.retired, c.current), nil
	}
}
