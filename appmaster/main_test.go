package appmaster_test

import (
	"context"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/internal/test/faultnet"
	"github.com/yarnkit/yarnkit/worker"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A world is a cluster in memory, and one application whose ApplicationMaster the test plays.
type world struct {
	*yarntest.Cluster
	t       *testing.T
	app     yarn.ApplicationID
	options appmaster.Options
	// files holds the state, and network carries the ApplicationMaster's connections.
	files   *yarntest.FileSystem
	network *faultnet.Network

	mu sync.Mutex
	// started lists the containers in the order of their starts, and exits has their codes.
	started       []*yarntest.Process
	exits         map[yarn.ContainerID]int
	running, peak int
	// networks carry each container's connections.
	networks map[yarn.ContainerID]*faultnet.Network
}

// A program is what a container runs. It returns the exit code.
type program func(context.Context, *world, *yarntest.Process) int

// inBubble runs a test in virtual time.
func inBubble(t *testing.T, nodes []yarntest.Node, run program, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{
			t: t, files: yarntest.NewFileSystem(nil),
			exits: map[yarn.ContainerID]int{}, networks: map[yarn.ContainerID]*faultnet.Network{},
		}
		w.Cluster = yarntest.Start(t, yarntest.Options{InMemory: true, Nodes: nodes, Run: func(ctx context.Context, p *yarntest.Process) int {
			w.mu.Lock()
			w.started, w.running = append(w.started, p), w.running+1
			w.peak = max(w.peak, w.running)
			w.networks[p.ID] = faultnet.New(p.Dial)
			p.Dial = w.networks[p.ID].Dial
			w.mu.Unlock()
			code := run(ctx, w, p)
			w.mu.Lock()
			defer w.mu.Unlock()
			w.exits[p.ID] = code
			w.running--
			return code
		}})
		w.app = w.NewAttempt(t, yarntest.Application{KeepContainers: true}).ID.App
		w.network = faultnet.New(w.Dial)
		w.options = appmaster.Options{
			Config: w.Config(), Dial: w.network.Dial, Listen: w.Listen, FileSystem: w.files, StateDir: "/state",
			Container: &yarnconf.Container{Host: "master", Executable: "./test"},
		}
		test(t, w)
	})
}

type job = func(context.Context, *appmaster.Master) error

// run plays the application's current attempt.
func (w *world) run(j job) error { return w.runAs(w.t.Context(), w.app, j) }

func (w *world) runAs(ctx context.Context, app yarn.ApplicationID, j job) error {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Hour)
	defer cancel()
	options := w.options
	options.Credentials = w.CurrentAttempt(w.t, app).Credentials
	return appmaster.Run(ctx, options, j)
}

// start is run in the background. Its result waits for the end.
func (w *world) start(j job) (wait func() error) {
	done := make(chan error, 1)
	go func() { done <- w.run(j) }()
	return func() error { return <-done }
}

func (w *world) processes() []*yarntest.Process {
	w.mu.Lock()
	defer w.mu.Unlock()
	return append([]*yarntest.Process(nil), w.started...)
}

func (w *world) counts() (running, peak int) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.running, w.peak
}

// silence stops all traffic of a container, with no word to its peers.
func (w *world) silence(id yarn.ContainerID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.networks[id].BlackHole(faultnet.Everywhere)
}

// cutOff silences a node and its containers. The ResourceManager goes on granting containers there.
func (w *world) cutOff(node yarn.NodeID) {
	w.network.BlackHole(node.String())
	for _, p := range w.processes() {
		if p.Node == node {
			w.silence(p.ID)
		}
	}
}

// await waits until n containers run.
func (w *world) await(n int) []yarn.Container {
	ctx, cancel := context.WithTimeout(w.t.Context(), time.Hour)
	defer cancel()
	running, err := w.AwaitRunning(ctx, w.app, n)
	require.NoError(w.t, err)
	return running
}

func (w *world) workerOptions(p *yarntest.Process) worker.Options {
	return worker.Options{Env: p.Env, Config: p.Config, Credentials: p.Credentials, Dial: p.Dial, Listen: w.Listen, FileSystem: w.files}
}

func exitCode(p *yarntest.Process, err error) int {
	if err != nil {
		fmt.Fprintln(p.Stderr, err)
		return 1
	}
	return 0
}

// A call is one try at a task.
type call struct {
	*world
	process *yarntest.Process
	// die ends the worker as a crash would.
	die func()
}

// serving makes a worker of a task's function.
func serving[In, Out any](task func(context.Context, call, In) (Out, error)) program {
	return func(ctx context.Context, w *world, p *yarntest.Process) int {
		ctx, die := context.WithCancel(ctx)
		defer die()
		return exitCode(p, worker.Serve(ctx, w.workerOptions(p), func(ctx context.Context, in In) (Out, error) {
			return task(ctx, call{w, p, die}, in)
		}))
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	// Timers that are due as they are made can crash the race detector in a bubble (go.dev/issue/78156).
	if d == 0 {
		return nil
	}
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// squares returns a worker that takes this long to square a number.
func squares(d time.Duration) program {
	return serving(func(ctx context.Context, _ call, n int) (int, error) { return n * n, sleep(ctx, d) })
}

type results = map[int]appmaster.Result[int, int]

// numbers returns a job whose tasks are 0 to count-1. It checks that none has two results.
func numbers(count int, options appmaster.PoolOptions, got results) job {
	return func(ctx context.Context, m *appmaster.Master) error {
		pool, err := appmaster.NewPool[int, int](ctx, m, options)
		if err != nil {
			return err
		}
		for n := range count {
			if _, err := pool.Add(n); err != nil {
				return err
			}
		}
		return pool.Run(ctx, func(r appmaster.Result[int, int]) error {
			if _, twice := got[r.Input]; twice {
				return fmt.Errorf("a second result for %d", r.Input)
			}
			got[r.Input] = r
			return nil
		})
	}
}

func requireSquares(t *testing.T, count int, got results) {
	t.Helper()
	require.Len(t, got, count)
	for n, r := range got {
		require.NoError(t, r.Err)
		require.Equal(t, n*n, r.Output)
	}
}

// A tally counts things from many goroutines.
type tally[K comparable] struct {
	mu     sync.Mutex
	counts map[K]int
}

func (t *tally[K]) add(key K, n int) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.counts == nil {
		t.counts = make(map[K]int)
	}
	t.counts[key] += n
	return t.counts[key]
}

func (t *tally[K]) get(key K) int { return t.add(key, 0) }
