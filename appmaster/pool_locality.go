package appmaster

import (
	"container/list"
	"slices"
	"strings"
	"time"
)

// A task that prefers some hosts waits in a line for each of them. A worker takes from its own
// host's line, and turns to other hosts' tasks only once it has been idle for LocalityWait.

const (
	defaultLocalityWait = 3 * time.Second
	// surveyTime is how long a feed may add tasks before the hosts for the first workers are chosen.
	surveyTime = 500 * time.Millisecond
)

// A Located input names the hosts on which its task runs best, as hadoopfs.Split does. A pool asks
// for workers there, and keeps the task for one of them for a while; see [PoolOptions.LocalityWait].
type Located interface {
	PreferredHosts() []string
}

// locality holds the tasks that prefer hosts and have never run. Master.mu guards it.
type locality struct {
	// all has a *locatedTask for each, oldest first, and so has byHost for each of their hosts.
	all    list.List
	byHost map[string]*list.List
	// first is when the first was added.
	first time.Time
	// settled is set once a host has been insisted on in vain. The pool then keeps whatever it is granted.
	settled bool
}

type locatedTask struct {
	task   *task
	inAll  *list.Element
	inHost map[string]*list.Element
}

func (l *locality) add(t *task, hosts []string) {
	if l.byHost == nil {
		l.byHost, l.first = make(map[string]*list.List), time.Now()
	}
	entry := &locatedTask{task: t, inHost: make(map[string]*list.Element, len(hosts))}
	entry.inAll = l.all.PushBack(entry)
	for _, host := range hosts {
		if host = strings.ToLower(host); host == "" || entry.inHost[host] != nil {
			continue
		}
		if l.byHost[host] == nil {
			l.byHost[host] = list.New()
		}
		entry.inHost[host] = l.byHost[host].PushBack(entry)
	}
}

// take removes the oldest task of a line from all lines. It returns nil if the line has none.
func (l *locality) take(line *list.List) *task {
	for line != nil && line.Len() > 0 {
		entry := line.Front().Value.(*locatedTask)
		l.all.Remove(entry.inAll)
		for host, element := range entry.inHost {
			if l.byHost[host].Remove(element); l.byHost[host].Len() == 0 {
				delete(l.byHost, host)
			}
		}
		if !entry.task.done {
			return entry.task
		}
	}
	return nil
}

// dispatchLocal gives idle workers the tasks that prefer their hosts.
func (p *pool) dispatchLocal(now time.Time) {
	p.dispatchLocated(now, func(w *poolWorker) *task {
		t := p.locality.take(p.locality.byHost[strings.ToLower(w.host())])
		w.roaming = w.roaming && t == nil
		return t
	})
}

// dispatchRemote gives other hosts' tasks to workers that have waited. Such a worker does not wait
// again until it has had a local task, so input that no node holds costs each worker one wait.
func (p *pool) dispatchRemote(now time.Time) {
	p.dispatchLocated(now, func(w *poolWorker) *task {
		if w.roaming = w.roaming || p.waitedEnough(now.Sub(w.since)); !w.roaming {
			return nil
		}
		return p.locality.take(&p.locality.all)
	})
}

// waitedEnough gives more time while workers are starting and some tasks have one on their host.
func (p *pool) waitedEnough(idle time.Duration) bool {
	if idle < p.options.LocalityWait {
		return false
	}
	if p.usable > p.connected && idle < slowStart {
		for host := range p.usableOn {
			if p.locality.byHost[strings.ToLower(host)] != nil {
				return false
			}
		}
	}
	return true
}

func (p *pool) dispatchLocated(now time.Time, choose func(*poolWorker) *task) {
	for i := len(p.idle) - 1; i >= 0 && p.locality.all.Len() > 0 && len(p.retries) < maxRetriesInLine; i-- {
		if w := p.idle[i]; p.takesNewTasks(w) {
			if t := choose(w); t != nil {
				p.assign(w, []*task{t}, now)
			}
		}
	}
}

// surveying reports whether more tasks should be seen before workers are asked for. Otherwise the
// first few would decide where all workers go.
func (p *pool) surveying() bool {
	return p.locality.all.Len() > 0 && p.feeding > 0 && p.hasRoom() && time.Since(p.locality.first) < surveyTime
}

// hostForRequest returns the host with the most waiting tasks for each worker, or "".
func (p *pool) hostForRequest() (best string) {
	if len(p.locality.byHost) == 0 {
		return ""
	}
	workers := p.workersByHost()
	var most float64
	for host, line := range p.locality.byHost {
		if line.Len() <= workers[host] || p.m.hosts.excluded(host) {
			continue
		}
		// A host without a worker goes before any that has one.
		share := float64(line.Len()) / (float64(workers[host]) + 1e-9)
		if share > most || share == most && host < best {
			best, most = host, share
		}
	}
	return best
}

// workersByHost counts the workers that the pool has, and those that it has asked for.
func (p *pool) workersByHost() map[string]int {
	workers := make(map[string]int)
	for host, n := range p.usableOn {
		workers[strings.ToLower(host)] += n
	}
	for _, r := range p.requests {
		workers[r.host]++
	}
	return workers
}

// worthInsisting reports whether a grant would leave the wanted host without a worker, and add one
// where there is one already. The scheduler does that when a node is a moment late with its heartbeat.
func (p *pool) worthInsisting(wanted, granted string) bool {
	granted = strings.ToLower(granted)
	if p.locality.settled || wanted == granted || p.locality.byHost[wanted] == nil {
		return false
	}
	workers := p.workersByHost()
	return workers[wanted] == 0 && workers[granted] > 0
}

// stopInsisting withdraws the strict requests whose time has passed.
func (p *pool) stopInsisting(now time.Time) {
	p.requests = slices.DeleteFunc(p.requests, func(r request) bool {
		overdue := !r.strictUntil.IsZero() && now.After(r.strictUntil)
		if overdue {
			r.Cancel()
			p.locality.settled = true
		}
		return overdue
	})
}
