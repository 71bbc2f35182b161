package appmaster_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/yarntest"
)

// A meddler is each kind of user's code that a pool calls. Each of its methods calls the pool
// back, which would deadlock if the pool held its lock.
type meddler struct{}

var (
	meddledPool atomic.Pointer[appmaster.Pool[meddler, meddler]]
	meddlings   tally[string]
)

func meddle(method string) {
	if pool := meddledPool.Load(); pool != nil {
		pool.Cancel(0)
		meddlings.add(method, 1)
	}
}

func (meddler) Enabled(context.Context, slog.Level) bool  { meddle("Enabled"); return true }
func (meddler) Handle(context.Context, slog.Record) error { meddle("Handle"); return nil }
func (m meddler) WithAttrs([]slog.Attr) slog.Handler      { meddle("WithAttrs"); return m }
func (m meddler) WithGroup(string) slog.Handler           { return m }
func (meddler) Error() string                             { meddle("Error"); return "meddled" }
func (meddler) MarshalJSON() ([]byte, error)              { meddle("MarshalJSON"); return json.Marshal(1) }
func (*meddler) UnmarshalJSON([]byte) error               { meddle("UnmarshalJSON"); return nil }

func TestUsersCodeMayCallThePoolBack(t *testing.T) {
	defer meddledPool.Store(nil)
	var tries atomic.Int32
	inBubble(t, nil, serving(func(_ context.Context, _ call, n int) (int, error) {
		if tries.Add(1) == 1 {
			return 0, errors.New("something to log")
		}
		return n, nil
	}), func(t *testing.T, w *world) {
		w.options.Logger = slog.New(meddler{})
		err := w.run(func(ctx context.Context, m *appmaster.Master) error {
			pool, err := appmaster.NewPool[meddler, meddler](ctx, m, appmaster.PoolOptions{})
			require.NoError(t, err)
			meddledPool.Store(pool)
			require.NoError(t, pool.Feed(func(ctx context.Context, add func(meddler) (appmaster.TaskID, error)) error {
				_, err := add(meddler{})
				assert.NoError(t, errors.Join(err, sleep(ctx, time.Minute)))
				return meddler{}
			}))
			return pool.Run(ctx, func(appmaster.Result[meddler, meddler]) error { meddle("handler"); return nil })
		})
		require.ErrorIs(t, err, meddler{})
	})
	for _, method := range []string{"Enabled", "Handle", "Error", "MarshalJSON", "UnmarshalJSON", "handler"} {
		assert.Positive(t, meddlings.get(method), method)
	}
}

func TestWithoutALoggerEachContainerKeepsALog(t *testing.T) {
	masterLogs, workerLogs := t.TempDir(), t.TempDir()
	failing := serving(func(context.Context, call, int) (int, error) { return 0, errors.New("no luck") })
	inBubble(t, []yarntest.Node{{}}, func(ctx context.Context, w *world, p *yarntest.Process) int {
		p.Env["LOG_DIRS"] = workerLogs + ",/another/disk"
		return failing(ctx, w, p)
	}, func(t *testing.T, w *world) {
		w.options.Container.LogDir = masterLogs
		require.NoError(t, w.run(numbers(1, appmaster.PoolOptions{}, results{})))
	})
	for dir, want := range map[string]string{
		masterLogs: `(?s)msg=registered.*task 1 \(0\) failed on .*failed 4 times.*no luck.*has succeeded`,
		workerLogs: `(?s)working for the ApplicationMaster(.*a task failed" task=1 error="no luck"){4}`,
	} {
		log, err := os.ReadFile(filepath.Join(dir, "yarnkit.log"))
		require.NoError(t, err)
		assert.Regexp(t, want, string(log))
	}
}
