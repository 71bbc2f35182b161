package simulation

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/faultnet"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

const (
	// jobDeadline is far more than any job needs, whatever happens to it.
	jobDeadline     = 15 * time.Minute
	storagePatience = 30 * time.Second
)

func TestPoolsAndGangs(t *testing.T) {
	runSeeds(t, "PoolsAndGangs", jobSituations, func(t *testing.T, seed uint64) (j *journal) {
		synctest.Test(t, func(t *testing.T) {
			s := newStage(t, seed)
			j = s.journal
			s.run()
		})
		return j
	})
}

// jobSituations are those that the checks exist for.
var jobSituations = []string{
	"replayed", "replay demanded", "adopted", "waited for storage", "gave up an attempt", "download failed",
	"task errs", "task crashes", "task freezes", "host excluded", "node given up", "handler far behind",
	"worker left by itself", "later generation", "name used again",
}

// A stage is one cluster with one application of package appmaster, and the truth about it.
type stage struct {
	*journal
	plan
	t       *testing.T
	seed    uint64
	cluster *yarntest.Cluster
	app     yarn.ApplicationID
	files   *yarntest.FileSystem
	// network carries the ApplicationMaster's connections.
	network *faultnet.Network
	// over ends when the seed has been checked.
	over context.Context

	truth      sync.Mutex
	processes  map[yarn.ContainerID]*process
	cut        map[yarn.NodeID]bool
	crash      context.CancelFunc // ends the current attempt
	storageUp  time.Time          // when the last outage of the file system ends
	masterBack time.Time          // when the last fault of an attempt or the ResourceManager ends
	pool       poolTruth
	gang       gangTruth
}

func newStage(t *testing.T, seed uint64) *stage {
	s := &stage{
		journal: &journal{start: time.Now(), reached: map[string]int{}},
		plan:    newPlan(seed), t: t, seed: seed, files: yarntest.NewFileSystem(nil), over: t.Context(),
		processes: map[yarn.ContainerID]*process{}, cut: map[yarn.NodeID]bool{},
	}
	s.note("%+v", s.plan)
	s.cluster = yarntest.Start(t, yarntest.Options{InMemory: true, Run: s.runProcess, Nodes: []yarntest.Node{{Count: 4}}})
	s.app = s.cluster.NewAttempt(t, yarntest.Application{KeepContainers: s.keep}).ID.App
	s.network = faultnet.New(s.cluster.Dial)
	return s
}

func (s *stage) locked(f func()) {
	s.truth.Lock()
	defer s.truth.Unlock()
	f()
}

func (s *stage) ended() bool {
	status, _ := s.cluster.Outcome(s.app)
	return status != yarn.FinalUndefined
}

// run plays one attempt after another while the faults strike, and then checks what is left.
func (s *stage) run() {
	ctx, cancel := context.WithTimeout(s.over, jobDeadline)
	var faults sync.WaitGroup
	faults.Go(func() { s.strike(ctx, &faults) })
	for n := 1; !s.ended() && s.check(ctx.Err() == nil, "the job has not ended after %v", jobDeadline); n++ {
		s.runAttempt(ctx)
		if !s.ended() {
			_ = s.cluster.CrashMaster(s.app) // The application may be ending after all.
			pause(ctx, roll(s.seed, fmt.Sprint("restart", n)).upTo(3*time.Second))
		}
	}
	cancel()
	faults.Wait()
	status, diagnostics := s.cluster.Outcome(s.app)
	if s.check(status == yarn.FinalSucceeded, "the application ended as %v: %s", status, diagnostics) {
		s.checkWorkersLeave()
	}
}

