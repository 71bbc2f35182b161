package failover

import (
	"bytes"
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestOnlyTheseCallsAreNeverRepeated(t *testing.T) {
	var once []string
	known := 0
	for _, service := range []grpc.ServiceDesc{
		protocol.ApplicationClientProtocol_ServiceDesc, protocol.ApplicationMasterProtocol_ServiceDesc, protocol.ContainerManagementProtocol_ServiceDesc,
	} {
		for _, method := range service.Methods {
			if resendable[method.MethodName] {
				known++
			} else {
				once = append(once, method.MethodName)
			}
		}
	}
	assert.Len(t, resendable, known, "the table names a method that does not exist")
	assert.ElementsMatch(t, []string{
		"cancelDelegationToken", "deleteReservation", "failApplicationAttempt", "signalToContainer", "updateReservation",
		"commitLastReInitialization", "increaseContainersResource", "localize", "reInitializeContainer",
		"restartContainer", "rollbackLastReInitialization", "signalToContainer", "updateContainer",
	}, once)
}

func TestALostReplyIsFollowedByTheSameBytes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, scheduler1)
		r.Record()
		r.LoseReply("allocate")
		request := &protocol.AllocateRequest{ResponseId: new(int32(7)), TrackingUrl: new("http://first")}
		body, err := proto.Marshal(request)
		require.NoError(t, err)

		var resent bool
		_, err = protocol.NewApplicationMasterProtocolClient(r.keep(Scheduler(single, anyToken, r.options()))).Allocate(t.Context(), request, Resent(&resent))
		require.NoError(t, err)
		assert.True(t, resent)
		assert.Len(t, r.received(), 2)
		assert.Equal(t, 2, bytes.Count(r.Sent(), body))
	})
}

func TestAnUnsafeCallIsNotRepeatedAfterALostReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, rm1)
		r.LoseReply("failApplicationAttempt")
		err := invoke(t.Context(), r.client(single), "failApplicationAttempt")
		assert.ErrorContains(t, err, "may have been applied")
		assert.True(t, MaybeApplied(err))
		assert.Len(t, r.received(), 1)
	})
}

func TestAnUnsafeCallWaitsForADaemonThatItNeverReached(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		time.AfterFunc(time.Minute, func() { r.start(node) })
		require.NoError(t, invoke(t.Context(), r.nodeManager(anyToken), "restartContainer"))
		assert.Len(t, r.received(), 1)
	})
}

func TestARefusalIsFinalAndSaysIfAnEarlierCopyWasLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, rm1)
		c := r.client(single)
		r.setRefusal(func(string) error { return &yarn.RemoteError{Class: "ApplicationNotFoundException", Message: "gone"} })
		assert.Equal(t, &yarn.RemoteError{Method: read, Class: "ApplicationNotFoundException", Message: "gone"}, invoke(t.Context(), c, read))

		r.LoseRequest(read)
		err := invoke(t.Context(), c, read)
		assert.ErrorIs(t, err, yarn.ErrApplicationNotFound)
		assert.True(t, MaybeApplied(err))
		assert.Len(t, r.received(), 2)
	})
}

func TestANewTokenIsUsedAtOnceByANodeAndAtTheNextDialByTheScheduler(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, node, scheduler1)
		var generation atomic.Int32
		token := func() yarn.Token { return tokenNamed(fmt.Sprint("key", generation.Load())) }
		nm, rm := r.nodeManager(token), r.keep(Scheduler(single, token, r.options()))
		both := func() {
			require.NoError(t, invoke(t.Context(), nm, "stopContainers"))
			require.NoError(t, invoke(t.Context(), rm, "allocate"))
		}
		both()
		generation.Add(1)
		both()
		r.Cut()
		synctest.Wait()
		both()
		assert.Equal(t, []string{
			"node:45454 stopContainers key0", "rm1:8030 allocate key0",
			"node:45454 stopContainers key1", "rm1:8030 allocate key0",
			"node:45454 stopContainers key1", "rm1:8030 allocate key1",
		}, r.received())
	})
}

func TestACallInFlightSurvivesAChangeOfToken(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, node)
		r.setRefusal(func(string) error { time.Sleep(time.Second); return nil })
		var generation atomic.Int32
		c := r.nodeManager(func() yarn.Token { return tokenNamed(fmt.Sprint(generation.Load())) })
		var callers sync.WaitGroup
		for range 3 {
			callers.Go(func() { assert.NoError(t, invoke(t.Context(), c, "restartContainer")) })
			synctest.Wait()
			generation.Add(1)
		}
		callers.Wait()
		assert.Len(t, r.received(), 3)
	})
}

func TestTheTracerSeesEachTryStartAndEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, rm2)
		r.LoseReply(read)
		var events []string
		options := r.options()
		options.Trace = func(ctx context.Context, call yarn.Call) (context.Context, func(error)) {
			events = append(events, fmt.Sprint(call))
			return ctx, func(err error) { events = append(events, fmt.Sprint(err)) }
		}
		require.NoError(t, invoke(t.Context(), r.keep(Client(pair, options)), read))
		assert.Equal(t, []string{
			"{ApplicationClientProtocol getClusterMetrics rm2:8032 1}", "connection reset by peer",
			"{ApplicationClientProtocol getClusterMetrics rm2:8032 2}", "<nil>",
		}, events)
	})
}

func TestAConnectionThatGoesIdleUnderACallIsNoOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, rm1)
		options := r.options()
		options.Trace = func(ctx context.Context, call yarn.Call) (context.Context, func(error)) {
			if call.Try == 1 {
				time.Sleep(time.Minute) // between choosing the connection and using it
			}
			return ctx, func(error) {}
		}
		require.NoError(t, invoke(t.Context(), r.keep(Client(single, options)), "failApplicationAttempt"))
		assert.Len(t, r.received(), 1)
		assert.Empty(t, r.log.String())
	})
}

func TestARepeatIsReportedEvenIfItsLoginIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, scheduler1)
		r.LoseReply("finishApplicationMaster")
		tokenUntilFinished := func() yarn.Token {
			if len(r.received()) > 0 {
				return yarn.Token{Identifier: []byte("has no password")}
			}
			return anyToken()
		}
		var resent bool
		err := invoke(t.Context(), r.keep(Scheduler(single, tokenUntilFinished, r.options())), "finishApplicationMaster", Resent(&resent))
		assert.ErrorIs(t, err, yarn.ErrInvalidToken)
		assert.True(t, resent)
	})
}
