package appmaster_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/worker"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func gangOf(options appmaster.GangOptions) job {
	return func(ctx context.Context, m *appmaster.Master) error { return m.RunGang(ctx, options) }
}

func room(containers int64) []yarntest.Node {
	return []yarntest.Node{{Resource: yarn.Resource{MemoryMB: containers * 1024}}}
}

func joining(work func(context.Context, call, worker.Member) error) program {
	return func(ctx context.Context, w *world, p *yarntest.Process) int {
		return exitCode(p, worker.Join(ctx, w.workerOptions(p), func(ctx context.Context, me worker.Member) error {
			return work(ctx, call{world: w, process: p}, me)
		}))
	}
}

// foreign is a member that knows nothing of yarnkit. It works for ten minutes, and is slow to stop.
func foreign(ctx context.Context, _ *world, _ *yarntest.Process) int {
	if sleep(ctx, 10*time.Minute) != nil {
		time.Sleep(3 * time.Second)
		return 143
	}
	return 0
}

// generations lists each container's generation, in the order of their starts.
func (w *world) generations() (list string) {
	for _, p := range w.processes() {
		list += p.Env["YARNKIT_GENERATION"]
	}
	return list
}

func TestMembersStartTogetherAndReachEachOther(t *testing.T) {
	const size = 12
	var starts tally[time.Time]
	ring := joining(func(ctx context.Context, c call, me worker.Member) error {
		starts.add(time.Now(), 1)
		env, hosts := c.process.Env, strings.Split(c.process.Env["YARNKIT_HOSTS"], ",")
		assert.Equal(t, 1, me.Generation)
		assert.Equal(t, []string{strconv.Itoa(me.Rank), "12", hosts[0]}, []string{env["RANK"], env["WORLD_SIZE"], env["MASTER_ADDR"]})
		assert.Equal(t, c.processes()[0].Env["MASTER_PORT"], env["MASTER_PORT"])
		assert.Regexp(t, `^[23]\d{4}$`, env["MASTER_PORT"])
		assert.Equal(t, c.process.Node.Host, hosts[me.Rank])
		assert.IsNonDecreasing(t, hosts)

		var sending sync.WaitGroup
		defer sending.Wait()
		sending.Go(func() {
			if next, err := c.Dial(ctx, "tcp", me.Peers[(me.Rank+1)%size]); assert.NoError(t, err) {
				fmt.Fprint(next, me.Rank)
				next.Close()
			}
		})
		previous, err := me.Listener.Accept()
		if err != nil {
			return err
		}
		said, err := io.ReadAll(previous)
		assert.Equal(t, strconv.Itoa((me.Rank+size-1)%size), string(said))
		return err
	})
	inBubble(t, nil, func(ctx context.Context, w *world, p *yarntest.Process) int {
		time.Sleep(time.Duration(p.ID.Seq) * time.Second) // as if it fetched its files
		return ring(ctx, w, p)
	}, func(t *testing.T, w *world) {
		require.NoError(t, w.run(gangOf(appmaster.GangOptions{Size: size, Tries: 1})))
		assert.Len(t, w.processes(), size)
		assert.Len(t, starts.counts, 1)
	})
}

func TestWithRoomForSevenOfEightNothingStartsAndNothingStaysHeld(t *testing.T) {
	inBubble(t, room(7), foreign, func(t *testing.T, w *world) {
		require.NoError(t, w.run(func(ctx context.Context, m *appmaster.Master) error {
			ctx, cancel := context.WithTimeout(ctx, 30*time.Minute)
			defer cancel()
			var watching sync.WaitGroup
			watching.Go(func() {
				var streak, longest, rounds int
				for sleep(ctx, time.Second) == nil {
					if streak++; len(w.Held(w.app)) == 0 {
						streak = 0
					}
					if longest = max(longest, streak); streak == 1 {
						rounds++
					}
				}
				assert.LessOrEqual(t, longest, 61, "seconds for which containers were held")
				assert.Greater(t, rounds, 3)
			})
			assert.ErrorIs(t, m.RunGang(ctx, appmaster.GangOptions{Size: 8}), context.DeadlineExceeded)
			watching.Wait()
			time.Sleep(2 * time.Second)
			assert.Empty(t, w.Held(w.app))
			assert.Empty(t, w.Pending(w.app))
			return nil
		}))
		assert.Empty(t, w.processes())
	})
}

