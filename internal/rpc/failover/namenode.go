package failover

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	// longSilence is how long a call may wait before the other NameNodes are asked whether they have taken over.
	longSilence = 2 * time.Second
	// probeEvery spaces the questions to a standby, each of which costs it a login.
	probeEvery = time.Second
)

// NameNodes describes one HDFS.
type NameNodes struct {
	// Addresses are those of a NameNode or Router, or of several that stand in for each other.
	Addresses []string
	// Origin says where the addresses came from, for messages.
	Origin string
	// Budget is how long a call waits for an active NameNode that is out of safe mode.
	Budget time.Duration
	// Token returns the caller's delegation token, or the zero token. It is called at each dial.
	Token func(context.Context) yarn.Token
}

// NameNode returns a channel to the active NameNode of an HDFS. The options must be complete.
func NameNode(conf *yarnconf.Config, nodes NameNodes, options caller.Options) (*Channel, error) {
	t, err := newTarget(conf, "", "ipc.client.rpc-timeout.ms", 2*time.Minute)
	if err != nil {
		return nil, err
	}
	t.daemon, t.service, t.usualPorts = "NameNode", nameNodeProtocol, "hdfs:// URLs use port 8020"
	t.addresses, t.origin, t.budget = nodes.Addresses, nodes.Origin, nodes.Budget
	if len(t.addresses) > 1 {
		t.patient, t.probe = true, "getServerDefaults"
	}
	user, err := newUserLogin(conf, options.Credentials, t.protection)
	if err != nil {
		return nil, err
	}
	// Routers and other clusters' NameNodes have principals of their own, so by default Java accepts any at all.
	user.daemon, user.principalKey, user.anyService = t.daemon, "dfs.namenode.kerberos.principal", true
	user.token = func(ctx context.Context, _ string) yarn.Token { return nodes.Token(ctx) }
	t.login, t.advise = user.at, user.advise
	return newChannel(t, options), nil
}

// checkActive closes conn unless its daemon answers the probe. A standby or an observer
// lets a client log in, and refuses only its calls.
func (c *Channel) checkActive(ctx context.Context, conn *rpc.Conn) error {
	_, err := conn.CallAs(ctx, c.ids.Next(), c.probe, nil, ignoredReply{})
	switch {
	case err == nil || classify(err) == final && conn.Err() == nil && isRemote(err):
		return nil
	case ctx.Err() != nil:
		err = &rpc.NetworkError{Err: context.Cause(ctx)}
	}
	conn.Close()
	return err
}

type ignoredReply struct{}

func (ignoredReply) UnmarshalBinary([]byte) error { return nil }

// A doubt keeps looking for a successor to a daemon that has yet to answer a call.
//
// A frozen NameNode keeps its connections open, so without this a call would wait for its whole
// timeout. A shorter timeout would instead cut off the calls of a NameNode that is merely busy.
type doubt struct {
	mu    sync.Mutex
	timer *time.Timer // nil once stopped
}

func (c *Channel) doubtSilence(l *link) *doubt {
	d := new(doubt)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.timer = time.AfterFunc(longSilence, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		if d.timer != nil {
			c.startLooking(l)
			d.timer.Reset(longSilence)
		}
	})
	return d
}

func (d *doubt) Stop() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.timer.Stop()
	d.timer = nil
}

func (c *Channel) startLooking(l *link) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !l.doubted && c.lifetime.Err() == nil {
		l.doubted = true
		c.dialers.Go(func() { c.lookForSuccessor(l) })
	}
}

// lookForSuccessor gives l up if another address wins a race in which l's own starts first.
func (c *Channel) lookForSuccessor(l *link) {
	winner, err := c.race(l.index)
	if err == nil {
		defer winner.Close()
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	l.doubted = false
	if err != nil || winner.index == l.index {
		return
	}
	l.Abort(errors.New("no reply, and " + c.addresses[winner.index] + " has taken over"))
	if c.current == l {
		c.retire()
		c.preferred = winner.index
	}
}
