package applogs

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/yarnkit/yarnkit/applogs/internal/tfile/tfiletest"
	"github.com/yarnkit/yarnkit/internal/format/containerlist"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var stdout = Query{Role: RoleWorker, Files: []string{"stdout"}}

type texts = map[yarn.ContainerID]string

// outcome is what a call delivered of the files named stdout.
type outcome struct {
	texts texts
	// runs counts the changes from one file to another.
	runs    int
	reasons []Reason
	took    time.Duration
}

func (s *stage) read(q Query) outcome   { return s.collect(q, false) }
func (s *stage) follow(q Query) outcome { return s.collect(q, true) }

// collect also checks that chunks follow on, and that each file's end is marked once.
func (s *stage) collect(q Query, follow bool) outcome {
	s.t.Helper()
	reader, start := s.reader(), time.Now()
	call := reader.Read
	if follow {
		call = reader.Follow
	}
	got := outcome{texts: texts{}}
	next, ended := map[yarn.ContainerID]int64{}, map[yarn.ContainerID]bool{}
	var previous yarn.ContainerID
	result, err := call(s.t.Context(), app, q, func(c Chunk) error {
		require.Equal(s.t, "stdout", c.File)
		require.False(s.t, ended[c.Container], "a chunk after the last")
		if offset, seen := next[c.Container]; seen && c.Offset != 0 {
			require.Equal(s.t, offset, c.Offset)
		}
		next[c.Container], ended[c.Container] = c.Offset+int64(len(c.Data)), c.Last
		got.texts[c.Container] += string(c.Data)
		if c.Container != previous {
			got.runs++
		}
		previous = c.Container
		return nil
	})
	require.NoError(s.t, err)
	for id := range next {
		require.True(s.t, ended[id], "no last chunk for %s", id)
	}
	for _, gap := range result.Gaps {
		got.reasons = append(got.reasons, gap.Reason)
	}
	got.took = time.Since(start)
	return got
}

func onStage(t *testing.T, aggregation yarn.LogStatus, test func(*testing.T, *stage)) {
	synctest.Test(t, func(t *testing.T) { test(t, newStage(t, aggregation)) })
}

// finishedJob has two workers that printed "one" and "two".
func (s *stage) finishedJob() texts {
	for n, text := range []string{"one", "two"} {
		s.start(worker(n+1), text)
		s.exit(worker(n + 1))
	}
	s.end()
	return texts{worker(1): "one", worker(2): "two"}
}

// Workers write at random times while replies break off, and the nodes delete the logs at a
// random moment before the aggregated files appear.
func TestFollowLosesAndRepeatsNothing(t *testing.T) {
	for seed := range uint64(24) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			onStage(t, yarn.LogsNotStarted, func(t *testing.T, s *stage) {
				random := rand.New(rand.NewPCG(seed, 0))
				upTo := func(d time.Duration) time.Duration { return time.Duration(random.Int64N(int64(d))) }
				want := texts{}
				var end time.Duration
				for n := 1; n <= 4; n++ {
					id, now := worker(n), upTo(time.Second)
					s.at(now, func() { s.start(id, "") })
					for range 1 + random.IntN(5) {
						text := strings.Repeat(fmt.Sprintln(random.Int(), "End of LogType:stdout."), 1+random.IntN(1500))
						want[id] += text
						now += 1 + upTo(time.Second)
						s.at(now, func() { s.write(id, text) })
					}
					s.at(now+1, func() { s.exit(id) })
					end = max(end, now+2)
				}
				s.at(end, s.end)
				s.at(end+1+upTo(100*time.Millisecond), s.deleteLogs)
				s.at(end+2*time.Second, s.aggregate)
				s.onRequest = func(r *http.Request) int {
					if r.PathValue("file") != "" && random.IntN(4) == 0 {
						return random.IntN(20_000)
					}
					return 0
				}

				query := stdout
				query.Whole = seed%2 == 0
				got := s.follow(query)
				require.Empty(t, got.reasons)
				require.True(t, maps.Equal(want, got.texts), "the logs came back changed")
				if query.Whole {
					require.Equal(t, 4, got.runs)
				}
			})
		})
	}
}