func TestPreemptingOneMemberGivesTheNextGenerationOnceAllHaveStopped(t *testing.T) {
	for name, run := range map[string]program{
		"foreign": foreign,
		"joined":  joining(func(ctx context.Context, _ call, _ worker.Member) error { return sleep(ctx, 10*time.Minute) }),
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, room(20), run, func(t *testing.T, w *world) {
				wait := w.start(gangOf(appmaster.GangOptions{Size: 8, Tries: 1}))
				time.Sleep(time.Minute)
				require.NoError(t, w.Preempt(w.processes()[3].ID))
				require.NoError(t, wait())
				assert.Equal(t, "1111111122222222", w.generations())
				_, peak := w.counts()
				assert.Equal(t, 8, peak)
			})
		})
	}
}

func TestLosingANodeSpendsNoTryOfAGang(t *testing.T) {
	inBubble(t, []yarntest.Node{{Count: 3}}, foreign, func(t *testing.T, w *world) {
		wait := w.start(gangOf(appmaster.GangOptions{Size: 9, Tries: 1}))
		time.Sleep(time.Minute)
		require.NoError(t, w.LoseNode(w.processes()[0].Node))
		require.NoError(t, wait())
		assert.Equal(t, "111111111222222222", w.generations())
	})
}

func TestTwoGangsThatHoldHalfEachBothFinish(t *testing.T) {
	nodes := []yarntest.Node{{Count: 2, Resource: yarn.Resource{MemoryMB: 4096}}}
	inBubble(t, nodes, foreign, func(t *testing.T, w *world) {
		// The scheduler serves the older application first, so the younger takes its half early.
		younger := w.NewAttempt(t, yarntest.Application{}).ID.App
		blocker := w.NewAttempt(t, yarntest.Application{}).ID.App
		var all sync.WaitGroup
		all.Go(func() { assert.NoError(t, w.runAs(t.Context(), blocker, gangOf(appmaster.GangOptions{Size: 4}))) })
		time.Sleep(10*time.Minute - 20*time.Second)
		all.Go(func() { assert.NoError(t, w.runAs(t.Context(), younger, gangOf(appmaster.GangOptions{Size: 6}))) })
		time.Sleep(10 * time.Second)
		all.Go(func() { assert.NoError(t, w.run(gangOf(appmaster.GangOptions{Size: 6}))) })
		time.Sleep(20 * time.Second)
		assert.Len(t, w.Held(w.app), 4)
		assert.Len(t, w.Held(younger), 4)
		all.Wait()
		assert.Len(t, w.processes(), 4+6+6)
	})
}

func TestAGangOutOfTriesNamesTheMemberThatFailedFirst(t *testing.T) {
	for name, run := range map[string]program{
		"joined": joining(func(ctx context.Context, _ call, me worker.Member) error {
			if me.Rank == 2 {
				return errors.New("loss is NaN")
			}
			_, err := me.Listener.Accept()
			return errors.Join(err, ctx.Err())
		}),
		"foreign": func(ctx context.Context, w *world, p *yarntest.Process) int {
			if p.Env["RANK"] == "2" {
				return exitCode(p, errors.New("loss is NaN"))
			}
			return foreign(ctx, w, p)
		},
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, nil, run, func(t *testing.T, w *world) {
				f := requireFailure(t, w.run(gangOf(appmaster.GangOptions{Size: 3, Tries: 2})))
				assert.Regexp(t, `(?s)^gang failed 2 times, last on node\d in container_\w+: rank 2 of generation 2: .*loss is NaN`, f.Error())
				running, _ := w.counts()
				assert.Zero(t, running)
			})
		})
	}
}

