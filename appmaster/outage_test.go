package appmaster_test

import (
	"context"
	"encoding/json"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appmaster"
	files "github.com/yarnkit/yarnkit/internal/files/outage"
	"github.com/yarnkit/yarnkit/internal/format/waiting"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// watchWaiting returns a function that asks the latest attempt what it waits for, as "cause: sentence".
func (w *world) watchWaiting() func() string {
	registrations := yarntest.Record[*protocol.RegisterApplicationMasterRequest](w.Cluster)
	return func() (text string) {
		all := registrations()
		status, body := w.fetch(http.MethodGet, all[len(all)-1].GetTrackingUrl()+waiting.Path)
		require.Equal(w.t, http.StatusOK, status, body)
		var report waiting.Report
		require.NoError(w.t, json.Unmarshal([]byte(body), &report))
		for _, reason := range report.Waiting {
			text += string(reason.Cause) + ": " + reason.Sentence
		}
		return text
	}
}

func (w *world) requireOutcome(want yarn.FinalStatus) {
	w.t.Helper()
	status, diagnostics := w.Outcome(w.app)
	require.Equal(w.t, want, status, diagnostics)
}

var outages = map[string]func(*yarntest.FileSystem, time.Duration){
	"stopped": (*yarntest.FileSystem).Stop,
	"frozen":  (*yarntest.FileSystem).Freeze,
}

func TestANewAttemptWaitsForItsJournalAndKeepsItsWorkers(t *testing.T) {
	for name, outage := range outages {
		t.Run(name, func(t *testing.T) {
			inBubble(t, nil, squares(10*time.Second), func(t *testing.T, w *world) {
				options, first, second, why := appmaster.PoolOptions{MaxWorkers: 4}, results{}, results{}, w.watchWaiting()
				w.crashAfter(105*time.Second, numbers(80, options, first))
				require.Len(t, first, 40)
				outage(w.files, 5*time.Minute)
				wait := w.start(numbers(80, options, second))
				time.Sleep(time.Minute)
				assert.Regexp(t, "^storage: The application waits for its file system.* reading the journal", why())
				time.Sleep(5 * time.Minute)
				assert.Empty(t, why())
				require.NoError(t, wait())

				requireSquares(t, 80, second)
				for n := range first {
					assert.True(t, second[n].Replayed)
				}
				assert.Len(t, w.processes(), 4)
			})
		})
	}
}

func TestAnOutageBeforeThePoolIsShownAndKeepsTheWorkers(t *testing.T) {
	inBubble(t, nil, squares(10*time.Second), func(t *testing.T, w *world) {
		options, got, why := appmaster.PoolOptions{MaxWorkers: 4}, results{}, w.watchWaiting()
		w.crashAfter(105*time.Second, numbers(80, options, results{}))
		w.files.Stop(5 * time.Minute)
		wait := w.start(func(ctx context.Context, m *appmaster.Master) error {
			err := files.RetryOf(ctx)(ctx, "listing the input", func(ctx context.Context) error {
				_, err := w.files.Stat(ctx, "/")
				return err
			})
			if err != nil {
				return err
			}
			return numbers(80, options, got)(ctx, m)
		})
		time.Sleep(time.Minute)
		assert.Regexp(t, "^storage: .* listing the input", why())
		require.NoError(t, wait())
		requireSquares(t, 80, got)
		assert.Len(t, w.processes(), 4)
	})
}

func TestAGangWaitsForEachReadAndWriteOfItsRecord(t *testing.T) {
	for name, outage := range outages {
		t.Run(name, func(t *testing.T) {
			inBubble(t, nil, foreign, func(t *testing.T, w *world) {
				gang, why := gangOf(appmaster.GangOptions{Size: 3, Tries: 1}), w.watchWaiting()
				outage(w.files, 12*time.Minute) // The first containers expire meanwhile.
				wait := w.start(gang)
				time.Sleep(time.Minute)
				assert.Regexp(t, "^storage: .*recording generation 1 of gang", why())
				assert.Empty(t, w.processes())
				w.await(3)
				require.NoError(t, w.CrashMaster(w.app))
				require.Error(t, wait())

				outage(w.files, 3*time.Minute)
				wait = w.start(gang)
				time.Sleep(time.Minute)
				assert.Regexp(t, "^storage: .*reading the record of gang", why())
				time.Sleep(5 * time.Minute)
				outage(w.files, 15*time.Minute)
				time.Sleep(10 * time.Minute)
				assert.Regexp(t, "^storage: .*recording generation 3 of gang", why())
				require.NoError(t, wait())
				assert.Equal(t, "222333", w.generations())
			})
		})
	}
}

func TestAnOutageThatOutlastsThePatienceEndsOnlyTheAttempt(t *testing.T) {
	for name, j := range map[string]job{
		"pool": numbers(3, appmaster.PoolOptions{}, nil),
		"gang": gangOf(appmaster.GangOptions{Size: 3}),
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, nil, nil, func(t *testing.T, w *world) {
				require.NoError(t, w.CrashMaster(w.app))
				w.options.StoragePatience = 2 * time.Minute
				w.files.Stop(time.Hour)
				start := time.Now()
				err := w.run(j)
				assert.ErrorIs(t, err, yarn.ErrUnreachable)
				assert.ErrorContains(t, err, "gave up this attempt after waiting 2m")
				assert.Less(t, time.Since(start), 3*time.Minute)
				w.requireOutcome(yarn.FinalUndefined)
			})
		})
	}
}

