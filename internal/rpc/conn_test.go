package rpc

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/yarnkit/yarnkit/internal/test/faultnet"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// sleepFor answers after the time that the queue's name spells.
func sleepFor(ctx context.Context, name string) (string, error) {
	delay, err := time.ParseDuration(name)
	select {
	case <-time.After(delay):
	case <-ctx.Done():
	}
	return name, err
}

func openSleepy(t *testing.T, timeouts Timeouts) *Conn {
	return open(t, pipeTo(newServer(t, ServerOptions{Simple: true}, sleepFor)), simple, timeouts)
}

func TestRepliesOutOfOrderFindTheirCallers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := openSleepy(t, Timeouts{})
		start := time.Now()
		var callers sync.WaitGroup
		for i := 200; i > 0; i-- {
			callers.Go(func() {
				name := fmt.Sprint(i, "s")
				got, err := ask(t.Context(), c, name)
				assert.NoError(t, err)
				assert.Equal(t, name, got)
			})
		}
		callers.Wait()
		assert.Equal(t, 200*time.Second, time.Since(start), "the calls overlap")
	})
}

func TestACancelledCallLeavesTheConnectionUsable(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := openSleepy(t, Timeouts{})
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := ask(ctx, c, "2s")
		require.ErrorIs(t, err, context.DeadlineExceeded)

		got, err := ask(t.Context(), c, "3s")
		require.NoError(t, err)
		assert.Equal(t, "3s", got, "the late reply went to nobody")
	})
}

func TestAnUnansweredCallEndsTheConnectionEvenAfterItsCallerLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := openSleepy(t, Timeouts{Call: time.Minute})
		time.Sleep(7 * time.Second)
		start := time.Now()
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		defer cancel()
		_, err := ask(ctx, c, "1h")
		require.ErrorIs(t, err, context.DeadlineExceeded)

		_, err = ask(t.Context(), c, "1h")
		assert.ErrorAs(t, err, new(*NetworkError))
		assert.ErrorContains(t, err, "no reply within 1m0s")
		assert.Equal(t, time.Minute, time.Since(start))

		sent, err := c.Call(t.Context(), "getQueueInfo", nil, new(protocol.GetQueueInfoResponse))
		assert.Error(t, err)
		assert.False(t, sent)
	})
}

func TestPingsGoOutOnlyWhileACallWaits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t, ServerOptions{Simple: true}, sleepFor)
		network := faultnet.New(func(context.Context, string, string) (net.Conn, error) { return pipeTo(server), nil })
		network.Record()
		conn, err := network.Dial(t.Context(), "tcp", "rm:8032")
		require.NoError(t, err)
		c := open(t, conn, simple, Timeouts{Ping: time.Minute})

		_, err = ask(t.Context(), c, "3m30s")
		require.NoError(t, err)
		time.Sleep(time.Hour)
		assert.Equal(t, 3, bytes.Count(network.Sent(), appendFrame(nil, requestHeader(idPing))))
	})
}

func TestIdleTimeCountsFromTheLastReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := openSleepy(t, Timeouts{Idle: 10 * time.Second})
		_, err := ask(t.Context(), c, "25s")
		require.NoError(t, err)
		time.Sleep(9 * time.Second)
		require.NoError(t, c.Err())
		time.Sleep(2 * time.Second)
		assert.ErrorIs(t, c.Err(), ErrClosed)
	})
}

func TestDrainLetsCallsInFlightFinish(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := openSleepy(t, Timeouts{})
		time.AfterFunc(time.Second, c.Drain)
		_, err := ask(t.Context(), c, "5s")
		require.NoError(t, err)
		synctest.Wait()
		assert.ErrorIs(t, c.Err(), ErrClosed)
	})
}

func TestAHandlersErrorFailsOneCallAsAJavaException(t *testing.T) {
	thrown := &yarn.RemoteError{Class: "a.b.ApplicationNotFoundException", Message: "two\nlines", Stack: "\tat a.b.C.d(C.java:1)"}
	c := open(t, pipeTo(newServer(t, ServerOptions{Simple: true}, func(_ context.Context, name string) (string, error) {
		return name, map[string]error{"remote": fmt.Errorf("wrapped: %w", thrown), "plain": errors.New("disk full")}[name]
	})), simple, Timeouts{})

	_, err := ask(t.Context(), c, "remote")
	assert.Equal(t, &yarn.RemoteError{Method: "getQueueInfo", Class: thrown.Class, Message: thrown.Message, Stack: thrown.Stack}, err)
	_, err = ask(t.Context(), c, "plain")
	assert.Equal(t, &yarn.RemoteError{Method: "getQueueInfo", Class: "java.io.IOException", Message: "disk full"}, err)
	_, err = protocol.NewApplicationClientProtocolClient(c).GetClusterMetrics(t.Context(), &protocol.GetClusterMetricsRequest{})
	assert.ErrorIs(t, err, yarn.ErrNotSupported)
	_, err = c.Call(t.Context(), "GetQueueInfo", nil, new(protocol.GetQueueInfoResponse))
	assert.ErrorContains(t, err, "RpcNoSuchMethodException")
	_, err = ask(t.Context(), c, "fine")
	assert.NoError(t, err)
}

func TestAnInterceptorCanDropTheConnectionAfterTheHandlerRan(t *testing.T) {
	handled := make(chan string, 1)
	drop := func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
		_, err := handler(ctx, request)
		assert.NoError(t, err)
		handled <- info.FullMethod
		return nil, ErrDropConnection
	}
	c := open(t, pipeTo(newServer(t, ServerOptions{Simple: true, Intercept: drop}, echo)), simple, Timeouts{})
	sent, err := c.Call(t.Context(), "getQueueInfo", nil, new(protocol.GetQueueInfoResponse))
	assert.True(t, sent)
	assert.ErrorAs(t, err, new(*NetworkError))
	assert.Equal(t, protocol.ApplicationClientProtocol_GetQueueInfo_FullMethodName, <-handled)
}

func TestAnOversizedRequestIsRefusedBeforeItIsSent(t *testing.T) {
	c := open(t, pipeTo(newServer(t, ServerOptions{Simple: true}, echo)), simple, Timeouts{})
	_, err := ask(t.Context(), c, strings.Repeat("x", MaxRequest))
	assert.ErrorIs(t, err, ErrFrameTooLarge)
	assert.NoError(t, c.Err())
}

// BenchmarkCall counts the allocations of both ends, over loopback.
func BenchmarkCall(b *testing.B) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(b, err)
	server := newServer(b, ServerOptions{Simple: true}, echo)
	go func() { assert.NoError(b, server.Serve(listener)) }()
	conn, err := net.Dial("tcp", listener.Addr().String())
	require.NoError(b, err)
	c := open(b, conn, simple, Timeouts{Call: time.Minute})
	b.ReportAllocs()
	b.SetParallelism(8)
	b.RunParallel(func(pb *testing.PB) {
		for pb.Next() {
			if _, err := ask(b.Context(), c, "default"); err != nil {
				b.Error(err)
			}
		}
	})
}
