package failover

import (
	"context"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func webServer(conn net.Conn) {
	go func() { _, _ = io.Copy(io.Discard, conn) }()
	go func() { _, _ = io.WriteString(conn, "HTTP/1.1 400 Bad Request\r\n\r\n") }()
}

// frozen accepts a connection and never answers, as a stopped process does.
func frozen(conn net.Conn) { go func() { _, _ = io.Copy(io.Discard, conn) }() }

func TestARefusedFirstContactFailsAtOnceAndNamesTheSetting(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		err := invoke(t.Context(), newRig(t).client(single), read)
		assert.EqualError(t, err, "cannot reach the ResourceManager at rm1:8032: connection refused; check that it is running, and check yarn.resourcemanager.hostname")
		assert.ErrorIs(t, err, yarn.ErrUnreachable)
		assert.False(t, MaybeApplied(err))
		assert.Zero(t, time.Since(start))
	})
}

func TestASilentFirstContactIsLoggedAndTimesOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.listen(rm1, frozen)
		assert.ErrorContains(t, invoke(t.Context(), r.client(single), read), "no answer within 20s")
		assert.Contains(t, r.log.String(), "waiting for the ResourceManager to answer")
	})
}

func TestAWebPortIsFinalEvenWhereRefusalsAreRetried(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		r.listen(rm1, webServer)
		r.listen(scheduler1, webServer)
		start := time.Now()
		for _, c := range []*Channel{r.client(single), r.client(pair), r.keep(Scheduler(single, anyToken, r.options()))} {
			err := invoke(t.Context(), c, read)
			assert.ErrorIs(t, err, rpc.ErrWebPort)
			assert.ErrorContains(t, err, "check yarn.resourcemanager.hostname")
		}
		assert.Zero(t, time.Since(start))
	})
}

func TestAResourceManagerThatHasAnsweredIsWaitedForVisibly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, rm1)
		c := r.client(single)
		require.NoError(t, invoke(t.Context(), c, read))

		r.Refuse(rm1)
		time.AfterFunc(25*time.Second, func() { r.Heal(rm1) })
		start := time.Now()
		require.NoError(t, invoke(t.Context(), c, read))
		assert.InDelta(t, 25.5, time.Since(start).Seconds(), 0.5)
		assert.Equal(t, 3, strings.Count(r.log.String(), `WARN msg="the ResourceManager is not available; retrying" method=getClusterMetrics address=rm1:8032`))
		assert.Contains(t, r.log.String(), `INFO msg="the ResourceManager answered"`)
	})
}

func TestEachDaemonHasOneBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t)
		for budget, c := range map[time.Duration]*Channel{
			time.Minute:      r.client(pair.With("yarn.resourcemanager.connect.max-wait.ms", "60000")),
			15 * time.Minute: r.keep(Scheduler(single, anyToken, r.options())),
			3 * time.Minute:  r.nodeManager(anyToken),
			0:                r.client(pair.With("yarn.resourcemanager.connect.max-wait.ms", "0")),
		} {
			start := time.Now()
			assert.ErrorIs(t, invoke(t.Context(), c, read), yarn.ErrUnreachable)
			assert.InDelta(t, budget, time.Since(start), float64(time.Second))
		}
	})
}

func TestACancelledRetrySaysWhatItWasWaitingFor(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		err := invoke(ctx, newRig(t).client(pair.With("yarn.resourcemanager.connect.max-wait.ms", "-1")), read)
		assert.ErrorIs(t, err, context.DeadlineExceeded)
		assert.ErrorContains(t, err, "rm1:8032: connection refused; rm2:8032: connection refused")
	})
}

func TestCloseEndsCallsWhereverTheyWait(t *testing.T) {
	for name, obstruct := range map[string]func(*rig){
		"dialling":    func(r *rig) { r.BlackHole(node) },
		"logging in":  func(r *rig) { r.listen(node, frozen) },
		"backing off": func(r *rig) { r.Refuse(node) },
		"in flight":   func(r *rig) { r.setRefusal(func(string) error { r.BlackHole(node); return nil }) },
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, node)
			obstruct(r)
			c := r.nodeManager(anyToken)
			start := time.Now()
			time.AfterFunc(5*time.Second, func() { c.Close() })
			assert.ErrorIs(t, invoke(t.Context(), c, "stopContainers"), ErrClosed, name)
			assert.ErrorIs(t, invoke(t.Context(), c, "stopContainers"), ErrClosed, name)
			assert.Equal(t, 5*time.Second, time.Since(start), name)
		})
	}
}

func TestKerberosIsGivenUpOnlyIfTheConfigurationAllows(t *testing.T) {
	r := newRig(t, rm1)
	secured := single.With("hadoop.security.authentication", "kerberos")
	err := invoke(t.Context(), r.client(secured), read)
	assert.ErrorIs(t, err, yarn.ErrAccessDenied)
	assert.ErrorContains(t, err, fallbackKey)
	assert.Empty(t, r.received())
	assert.NoError(t, invoke(t.Context(), r.client(secured.With(fallbackKey, "true")), read))
}

func TestTheDelegationTokenForThisClusterIsChosen(t *testing.T) {
	r := newRig(t, rm1)
	options := r.options()
	for _, service := range []string{"elsewhere:8032", "rm0:8032,rm1:8032", "third:8032"} {
		token := tokenNamed(service)
		token.Kind, token.Service = yarn.TokenRMDelegation, service
		options.Credentials.AddToken(token)
	}
	require.NoError(t, invoke(t.Context(), r.keep(Client(single.With("hadoop.security.authentication", "kerberos"), options)), read))
	assert.Equal(t, []string{"rm1:8032 getClusterMetrics rm0:8032,rm1:8032"}, r.received())
}

func TestBadSettingsAreRefusedBeforeAnyDial(t *testing.T) {
	for _, key := range []string{"hadoop.rpc.protection", "hadoop.security.authentication", "ipc.client.rpc-timeout.ms"} {
		_, err := Client(single.With(key, "plenty"), newRig(t).options())
		assert.ErrorContains(t, err, key)
	}
	_, err := Client(yarnconf.New(nil), newRig(t).options())
	assert.ErrorIs(t, err, yarnconf.ErrNotFound)
}