func TestFinishedJobIsReadWithoutWaiting(t *testing.T) {
	for _, aggregation := range []yarn.LogStatus{yarn.LogsDisabled, yarn.LogsNotStarted} {
		onStage(t, aggregation, func(t *testing.T, s *stage) {
			want := s.finishedJob()
			s.running[master] = true // Neither its exit nor aggregation matters to the workers' output.
			require.Equal(t, outcome{texts: want, runs: 2}, s.read(stdout))
			require.Equal(t, outcome{texts: want, runs: 2}, s.follow(stdout))
		})
	}
}

func TestTheEndOfAMastersListIsReadWithoutAListing(t *testing.T) {
	onStage(t, yarn.LogsDisabled, func(t *testing.T, s *stage) {
		var want texts
		var afterTheEnd []string
		s.start(worker(3), "")
		s.at(time.Second, func() { want = s.finishedJob() })
		s.onRequest = func(r *http.Request) int {
			if want != nil && r.PathValue("id") == master.String() {
				afterTheEnd = append(afterTheEnd, r.PathValue("file"))
			}
			return 0
		}
		got := s.follow(stdout)
		require.Subset(t, got.texts, want, "the workers that only the end of the list names")
		require.Empty(t, got.reasons)
		require.Equal(t, []string{containerlist.FileName}, afterTheEnd)
	})
}

func TestFolderThatIsHalfDeletedIsNotTakenForWhole(t *testing.T) {
	onStage(t, yarn.LogsRunning, func(t *testing.T, s *stage) {
		want := s.finishedJob()
		s.deleted = func(_ yarn.ContainerID, name string) bool { return name == "stdout" }
		s.at(time.Second, s.aggregate)
		got := s.read(Query{Role: RoleWorker})
		require.Equal(t, want, got.texts)
		require.Empty(t, got.reasons)
	})
}

func TestFollowFetchesLittleMoreThanWhatIsNew(t *testing.T) {
	onStage(t, yarn.LogsDisabled, func(t *testing.T, s *stage) {
		s.start(worker(1), strings.Repeat("x", 1<<20))
		for i := range 20 {
			s.at(time.Duration(i+1)*time.Second, func() { s.write(worker(1), "more\n") })
		}
		s.at(21*time.Second, s.end)
		require.Len(t, s.follow(stdout).texts[worker(1)], 1<<20+100)
		require.Less(t, s.sent, 1<<20+300<<10)
	})
}

func TestLogThatOutgrowsEveryTail(t *testing.T) {
	onStage(t, yarn.LogsDisabled, func(t *testing.T, s *stage) {
		s.start(worker(1), "start")
		burst := 5000
		s.onRequest = func(r *http.Request) int {
			if r.PathValue("file") == "stdout" && burst < 2<<20 {
				s.write(worker(1), strings.Repeat(fmt.Sprint(burst%7), burst))
				burst *= 3
			}
			return 0
		}
		s.at(time.Second, s.end)
		got := s.follow(stdout)
		require.True(t, s.logs[worker(1)]["stdout"] == got.texts[worker(1)], "the log came back changed")
	})
}

func TestTail(t *testing.T) {
	query := stdout
	query.Tail = 2
	onStage(t, yarn.LogsNotStarted, func(t *testing.T, s *stage) {
		s.finishedJob()
		require.Equal(t, texts{worker(1): "ne", worker(2): "wo"}, s.read(query).texts)
		s.aggregate()
		require.Equal(t, texts{worker(1): "ne", worker(2): "wo"}, s.read(query).texts)
	})
	onStage(t, yarn.LogsDisabled, func(t *testing.T, s *stage) {
		s.start(worker(1), "early")
		s.at(time.Second, func() { s.write(worker(1), " bird"); s.start(worker(2), "latecomer") })
		s.at(2*time.Second, s.end)
		require.Equal(t, texts{worker(1): "ly bird", worker(2): "latecomer"}, s.follow(query).texts)
	})
}

