package simulation

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

const (
	// longestFault bounds outages and delays. Some outlast the clients' patience with a node.
	longestFault = 40 * time.Second
	// deadline comes before unused grants expire, which would hide a leak.
	deadline = 9 * time.Minute
)

// The first node and the last are never lost, so both partitions keep some room.
var nodes = []yarntest.Node{
	{Count: 3, Rack: "/east", Resource: yarn.Resource{MemoryMB: 6144}},
	{Count: 2, Rack: "/west", Resource: yarn.Resource{MemoryMB: 6144}},
	{Rack: "/west", Resource: yarn.Resource{MemoryMB: 6144}, Partition: "gpu"},
}

// A world is one cluster with one application, and the truth about its containers.
type world struct {
	*journal
	t       *testing.T
	seed    uint64
	cluster *yarntest.Cluster
	app     yarn.ApplicationID
	keep    bool
	healed  time.Time // when the last fault so far ends; the script's own

	master     atomic.Pointer[master] // of the latest attempt to register
	crashes    atomic.Int32
	heartbeats atomic.Int32 // answered since the last key roll
	calm       atomic.Bool  // the script is over, and its faults have healed

	truth     sync.Mutex
	runs      map[yarn.ContainerID]*run
	lost      map[string]bool // by host
	disturbed map[string]bool // lost, restarted or slow
}

// A run is what a container really did.
type run struct {
	ended bool
	exit  int // if it ended by itself
	cut   bool
}

func newWorld(t *testing.T, seed uint64) *world {
	w := &world{
		journal: &journal{start: time.Now(), reached: map[string]int{}},
		t:       t, seed: seed, keep: roll(seed, "keep").chance(60),
		runs: map[yarn.ContainerID]*run{}, lost: map[string]bool{}, disturbed: map[string]bool{},
	}
	w.cluster = yarntest.Start(t, yarntest.Options{
		InMemory: true, HA: true, Run: w.runContainer, Nodes: nodes,
		Partitions: []yarntest.Partition{{Name: "forbidden"}},
		Queues:     []yarntest.Queue{{Name: "default", Partitions: []yarn.Partition{"gpu"}}},
		Settings: map[string]string{
			"ipc.client.rpc-timeout.ms":                   "10000",
			"yarn.rpc.nm-command-timeout":                 "10000",
			"yarn.client.nodemanager-connect.max-wait-ms": "25000",
		},
	})
	w.app = w.cluster.NewAttempt(t, yarntest.Application{KeepContainers: w.keep}).ID.App
	return w
}

// run plays the script against one attempt after another, until one finishes.
func (w *world) run() {
	heartbeats := yarntest.Record[*protocol.AllocateRequest](w.cluster)
	ctx, cancel := context.WithTimeout(context.Background(), deadline+3*time.Minute)
	var script sync.WaitGroup
	script.Go(func() { w.play(ctx) })
	for runAttempt(ctx, w) {
	}
	cancel()
	script.Wait()

	for _, heartbeat := range heartbeats() {
		for _, ask := range heartbeat.GetAsk() {
			w.check(ask.GetNumContainers() >= 0 && ask.Priority != nil, "an ask has a negative count or no priority: %v", ask)
		}
	}
	if len(w.violations) == 0 {
		status, diagnostics := w.cluster.Outcome(w.app)
		w.check(status == yarn.FinalSucceeded, "the application ended as %v: %s", status, diagnostics)
	}
}

// endless reports whether a container is a service, which ends only when told to.
// A client that loses track of one leaves it running.
func (w *world) endless(id yarn.ContainerID) bool {
	return roll(w.seed, "endless"+id.String()).chance(25)
}

func (w *world) runContainer(ctx context.Context, p *yarntest.Process) int {
	d := roll(w.seed, "run"+p.ID.String())
	r := &run{exit: pick(d, 0, 0, 0, 1, 42)}
	w.truth.Lock()
	w.check(w.runs[p.ID] == nil, "%v runs twice", p.ID)
	w.runs[p.ID] = r
	w.truth.Unlock()

	length := d.upTo(12 * time.Second)
	if w.endless(p.ID) {
		length = time.Hour
	}
	finished := pause(ctx, length)
	if !finished {
		time.Sleep(d.upTo(250 * time.Millisecond))
	}
	w.truth.Lock()
	defer w.truth.Unlock()
	r.ended, r.cut = true, !finished
	if !finished {
		return 143
	}
	return r.exit
}

// runOf returns a copy of what a container did, and whether it ran at all.
func (w *world) runOf(id yarn.ContainerID) (run, bool) {
	w.truth.Lock()
	defer w.truth.Unlock()
	if r := w.runs[id]; r != nil {
		return *r, true
	}
	return run{}, false
}

func (w *world) running() (ids []yarn.ContainerID) {
	w.truth.Lock()
	defer w.truth.Unlock()
	for _, id := range slices.SortedFunc(maps.Keys(w.runs), yarn.ContainerID.Compare) {
		if !w.runs[id].ended {
			ids = append(ids, id)
		}
	}
	return ids
}

func (w *world) mark(hosts map[string]bool, host string) {
	w.truth.Lock()
	defer w.truth.Unlock()
	hosts[host] = true
}

func (w *world) marked(hosts map[string]bool, host string) bool {
	w.truth.Lock()
	defer w.truth.Unlock()
	return hosts[host]
}

// trace gives every call a travel time each way, which opens the windows in
// which news crosses, and keeps concurrent calls from landing at one instant.
func (w *world) trace(ctx context.Context, call yarn.Call) (context.Context, func(error)) {
	d := roll(w.seed, fmt.Sprint(time.Since(w.start), call))
	time.Sleep(d.upTo(50 * time.Millisecond))
	return ctx, func(err error) {
		if err == nil && call.Method == "allocate" {
			w.heartbeats.Add(1)
		}
		time.Sleep(d.upTo(50 * time.Millisecond))
	}
}
