package simulation

import (
	"context"
	"fmt"
	"time"

	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

const steps = 60

// A move is something that the user or the cluster may do.
type move struct {
	weight int
	do     func(*world, dice)
}

var userMoves = []move{
	{16, asMaster((*master).request)},
	{3, asMaster((*master).cancel)},
	{3, asMaster((*master).release)},
	{2, asMaster((*master).stop)},
	{1, asMaster((*master).askStatus)},
	{2, asMaster((*master).toggleBlacklist)},
	{1, asMaster((*master).dawdle)},
}

var faultMoves = []move{
	{10, (*world).spoilCalls},
	{4, (*world).restartManager},
	{3, (*world).preempt},
	{2, (*world).disconnect},
	{2, (*world).restartNode},
	{1, (*world).loseNode},
	{2, (*world).rollKeys},
	{1, (*world).holdGrants},
	{1, (*world).crashMaster},
}

// play makes random moves, and then lets the faults heal. Each seed leaves out
// some kinds of fault, so that the others are seen both alone and together.
func (w *world) play(ctx context.Context) {
	d := roll(w.seed, "script")
	var deck []move
	for i, m := range append(userMoves[:len(userMoves):len(userMoves)], faultMoves...) {
		if i >= len(userMoves) && d.chance(30) {
			continue
		}
		for range m.weight {
			deck = append(deck, m)
		}
	}
	tempo := pick(d, 300*time.Millisecond, time.Second, 4*time.Second)
	for i := range steps {
		if !pause(ctx, d.upTo(tempo)) {
			return
		}
		pick(d, deck...).do(w, roll(w.seed, fmt.Sprint("step", i)))
	}
	pause(ctx, 2*time.Second)
	w.cluster.ClearFaults()
	pause(ctx, time.Until(w.healed))
	w.note("calm")
	w.calm.Store(true)
}

// lasts puts the calm off until a fault is over.
func (w *world) lasts(d time.Duration) {
	if end := time.Now().Add(d); !w.calm.Load() && end.After(w.healed) {
		w.healed = end
	}
}

// asMaster makes a move inside a callback of the current attempt, if there is one.
func asMaster(do func(*master, dice)) func(*world, dice) {
	return func(w *world, d dice) {
		if m := w.master.Load(); m != nil {
			m.rm.Post(func(context.Context) { do(m, d) })
		}
	}
}

func (w *world) spoilCalls(d dice) {
	w.spoil(d, pick(d, "allocate", "allocate", "allocate", "registerApplicationMaster", "getClusterNodes",
		"startContainers", "startContainers", "stopContainers", "getContainerStatuses"))
}

func (w *world) spoil(d dice, method string) {
	fault := yarntest.Fault{Method: method, Times: pick(d, 1, 1, 2, 3), After: d.chance(50)}
	toNode := method == "startContainers" || method == "stopContainers" || method == "getContainerStatuses"
	switch d.IntN(5) {
	case 0:
		fault.Delay = d.upTo(15 * time.Second)
		w.lasts(fault.Delay + 2*time.Second)
		for _, node := range w.cluster.Nodes() {
			if toNode {
				w.mark(w.disturbed, node.Host)
			}
		}
	case 1:
		class := pick(d, "org.apache.hadoop.ipc.RetriableException", "org.apache.hadoop.ipc.StandbyException")
		if toNode {
			class = pick(d, "org.apache.hadoop.yarn.exceptions.NMNotYetReadyException", "org.apache.hadoop.yarn.exceptions.YarnException")
		}
		fault.Err = &yarn.RemoteError{Class: class, Message: "injected"}
	default:
		fault.Drop = true
	}
	w.note("fault: %d x %s after=%t drop=%t delay=%v err=%v", fault.Times, method, fault.After, fault.Drop, fault.Delay, fault.Err)
	w.check(w.cluster.Inject(fault) == nil, "the fault was refused")
}

func (w *world) restartManager(d dice) {
	outage := yarntest.Outage{Down: d.upTo(longestFault / 2), Rejoin: d.upTo(longestFault / 2)}
	w.lasts(outage.Down + outage.Rejoin)
	if d.chance(50) {
		w.note("fault: restart %+v", outage)
		w.cluster.Restart(outage)
		return
	}
	w.note("fault: fail over %+v", outage)
	w.check(w.cluster.FailOver(outage) == nil, "the failover was refused")
}

func (w *world) preempt(d dice) {
	if held := w.cluster.Held(w.app); len(held) > 0 {
		victim := pick(d, held[len(held)-1], pick(d, held...)).ID // the newest may not have been fetched
		w.note("fault: preempt %v: %v", victim, w.cluster.Preempt(victim))
	}
}

func (w *world) disconnect(dice) {
	w.note("fault: disconnect")
	w.cluster.Disconnect()
}

func (w *world) restartNode(d dice) {
	node, down := pick(d, w.cluster.Nodes()...), d.upTo(longestFault)
	w.lasts(down)
	w.mark(w.disturbed, node.Host)
	w.note("fault: restart %v for %v: %v", node, down, w.cluster.RestartNode(node, down))
}

func (w *world) loseNode(d dice) {
	all := w.cluster.Nodes()
	node := pick(d, all[1:len(all)-1]...)
	w.mark(w.disturbed, node.Host)
	w.mark(w.lost, node.Host)
	w.note("fault: lose %v: %v", node, w.cluster.LoseNode(node))
}

// rollKeys retires the key before last. A real overlap outlasts any outage that
// an attempt survives, so this waits until a heartbeat has fetched the last one.
func (w *world) rollKeys(dice) {
	const surelyFresh = 3 // one reply may have been under way, and one a replay
	if w.heartbeats.Load() >= surelyFresh {
		w.note("fault: roll keys")
		w.reach("key roll")
		w.heartbeats.Store(0)
		w.cluster.RollKeys(24 * time.Hour)
	}
}

func (w *world) holdGrants(d dice) {
	hold := d.upTo(longestFault)
	w.lasts(hold)
	w.note("fault: hold grants for %v", hold)
	time.AfterFunc(hold, w.cluster.HoldGrants())
}

func (w *world) crashMaster(d dice) {
	if d.chance(40) { // the way to late survivors
		w.restartManager(d)
	}
	w.note("fault: crash the master")
	w.crash()
	if m := w.master.Load(); m != nil && d.chance(70) { // otherwise it lives on until it is told
		m.kill()
	}
}

func (w *world) crash() {
	w.crashes.Add(1)
	w.heartbeats.Store(0)
	w.check(w.cluster.CrashMaster(w.app) == nil, "the crash was refused")
}