func TestFollowingOneContainerEndsWithIt(t *testing.T) {
	onStage(t, yarn.LogsNotStarted, func(t *testing.T, s *stage) {
		s.start(worker(1), "one")
		s.start(worker(2), "two")
		// The ResourceManager lets go of a killed container before its process has gone.
		s.at(time.Second, func() { s.note("completed %s -102", worker(2)) })
		s.at(3*time.Second, func() { s.write(worker(2), ", farewell"); delete(s.running, worker(2)) })
		got := s.follow(Query{Containers: []yarn.ContainerID{worker(2)}})
		require.Equal(t, texts{worker(2): "two, farewell"}, got.texts)
		require.Empty(t, got.reasons)
	})
}

func TestGapsHaveTheirReasons(t *testing.T) {
	both, first := texts{worker(1): "one", worker(2): "two"}, texts{worker(1): "one"}
	for name, test := range map[string]struct {
		aggregation yarn.LogStatus
		spoil       func(*stage)
		want        texts
		reasons     []Reason
	}{
		"still running": {yarn.LogsNotStarted, func(s *stage) { s.report.State = yarn.AppRunning }, both, []Reason{ReasonRunning}},
		"expired": {yarn.LogsDisabled, func(s *stage) {
			s.deleted = func(id yarn.ContainerID, _ string) bool { return id == worker(2) }
		}, first, []Reason{ReasonMissing}},
		"list expired": {yarn.LogsDisabled, (*stage).deleteLogs, texts{}, []Reason{ReasonMissing}},
		"dead node":    {yarn.LogsDisabled, func(s *stage) { s.down = hostOf(worker(1)) }, texts{worker(2): "two"}, []Reason{ReasonUnreachable}},
		"no list": {yarn.LogsDisabled, func(s *stage) { delete(s.logs[master], containerlist.FileName) },
			texts{}, []Reason{ReasonUnlisted}},
		"no list, but aggregated": {yarn.LogsNotStarted, func(s *stage) {
			delete(s.logs[master], containerlist.FileName)
			s.at(time.Second, s.aggregate)
		}, both, nil},
		"grant that never started": {yarn.LogsDisabled, func(s *stage) {
			s.note("granted %s node0:45454 node0:8042\ncompleted %[1]s -100", worker(3))
		}, both, nil},
		"aggregation that never comes": {yarn.LogsNotStarted, (*stage).deleteLogs, texts{}, []Reason{ReasonNotAggregated, ReasonMissing}},
		"damaged aggregated file": {yarn.LogsNotStarted, func(s *stage) {
			s.aggregate()
			s.store("node0_45454", []byte("not what it should be"))
		}, texts{worker(2): "two"}, []Reason{ReasonCorrupt, ReasonMissing}},
		"lzo": {yarn.LogsNotStarted, func(s *stage) {
			s.aggregate()
			s.store("node0_45454", tfiletest.Build("lzo"))
		}, texts{worker(2): "two"}, []Reason{ReasonUnsupported, ReasonMissing}},
		"forgotten application": {yarn.LogsNotStarted, func(s *stage) { s.aggregate(); s.report = yarn.ApplicationReport{} }, both, nil},
	} {
		t.Run(name, func(t *testing.T) {
			onStage(t, test.aggregation, func(t *testing.T, s *stage) {
				s.finishedJob()
				test.spoil(s)
				got := s.read(stdout)
				require.Equal(t, test.want, got.texts)
				require.Equal(t, test.reasons, got.reasons)
				require.Equal(t, len(test.want), got.runs)
				require.LessOrEqual(t, got.took, defaultPatience+time.Second)
			})
		})
	}
}

