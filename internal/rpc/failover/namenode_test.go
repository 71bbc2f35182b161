package failover

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/protobuf/encoding/protodelim"

	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/internal/rpc/pb"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

const nn1, nn2 = "nn1:8020", "nn2:8020"

var errStandby = &yarn.RemoteError{Class: "org.apache.hadoop.ipc.StandbyException", Message: "not supported in state standby"}

// nameNodes starts two NameNodes whose calls end as answer says, and returns a channel to them.
func (r *rig) nameNodes(answer func(ctx context.Context, address, method string) error) *Channel {
	for _, address := range []string{nn1, nn2} {
		service := grpc.ServiceDesc{ServiceName: nameNodeProtocol}
		for _, method := range []string{"getServerDefaults", "rename2"} {
			service.Methods = append(service.Methods, grpc.MethodDesc{
				MethodName: method,
				Handler: func(_ any, ctx context.Context, _ func(any) error, _ grpc.UnaryServerInterceptor) (any, error) {
					return new(protocol.GetClusterMetricsResponse), answer(ctx, address, method)
				},
			})
		}
		server := rpc.NewServer(rpc.ServerOptions{Simple: true})
		server.RegisterService(&service, nil)
		r.t.Cleanup(server.Close)
		r.listen(address, server.ServeConn)
	}
	return r.keep(NameNode(single, NameNodes{Addresses: []string{nn1, nn2}, Budget: time.Minute}, r.options().WithoutLogin()))
}

func activeOnly(active, address string) error {
	if address != active {
		return errStandby
	}
	return nil
}

func TestAStandbyNameNodeIsPassedOverWithoutAWaitOrAWarning(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, start := newRig(t), time.Now()
		c := r.nameNodes(func(_ context.Context, address, _ string) error { return activeOnly(nn2, address) })
		require.NoError(t, invoke(t.Context(), c, "rename2"))
		assert.Zero(t, time.Since(start))
		assert.Empty(t, r.log.String())
	})
}

func TestAFrozenNameNodeIsLeftAsSoonAsAnotherTakesOver(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r, takeover := newRig(t), time.Now().Add(45*time.Second)
		c := r.nameNodes(func(_ context.Context, address, _ string) error {
			if time.Now().Before(takeover) {
				return activeOnly(nn1, address)
			}
			return activeOnly(nn2, address)
		})
		require.NoError(t, invoke(t.Context(), c, "rename2"))
		r.BlackHole(nn1)
		require.NoError(t, invoke(t.Context(), c, "rename2"))
		assert.WithinRange(t, time.Now(), takeover, takeover.Add(longSilence+probeEvery))
	})
}

func TestASlowCallStaysWithADaemonThatStillAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var renames atomic.Int32
		// As Routers do, both pass the probe.
		c := newRig(t).nameNodes(func(_ context.Context, _, method string) error {
			if method == "rename2" {
				renames.Add(1)
				time.Sleep(time.Minute)
			}
			return nil
		})
		require.NoError(t, invoke(t.Context(), c, "rename2"))
		assert.EqualValues(t, 1, renames.Load())
	})
}

func TestSafeModeIsWaitedForWithinTheBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		leaves := time.Now().Add(90 * time.Second)
		c := newRig(t).nameNodes(func(_ context.Context, _, method string) error {
			if method == "rename2" && time.Now().Before(leaves) {
				return &yarn.RemoteError{Class: "org.apache.hadoop.hdfs.server.namenode.SafeModeException", Message: "Name node is in safe mode."}
			}
			return nil
		})
		err := invoke(t.Context(), c, "rename2")
		assert.ErrorIs(t, err, yarn.ErrUnreachable)
		assert.ErrorContains(t, err, "safe mode")
		assert.NoError(t, invoke(t.Context(), c, "rename2"))
	})
}

func TestARouterIsWaitedForUntilItHearsFromItsNameNodes(t *testing.T) {
	for _, test := range []struct {
		class, message      string
		waits, maybeApplied bool
	}{
		{"java.net.ConnectException", "No namenode available to invoke rename2 [/a, /b] in [] from router:8888", true, true},
		{"java.io.IOException", "Cannot locate a registered namenode for BP-1-10.0.0.1-1700000000000 from router:8888", true, false},
		{"java.io.IOException", "Cannot locate a registered namenode for mistyped from router:8888", false, false},
		{"java.io.FileNotFoundException", "File does not exist: /No namenode available to invoke it", false, false},
	} {
		synctest.Test(t, func(t *testing.T) {
			hears := time.Now().Add(90 * time.Second)
			c := newRig(t).nameNodes(func(_ context.Context, _, method string) error {
				if method == "rename2" && time.Now().Before(hears) {
					return &yarn.RemoteError{Class: test.class, Message: test.message}
				}
				return nil
			})
			err := invoke(t.Context(), c, "rename2")
			assert.ErrorContains(t, err, test.message)
			assert.Equal(t, test.maybeApplied, MaybeApplied(err), test.message)
			assert.Equal(t, test.waits, GaveUp(err), test.message)
			assert.Equal(t, test.waits, invoke(t.Context(), c, "rename2") == nil, test.message)
		})
	}
}

func TestARepeatOnANewConnectionHasTheFirstCopysID(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		c := r.nameNodes(func(context.Context, string, string) error { return nil })
		r.Record()
		r.LoseReply("rename2")
		require.NoError(t, invoke(t.Context(), c, "rename2"))
		require.NoError(t, invoke(t.Context(), c, "rename2"))

		ids := callIDs(t, r.Sent(), "rename2")
		require.Len(t, ids, 3)
		assert.Equal(t, ids[0], ids[1])
		assert.NotEqual(t, ids[1], ids[2])
	})
}

// callIDs returns the client id and the call id of each call of method in what was sent.
func callIDs(t *testing.T, sent []byte, method string) (ids []string) {
	for len(sent) > 0 {
		if bytes.HasPrefix(sent, []byte("hrpc")) {
			sent = sent[7:]
		}
		frame := sent[4:][:binary.BigEndian.Uint32(sent)]
		sent = sent[4+len(frame):]
		var header pb.RPCRequestHeader
		require.NoError(t, protodelim.UnmarshalFrom(bytes.NewReader(frame), &header))
		if bytes.Contains(frame, []byte(method)) {
			ids = append(ids, fmt.Sprintf("%x %d", header.GetClientId(), header.GetCallId()))
		}
	}
	return ids
}