func TestAMemberThatNeverJoinsFailsItsGeneration(t *testing.T) {
	for name, absentee := range map[string]program{
		"runs on":      foreign,
		"exits with 0": func(context.Context, *world, *yarntest.Process) int { return 0 },
	} {
		t.Run(name, func(t *testing.T) {
			inBubble(t, nil, func(ctx context.Context, w *world, p *yarntest.Process) int {
				if p.Env["RANK"] == "1" {
					return absentee(ctx, w, p)
				}
				return joining(func(context.Context, call, worker.Member) error {
					t.Error("a member started without its peer")
					return nil
				})(ctx, w, p)
			}, func(t *testing.T, w *world) {
				err := w.run(gangOf(appmaster.GangOptions{Size: 2, Tries: 1, StartTimeout: time.Minute}))
				assert.ErrorContains(t, err, "rank 1 of generation 1: it did not join within 1m0s")
			})
		})
	}
}

func TestANewAttemptStopsTheOldGenerationAndDoesNotRepeatASuccess(t *testing.T) {
	inBubble(t, nil, foreign, func(t *testing.T, w *world) {
		gang := gangOf(appmaster.GangOptions{Size: 3})
		w.crashAfter(time.Minute, gang)
		w.crashAfter(20*time.Minute, func(ctx context.Context, m *appmaster.Master) error {
			assert.NoError(t, gang(ctx, m))
			return sleep(ctx, time.Hour)
		})
		require.NoError(t, w.run(gang))
		assert.Equal(t, "111222", w.generations())
		_, peak := w.counts()
		assert.Equal(t, 3, peak)
	})
}

func TestMistakesInAGangAreNamed(t *testing.T) {
	for want, options := range map[string]appmaster.GangOptions{
		"Size":              {},
		"MasterPort":        {Size: 1, MasterPort: 70000},
		"negative":          {Size: 1, Tries: -1},
		"gang's containers": {Size: 1, Resource: yarn.Resource{MemoryMB: 1 << 20}},
		"nowhere":           {Size: 1, Partition: "nowhere"},
		"call worker.Join":  {Size: 1},
	} {
		t.Run(want, func(t *testing.T) {
			inBubble(t, nil, squares(0), func(t *testing.T, w *world) {
				assert.ErrorContains(t, w.run(gangOf(options)), want)
			})
		})
	}
}

func TestTheNameOfAGangThatFailedCanBeUsedAgain(t *testing.T) {
	inBubble(t, nil, func(_ context.Context, _ *world, p *yarntest.Process) int { return len(p.Args) - 1 }, func(t *testing.T, w *world) {
		require.NoError(t, w.run(func(ctx context.Context, m *appmaster.Master) error {
			failing, working := appmaster.GangOptions{Size: 1, Tries: 2, Launch: m.Self("-fail")}, appmaster.GangOptions{Size: 2, Launch: m.Self()}
			assert.Equal(t, 2, requireFailure(t, m.RunGang(ctx, failing)).Tries)
			assert.Equal(t, 2, requireFailure(t, m.RunGang(ctx, failing)).Tries)
			assert.NoError(t, m.RunGang(ctx, working))
			assert.ErrorContains(t, m.RunGang(ctx, working), `"gang" is taken`)
			return nil
		}))
		assert.Equal(t, "123455", w.generations())
	})
}

func TestAPreemptionThatTheResourceManagerForgetsCostsAGangNoTry(t *testing.T) {
	inBubble(t, nil, longMembers["joined"], func(t *testing.T, w *world) {
		wait := w.start(gangOf(appmaster.GangOptions{Size: 1, Tries: 1}))
		time.Sleep(time.Minute)
		require.NoError(t, w.Preempt(w.await(1)[0].ID))
		synctest.Wait()
		w.Restart(yarntest.Outage{Down: 8 * time.Second})
		require.NoError(t, wait())
		assert.Equal(t, "12", w.generations())
	})
}

func TestGrantsThatARestartHasVoidedCostAGangNoTry(t *testing.T) {
	inBubble(t, nil, foreign, func(t *testing.T, w *world) {
		require.NoError(t, w.Inject(yarntest.Fault{Method: "startContainers", Delay: time.Second}))
		wait := w.start(gangOf(appmaster.GangOptions{Size: 1, Tries: 1}))
		time.Sleep(time.Second / 2)
		w.Restart(yarntest.Outage{})
		require.NoError(t, w.Inject(yarntest.Fault{Method: "allocate", Delay: 2 * time.Second}))
		require.NoError(t, wait())
		assert.Equal(t, "2", w.generations())
	})
}