func TestPiecesOfRollingAggregationFollowOn(t *testing.T) {
	onStage(t, yarn.LogsNotStarted, func(t *testing.T, s *stage) {
		s.finishedJob()
		s.aggregate()
		s.store("node0_45454", tfiletest.Build("gz"))
		for name, text := range map[string]string{"node0_45454_1700000001000": ", more", "node0_45454_1700000000000": "one"} {
			s.store(name, tfiletest.Build("gz", tfiletest.Container{ID: worker(1).String(), Logs: []tfiletest.Log{{Name: "stdout", Content: text}}}))
		}
		var got []string
		result, err := s.reader().Read(t.Context(), app, Query{Containers: []yarn.ContainerID{worker(1)}}, func(c Chunk) error {
			got = append(got, fmt.Sprintf("%d:%s", c.Offset, c.Data))
			return nil
		})
		require.NoError(t, err)
		require.Empty(t, result.Gaps)
		require.Equal(t, []string{"0:one", "3:", "3:, more", "9:"}, got)
	})
}

func TestApplicationWithoutAListIsPolled(t *testing.T) {
	onStage(t, yarn.LogsDisabled, func(t *testing.T, s *stage) {
		s.unlisted = true
		delete(s.logs[master], containerlist.FileName)
		s.at(time.Second, func() { s.start(worker(1), "seen") })
		s.at(3*time.Second, func() { s.write(worker(1), " to the end"); s.exit(worker(1)) })
		s.at(5*time.Second, s.end)
		got := s.follow(stdout)
		require.Equal(t, texts{worker(1): "seen to the end"}, got.texts)
		require.Equal(t, []Reason{ReasonUnlisted}, got.reasons)
	})
}

func TestNodeOutageIsWaitedOut(t *testing.T) {
	onStage(t, yarn.LogsDisabled, func(t *testing.T, s *stage) {
		s.start(worker(1), "before")
		s.at(time.Second, func() { s.down = hostOf(worker(1)); s.write(worker(1), ", during"); s.exit(worker(1)) })
		s.at(time.Minute, func() { s.down = "" })
		s.at(2*time.Minute, s.end)
		got := s.follow(stdout)
		require.Equal(t, texts{worker(1): "before, during"}, got.texts)
		require.Empty(t, got.reasons)
	})
}

func TestRewrittenLogStartsAgain(t *testing.T) {
	onStage(t, yarn.LogsDisabled, func(t *testing.T, s *stage) {
		s.start(worker(1), "first run, ")
		s.at(time.Second, func() { s.logs[worker(1)]["stdout"] = "second" })
		s.at(2*time.Second, s.end)
		got := s.follow(stdout)
		require.Equal(t, texts{worker(1): "first run, second"}, got.texts)
		require.Equal(t, []Reason{ReasonRewritten}, got.reasons)
	})
}

func TestErrorsEndTheCall(t *testing.T) {
	onStage(t, yarn.LogsNotStarted, func(t *testing.T, s *stage) {
		s.finishedJob()
		reader, calls := s.reader(), 0
		// Even an error that the reader would act on, if it were its own, comes back as it is.
		refuse := func(Chunk) error { calls++; return yarn.ErrApplicationNotFound }
		_, err := reader.Read(t.Context(), app, stdout, refuse)
		require.Same(t, yarn.ErrApplicationNotFound, err)
		s.aggregate()
		_, err = reader.Read(t.Context(), app, stdout, refuse)
		require.Same(t, yarn.ErrApplicationNotFound, err)
		require.Equal(t, 2, calls)

		for _, query := range []Query{{Tail: -1}, {Files: []string{"[x"}}, {Containers: []yarn.ContainerID{{Seq: 1}}}} {
			_, err = reader.List(t.Context(), app, query)
			require.Error(t, err)
		}
	})
}
