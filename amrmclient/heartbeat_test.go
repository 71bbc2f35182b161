package amrmclient_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/internal/test/master"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestHeartbeatsSlowToOneASecondAndNeverPassFifty(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		m.Cluster.HoldGrants()
		m.Request(spec{})
		m.RunFor(10 * time.Second)
		calls := yarntest.Record[*protocol.AllocateRequest](m.Cluster)
		for range 60 {
			m.RM.SetProgress(0.5)
			m.RunFor(time.Second)
		}
		waiting := len(calls())
		assert.InDelta(t, 60, waiting, 1)
		assert.InDelta(t, 0.5, calls()[waiting-1].GetProgress(), 0)

		for range 1000 {
			m.Request(spec{})
			time.Sleep(time.Millisecond)
		}
		assert.InDelta(t, 50, len(calls())-waiting, 1)
	})
}

func TestNewWorkDoesNotWaitForTheSlowHeartbeat(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		m.RunFor(time.Minute)
		m.Request(spec{})
		m.RunFor(50 * time.Millisecond)
		assert.Len(t, m.Allocations, 1)
	})
}

func TestAfterALostReplyTheOldCallIsResentAndThenTheNewWork(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		m.Settle()
		require.NoError(t, m.Cluster.Inject(yarntest.Fault{Method: "allocate", After: true, Delay: time.Second, Drop: true}))
		first := m.Request(spec{Count: 2})
		time.Sleep(time.Second / 2)
		second := m.Request(spec{Resource: yarn.Resource{MemoryMB: 2048}})
		m.Settle()
		assert.Zero(t, first.Pending()+second.Pending())
		assert.Len(t, m.Cluster.Held(m.App), 3)
	})
}

func TestAnUnclassifiedExceptionIsRetriedAndLogged(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		unclassified := &yarn.RemoteError{Class: "java.lang.NullPointerException", Message: "still recovering"}
		require.NoError(t, m.Cluster.Inject(yarntest.Fault{Method: "allocate", Err: unclassified, Times: 3}))
		m.Obtain(spec{})
		assert.Contains(t, m.Log(), "still recovering")

		require.NoError(t, m.Cluster.Inject(yarntest.Fault{Method: "allocate", Err: unclassified, Times: -1}))
		assert.ErrorContains(t, m.RM.Run(t.Context()), "still recovering")
	})
}

func TestASlowCallbackDoesNotHoldUpHeartbeats(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		calls := yarntest.Record[*protocol.AllocateRequest](m.Cluster)
		m.RM.Post(func(context.Context) { time.Sleep(time.Hour) })
		m.RunFor(time.Second)
		assert.GreaterOrEqual(t, len(calls()), 3600)
	})
}

func TestAPanickingCallbackEndsRunButNotTheHeartbeats(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		m.RM.Post(func(context.Context) { panic("out of cheese") })
		err := m.RM.Run(t.Context())
		assert.ErrorContains(t, err, "out of cheese")
		assert.ErrorContains(t, err, "heartbeat_test.go", "the stack is kept")
		assert.Len(t, m.Obtain(spec{}), 1)
	})
}

func TestRunReturnsItsContextsCauseAndLeavesTheAttemptAlive(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		m.Launch(spec{}, master.Linger)
		ctx, cancel := context.WithCancelCause(t.Context())
		reason := errors.New("enough")
		m.RM.Post(func(ctx context.Context) {
			assert.ErrorContains(t, m.RM.Run(ctx), "already running")
			cancel(reason)
		})
		assert.ErrorIs(t, m.RM.Run(ctx), reason)
		m.Settle()
		assert.Len(t, m.Cluster.Held(m.App), 1)
	})
}

func TestARawAllocateIsRefusedOnlyOnARegisteredClient(t *testing.T) {
	master.Test(t, setup{Unregistered: true}, func(t *testing.T, m *master.Master) {
		_, err := m.RM.Raw().Allocate(t.Context(), &protocol.AllocateRequest{})
		assert.ErrorContains(t, err, "ApplicationMasterNotRegisteredException")
		_, err = m.RM.Request(spec{})
		assert.ErrorIs(t, err, amrmclient.ErrNotRegistered)
		assert.ErrorIs(t, m.RM.Run(t.Context()), amrmclient.ErrNotRegistered)

		require.NoError(t, m.Register())
		_, err = m.RM.Raw().Allocate(t.Context(), &protocol.AllocateRequest{})
		assert.ErrorContains(t, err, "would swallow")
	})
}

func TestAPlainYarnExceptionIsRetriedWhereNoAskCanBeAtFault(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		failOnce := func(method string) {
			plain := &yarn.RemoteError{Class: "org.apache.hadoop.yarn.exceptions.YarnException", Message: "hiccup in " + method}
			require.NoError(t, m.Cluster.Inject(yarntest.Fault{Method: method, Err: plain}))
		}
		failOnce("allocate")
		m.Settle()
		failOnce("registerApplicationMaster")
		m.Cluster.Restart(yarntest.Outage{})
		m.Settle()
		m.Obtain(spec{})
		failOnce("finishApplicationMaster")
		require.NoError(t, m.RM.Unregister(t.Context(), amrmclient.Result{Status: yarn.FinalSucceeded}))
		require.NoError(t, m.RM.Run(t.Context()))
		assert.Equal(t, 3, strings.Count(m.Log(), "hiccup in"))
	})
}
