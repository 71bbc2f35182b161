//go:build unix

package yarntest_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestASignalLeavesTheEndToTheProcess(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{})
	rm := newClient(t, cluster)
	for signal, want := range map[yarn.Signal]string{yarn.SignalTerminate: "exitCode: 7", yarn.SignalKill: "exitCode: 137"} {
		ready := filepath.Join(t.TempDir(), "ready")
		// It takes longer than a node waits when it kills a container.
		app, err := appsubmit.Submit(t.Context(), rm, appsubmit.Spec{MaxAttempts: 1, Master: appsubmit.Master{
			Args: []string{"sh", "-c", `trap 'sleep 0.5; exit 7' TERM; touch "$0"; sleep 600 & wait`, ready},
		}})
		require.NoError(t, err)
		require.Eventually(t, func() bool { _, err := os.Stat(ready); return err == nil }, time.Minute, 5*time.Millisecond)
		attempt, err := rm.Attempt(t.Context(), yarn.AttemptID{App: app.ID(), Seq: 1})
		require.NoError(t, err)

		require.NoError(t, rm.Signal(t.Context(), attempt.Master, signal))
		report, _ := app.Wait(t.Context())
		require.Contains(t, report.Diagnostics, want)
		require.ErrorContains(t, rm.Signal(t.Context(), attempt.Master, signal), "absent container")
	}
}
