package amrmclient_test

import (
	"context"
	"log/slog"
	"net"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/internal/test/master"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// callingHandler is a log handler that calls a function from both of its main methods.
type callingHandler func()

func (h callingHandler) Enabled(context.Context, slog.Level) bool  { h(); return true }
func (h callingHandler) Handle(context.Context, slog.Record) error { h(); return nil }
func (h callingHandler) WithAttrs([]slog.Attr) slog.Handler        { return h }
func (h callingHandler) WithGroup(string) slog.Handler             { return h }

type callingConn struct {
	net.Conn
	call func()
}

func (c callingConn) Close() error { c.call(); return c.Conn.Close() }

// hooks are the ways in which a user's code runs outside the callbacks.
var hooks = map[string]func(*amrmclient.Options, func()){
	"log handler": func(o *amrmclient.Options, call func()) { o.Logger = slog.New(callingHandler(call)) },
	"tracer": func(o *amrmclient.Options, call func()) {
		o.Trace = func(ctx context.Context, _ yarn.Call) (context.Context, func(error)) {
			call()
			return ctx, func(error) { call() }
		}
	},
	"dialer": func(o *amrmclient.Options, call func()) {
		dial := o.Dial
		o.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
			call()
			conn, err := dial(ctx, network, address)
			return callingConn{conn, call}, err
		}
	},
}

// withHook has a hook call action, from the time that the ApplicationMaster has registered.
func withHook(t *testing.T, hook string, action func(*master.Master), body func(*testing.T, *master.Master)) {
	var current atomic.Pointer[master.Master]
	var calls atomic.Int32
	install := func(o *amrmclient.Options) {
		hooks[hook](o, func() {
			if m := current.Load(); m != nil {
				calls.Add(1)
				action(m)
			}
		})
	}
	t.Run(hook, func(t *testing.T) {
		master.Test(t, setup{Options: install}, func(t *testing.T, m *master.Master) {
			current.Store(m)
			body(t, m)
			current.Store(nil)
			time.Sleep(time.Minute) // for the last action to return
		})
		assert.Positive(t, calls.Load())
	})
}

func TestAHookMayCallTheClient(t *testing.T) {
	for hook := range hooks {
		withHook(t, hook, func(m *master.Master) { m.RM.SetProgress(0.5); m.RM.Release(); m.RM.Cluster() }, func(t *testing.T, m *master.Master) {
			m.Request(spec{Partition: "nowhere"})
			m.Request(spec{Hosts: []string{"absent"}, StrictLocality: true})
			require.NoError(t, m.NM.StartAsync(m.Obtain(spec{})[0], yarn.Launch{Args: []string{"true"}, ServiceData: map[string][]byte{"absent": nil}}))
			m.Launch(spec{}, master.Linger)
			m.Cluster.Restart(yarntest.Outage{Down: time.Second})
			m.Settle()
			m.Obtain(spec{})
			assert.Len(t, m.Rejections, 1)
			assert.Len(t, m.Errors, 1)
		})
	}
}

func TestAHookMayCloseTheClient(t *testing.T) {
	for hook := range hooks {
		withHook(t, hook, func(m *master.Master) { m.NM.Close(); m.RM.Close() }, func(t *testing.T, m *master.Master) {
			m.Cluster.Restart(yarntest.Outage{})
			assert.ErrorIs(t, m.RM.Run(t.Context()), amrmclient.ErrClosed)
		})
	}
}

func TestALogHandlerMayUnregister(t *testing.T) {
	unregister := func(m *master.Master) {
		assert.NoError(t, m.RM.Unregister(context.Background(), amrmclient.Result{Status: yarn.FinalFailed}))
	}
	withHook(t, "log handler", unregister, func(t *testing.T, m *master.Master) {
		m.Cluster.Restart(yarntest.Outage{})
		assert.NoError(t, m.RM.Run(t.Context()))
	})
}
