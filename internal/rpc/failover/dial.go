package failover

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/internal/rpc"
)

const (
	// headStart is how long one address may keep the next from being tried as well.
	headStart = 250 * time.Millisecond
	// slowDial is how long a dial may take before the log says so.
	slowDial = 3 * time.Second
)

// A race finds the address that answers. Only the active ResourceManager listens, and only
// the active NameNode passes the probe. So the first to succeed wins, and a silent address delays nobody.
type race struct {
	*Channel
	results chan raceResult
	next    int // index of the next address to try
	started int
	busy    []bool
	errs    []error
}

type raceResult struct {
	index int
	link  *link
	err   error
}

func (c *Channel) race(first int) (*link, error) {
	ctx, cancel := context.WithTimeoutCause(c.lifetime, c.connectTimeout, fmt.Errorf("no answer within %v", c.connectTimeout))
	defer cancel()
	n := len(c.addresses)
	r := &race{Channel: c, results: make(chan raceResult), next: first, busy: make([]bool, n), errs: make([]error, n)}
	decisive := r.run(ctx)
	cancel()
	for slices.Contains(r.busy, true) {
		if late := r.note(<-r.results); late.link != nil {
			late.link.Close()
		}
	}
	if decisive != nil {
		return decisive.link, decisive.err
	}
	if i := slices.IndexFunc(r.errs, func(err error) bool { return errors.Is(err, rpc.ErrWebPort) }); i >= 0 {
		return nil, r.errs[i]
	}
	return nil, dialErrors(slices.DeleteFunc(r.errs, func(err error) bool { return err == nil }))
}

// run returns a success or a refusal, or nil once every address has failed to answer.
func (r *race) run(ctx context.Context) *raceResult {
	tick, slow := time.NewTicker(headStart), time.After(slowDial)
	defer tick.Stop()
	r.startNext(ctx)
	for slices.Contains(r.busy, true) {
		select {
		case <-tick.C: // also tries again an address that refused, which may win an election meanwhile
			r.startNext(ctx)
			if r.probe != "" && r.started >= len(r.addresses) {
				tick.Reset(probeEvery)
			}
		case <-slow:
			r.logger.Warn("waiting for the "+r.daemon+" to answer", "address", strings.Join(r.addresses, ","), "timeout", r.connectTimeout)
		case result := <-r.results:
			r.note(result)
			if result.err == nil || classify(result.err) == final && !errors.Is(result.err, rpc.ErrWebPort) {
				return &result
			}
			if r.started < len(r.addresses) {
				r.startNext(ctx)
			}
		}
	}
	return nil
}

func (r *race) note(result raceResult) raceResult {
	r.busy[result.index], r.errs[result.index] = false, result.err
	return result
}

// startNext dials the next address that is not being dialled already, if there is one.
func (r *race) startNext(ctx context.Context) {
	if r.started > 0 && ctx.Err() != nil {
		return
	}
	for range r.addresses {
		index := r.next
		r.next = (index + 1) % len(r.addresses)
		if !r.busy[index] {
			r.busy[index] = true
			r.started++
			go func() {
				l, err := r.open(ctx, index)
				r.results <- raceResult{index, l, err}
			}()
			return
		}
	}
}

// open dials one address and logs in.
func (c *Channel) open(ctx context.Context, index int) (*link, error) {
	address := c.addresses[index]
	raw, err := c.dial(ctx, "tcp", address)
	if err != nil {
		if ctx.Err() != nil {
			err = context.Cause(ctx)
		}
		return nil, &addressError{address, &rpc.NetworkError{Err: err}}
	}
	login := c.login(ctx, address)
	conn, err := rpc.Open(ctx, raw, rpc.Config{Service: c.service, Login: login, Timeouts: c.timeouts})
	if err == nil && c.probe != "" {
		err = c.checkActive(ctx, conn)
	}
	if err == nil {
		return &link{Conn: conn, index: index, token: login.Token}, nil
	}
	if ctx.Err() == nil && c.outdated(login.Token) {
		return c.open(ctx, index)
	}
	return nil, &addressError{address, err}
}