func (s *stage) runAttempt(ctx context.Context) {
	ctx, crash := context.WithCancel(ctx)
	defer crash()
	s.locked(func() { s.crash = crash })
	a := &attemptMeters{stage: s, FS: s.files, read: map[string]bool{}}
	credentials := s.cluster.CurrentAttempt(s.t, s.app).Credentials
	err := appmaster.Run(ctx, appmaster.Options{
		Config: s.cluster.Config(), Credentials: credentials, Container: &yarnconf.Container{Host: "master", Executable: "./job"},
		FileSystem: a, StateDir: "/state", StoragePatience: storagePatience, NoStatusPage: true,
		Dial: s.network.Dial, Listen: a.listen, Trace: s.delayCalls, Logger: slog.New(slog.NewTextHandler(masterLog{s}, nil)),
	}, func(ctx context.Context, m *appmaster.Master) error {
		var poolErr, gangErr error
		var both sync.WaitGroup
		if len(s.tasks) > 0 {
			both.Go(func() { poolErr = s.runPool(ctx, m, a) })
		}
		if s.gangSize > 0 {
			both.Go(func() { gangErr = s.runGang(ctx, m) })
		}
		both.Wait()
		return errors.Join(poolErr, gangErr)
	})
	s.locked(func() { s.pool.seen, s.masterBack = nil, later(s.masterBack, time.Now().Add(3*time.Second)) })
	if err != nil && ctx.Err() == nil && s.check(strings.Contains(err.Error(), "gave up this attempt"), "an attempt failed: %v", err) {
		s.reach("gave up an attempt")
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// delayCalls gives each call a travel time, in which news can cross.
func (s *stage) delayCalls(ctx context.Context, call yarn.Call) (context.Context, func(error)) {
	d := roll(s.seed, fmt.Sprint(time.Since(s.start), call))
	time.Sleep(d.upTo(400 * time.Millisecond))
	return ctx, func(error) { time.Sleep(d.upTo(400 * time.Millisecond)) }
}

// A masterLog copies the ApplicationMaster's log to the events, and checks whom it blames.
type masterLog struct{ *stage }

func (l masterLog) Write(record []byte) (int, error) {
	_, line, _ := strings.Cut(strings.TrimSpace(string(record)), " ")
	l.note("%s", line)
	for phrase, situation := range map[string]string{"adopted a worker": "adopted", "the file system is back": "waited for storage"} {
		if strings.Contains(line, phrase) {
			l.reach(situation)
		}
	}
	if strings.Contains(line, "is excluded") && !strings.Contains(line, "gang failed there") {
		l.reach("host excluded")
		l.check(l.badHost != "" && strings.Contains(line, "host "+l.badHost), "a healthy host is excluded")
	}
	return len(record), nil
}

// attemptMeters measure what one attempt reads from the file system and from its workers.
type attemptMeters struct {
	*stage
	hadoopfs.FS
	read map[string]bool // the segments that were read to their end; stage.truth guards it

	received, streamsEnded atomic.Int64
}

func (a *attemptMeters) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	file, err := a.FS.Open(ctx, name, offset, length)
	if err != nil || !strings.HasSuffix(name, ".journal") {
		return file, err
	}
	a.locked(func() { a.check(!a.read[name], "%s is read again", name) })
	return endWatcher{file, func() { a.locked(func() { a.read[name] = true }) }}, nil
}

type endWatcher struct {
	io.ReadCloser
	atEnd func()
}

func (w endWatcher) Read(p []byte) (int, error) {
	n, err := w.ReadCloser.Read(p)
	if err == io.EOF {
		w.atEnd()
	}
	return n, err
}

func (a *attemptMeters) listen(ctx context.Context, network, address string) (net.Listener, error) {
	l, err := a.cluster.Listen(ctx, network, address)
	return meteredListener{l, a}, err
}

type meteredListener struct {
	net.Listener
	meters *attemptMeters
}

func (l meteredListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	return meteredConn{conn, l.meters}, err
}

type meteredConn struct {
	net.Conn
	meters *attemptMeters
}

func (c meteredConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if c.meters.received.Add(int64(n)); err != nil {
		c.meters.streamsEnded.Add(1)
	}
	return n, err
}
