package failover

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarn"
)

func TestABadFirstAddressCostsAtMostItsHeadStart(t *testing.T) {
	for name, obstruct := range map[string]func(*rig){
		"dead":     func(*rig) {},
		"silent":   func(r *rig) { r.BlackHole(rm1) },
		"frozen":   func(r *rig) { r.listen(rm1, frozen) },
		"web port": func(r *rig) { r.listen(rm1, webServer) },
	} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t, rm2)
			obstruct(r)
			c := r.client(pair)
			start := time.Now()
			require.NoError(t, invoke(t.Context(), c, read), name)
			assert.LessOrEqual(t, time.Since(start), headStart, name)
			assert.Empty(t, r.log.String(), name)

			time.Sleep(time.Minute) // the connection closes when idle
			start = time.Now()
			require.NoError(t, invoke(t.Context(), c, read), name)
			assert.Zero(t, time.Since(start), "%s: the address that worked comes first", name)
		})
	}
}

func TestTheWinnerOfAnElectionIsFoundPromptly(t *testing.T) {
	for name, obstruct := range map[string]func(*rig){"dead": func(*rig) {}, "silent": func(r *rig) { r.BlackHole(rm1) }} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t)
			obstruct(r)
			time.AfterFunc(7*time.Second, func() { r.start(rm2) })
			start := time.Now()
			require.NoError(t, invoke(t.Context(), r.client(pair), read))
			assert.LessOrEqual(t, time.Since(start), 7*time.Second+maxBackoff, name)
			assert.Contains(t, r.log.String(), "level=WARN", name)
		})
	}
}

func TestASilentResourceManagerHitsTheDeadlineAndFailoverFollows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, rm1)
		c := r.client(pair.With("ipc.client.rpc-timeout.ms", "0")) // Hadoop's "no limit"
		require.NoError(t, invoke(t.Context(), c, read))

		r.BlackHole(rm1)
		r.start(rm2)
		start := time.Now()
		require.NoError(t, invoke(t.Context(), c, read))
		assert.Equal(t, 2*time.Minute+firstBackoff, time.Since(start))
		assert.Equal(t, []string{"rm1:8032 getClusterMetrics", "rm2:8032 getClusterMetrics"}, r.received())
	})
}

func TestACallThatAStandbyRefusedMovesOnEvenIfItIsNotSafeToRepeat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, rm1, rm2)
		r.setRefusal(func(address string) error {
			return map[string]error{rm1: &yarn.RemoteError{Class: "org.apache.hadoop.ipc.StandbyException"}}[address]
		})
		require.NoError(t, invoke(t.Context(), r.client(pair), "failApplicationAttempt"))
		assert.Equal(t, []string{"rm1:8032 failApplicationAttempt", "rm2:8032 failApplicationAttempt"}, r.received())
	})
}

func TestANodeThatIsNotYetReadyIsAskedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		r := newRig(t, node)
		r.setRefusal(func(string) error { return &yarn.RemoteError{Class: "NMNotYetReadyException"} })
		time.AfterFunc(5*time.Second, func() { r.setRefusal(nil) })
		var resent bool
		require.NoError(t, invoke(t.Context(), r.nodeManager(anyToken), "startContainers", Resent(&resent)))
		assert.Greater(t, len(r.received()), 1)
		assert.False(t, resent, "a refused copy was not applied")
	})
}