func TestARefusalIsNotWaitedFor(t *testing.T) {
	quota := &yarn.RemoteError{Class: "org.apache.hadoop.hdfs.protocol.DSQuotaExceededException", Message: "the quota is exceeded"}
	for _, refusal := range []error{fs.ErrPermission, quota} {
		inBubble(t, nil, squares(time.Second), func(t *testing.T, w *world) {
			require.NoError(t, w.files.Inject(yarntest.FileFault{Method: "Create", Times: -1, Err: refusal}))
			start, got := time.Now(), results{}
			err := w.run(func(ctx context.Context, m *appmaster.Master) error {
				require.NoError(t, numbers(30, appmaster.PoolOptions{}, got)(ctx, m), "a pool does without its journal")
				return m.RunGang(ctx, appmaster.GangOptions{Size: 1})
			})
			assert.ErrorIs(t, err, refusal)
			requireSquares(t, 30, got)
			assert.Less(t, time.Since(start), time.Minute)
			w.requireOutcome(yarn.FinalFailed)
		})
	}
}

func TestAPoolWhoseJournalCouldNotBeReadInTimeCanBeMadeAgain(t *testing.T) {
	inBubble(t, nil, nil, func(t *testing.T, w *world) {
		require.NoError(t, w.CrashMaster(w.app))
		w.files.Stop(time.Minute)
		require.NoError(t, w.run(func(ctx context.Context, m *appmaster.Master) error {
			empty := numbers(0, appmaster.PoolOptions{}, nil)
			brief, cancel := context.WithTimeout(ctx, 10*time.Second)
			defer cancel()
			err := empty(brief, m)
			assert.ErrorIs(t, err, context.DeadlineExceeded)
			assert.ErrorContains(t, err, "reading the journal")
			return empty(ctx, m)
		}))
	})
}

func TestAPoolWaitsRatherThanLeaveResultsUnrecorded(t *testing.T) {
	const count, size = 100, 1 << 20
	var ran atomic.Int32
	inBubble(t, nil, serving(func(context.Context, call, int) (string, error) {
		ran.Add(1)
		return strings.Repeat("x", size), nil
	}), func(t *testing.T, w *world) {
		var replayed int
		all := func(ctx context.Context, m *appmaster.Master) error {
			err := mapNumbers(ctx, m, count, appmaster.PoolOptions{MaxWorkers: 2, Tries: 1, TaskTimeout: time.Second}, func(r appmaster.Result[int, string]) error {
				if r.Replayed {
					replayed++
				}
				return r.Err
			})
			require.NoError(t, err)
			return sleep(ctx, time.Hour)
		}
		why := w.watchWaiting()
		w.files.Stop(10 * time.Minute)
		// The first write after the outage takes effect, and seems to fail.
		require.NoError(t, w.files.Inject(yarntest.FileFault{Method: "Create", Name: ".journal", After: true, Err: io.ErrUnexpectedEOF}))
		wait := w.start(all)
		time.Sleep(9 * time.Minute)
		assert.Regexp(t, "^storage: .*recording results", why())
		assert.Less(t, ran.Load(), int32(60), "megabytes held during the outage")
		time.Sleep(2 * time.Minute)
		require.NoError(t, w.CrashMaster(w.app))
		require.Error(t, wait())

		require.NoError(t, w.files.Inject(yarntest.FileFault{Method: "Read", Name: ".journal", Times: 3, Err: io.ErrUnexpectedEOF}))
		require.NoError(t, w.run(all))
		assert.Equal(t, count, replayed)
		assert.EqualValues(t, count, ran.Load())
	})
}

// mapNumbers feeds a pool the tasks 0 to count-1.
func mapNumbers[Out any](ctx context.Context, m *appmaster.Master, count int, options appmaster.PoolOptions, handle func(appmaster.Result[int, Out]) error) error {
	pool, err := appmaster.NewPool[int, Out](ctx, m, options)
	if err != nil {
		return err
	}
	err = pool.Feed(func(_ context.Context, add func(int) (appmaster.TaskID, error)) (err error) {
		for n := 0; n < count && err == nil; n++ {
			_, err = add(n)
		}
		return err
	})
	if err != nil {
		return err
	}
	return pool.Run(ctx, handle)
}

func TestDownloadsThatFailDuringAnOutageDoNotCount(t *testing.T) {
	const downloadFailed = -1000
	for name, j := range map[string]job{
		"pool": func(ctx context.Context, m *appmaster.Master) error {
			return numbers(3, appmaster.PoolOptions{MaxWorkers: 1}, results{})(ctx, m)
		},
		"gang": gangOf(appmaster.GangOptions{Size: 1, Tries: 1}),
	} {
		t.Run(name, func(t *testing.T) {
			var first atomic.Bool
			inBubble(t, nil, func(ctx context.Context, w *world, p *yarntest.Process) int {
				if !first.Swap(true) {
					w.files.Stop(5 * time.Minute)
				}
				if _, err := w.files.Stat(ctx, "/"); err != nil {
					return downloadFailed
				}
				if name == "gang" {
					return 0
				}
				return squares(0)(ctx, w, p)
			}, func(t *testing.T, w *world) {
				require.NoError(t, w.run(j))
				assert.Len(t, w.processes(), 2)
			})
		})
	}
	t.Run("but others do", func(t *testing.T) {
		inBubble(t, nil, func(context.Context, *world, *yarntest.Process) int { return downloadFailed }, func(t *testing.T, w *world) {
			assert.ErrorContains(t, w.run(numbers(3, appmaster.PoolOptions{}, results{})), "could not download its files")
		})
	})
}
