package appmaster

import (
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
)

// maxBatch is the most tasks that a worker is given at once.
const maxBatch = 256

// dispatch gives tasks to idle workers, unless results are piling up. Tasks that have failed go
// first, each to a worker that is chosen for it.
func (p *pool) dispatch(now time.Time) {
	if len(p.idle) == 0 || p.resultsPileUp() {
		return
	}
	p.dispatchRetries(now)
	p.dispatchLocal(now)
	for len(p.retries) < maxRetriesInLine && p.next() != nil {
		w := p.workerForNewTasks()
		if w == nil {
			return
		}
		p.assign(w, p.takeBatch(w), now)
	}
	p.dispatchRemote(now)
}

// workerForNewTasks prefers the worker that was busy last, so that those in excess stay idle and
// are given back.
func (p *pool) workerForNewTasks() *poolWorker {
	for _, w := range slices.Backward(p.idle) {
		if p.takesNewTasks(w) {
			return w
		}
	}
	return nil
}

// takesNewTasks is false on a suspect host, while another host can run them.
func (p *pool) takesNewTasks(w *poolWorker) bool {
	hosts := &p.m.hosts
	return !hosts.excluded(w.host()) && (!hosts.suspect(w.host()) || !p.hasWorkerOutside(hosts.suspect))
}

// hasWorkerOutside reports whether the pool has a usable worker on a host that is neither unfit nor excluded.
func (p *pool) hasWorkerOutside(unfit func(host string) bool) bool {
	for host := range p.usableOn {
		if !unfit(host) && !p.m.hosts.excluded(host) {
			return true
		}
	}
	return false
}

// next returns the line whose first task is the next to run, or nil.
func (p *pool) next() *[]*task {
	for _, line := range [...]*[]*task{&p.returned, &p.queue} {
		for len(*line) > 0 && (*line)[0].done {
			pop(line)
		}
		if len(*line) > 0 {
			return line
		}
	}
	return nil
}

func pop(line *[]*task) *task {
	t := (*line)[0]
	(*line)[0], *line = nil, (*line)[1:]
	return t
}

// takeBatch takes as many tasks as the worker has shown that it runs quickly, and no more than its
// share of those that wait.
func (p *pool) takeBatch(w *poolWorker) []*task {
	most := min(w.batch, (len(p.returned)+len(p.queue)+p.usable-1)/p.usable)
	batch := make([]*task, 0, most)
	for size := 0; len(batch) < most && size < workerlink.FullMessage; {
		line := p.next()
		if line == nil || (*line)[0].alone && len(batch) > 0 {
			break
		}
		t := pop(line)
		if batch, size = append(batch, t), size+len(t.input); t.alone {
			break
		}
	}
	return batch
}

// assign sends tasks to an idle worker.
func (p *pool) assign(w *poolWorker, tasks []*task, now time.Time) {
	p.removeIdle(w)
	order := &pb.Order{TimeoutNanos: int64(p.options.TaskTimeout), Tasks: make([]*pb.Task, len(tasks))}
	for i, t := range tasks {
		t.worker, order.Tasks[i] = w, &pb.Task{Id: uint64(t.id), Input: t.input}
	}
	w.tasks, w.assigned, w.since, w.timedFrom = tasks, len(tasks), now, now
	w.link.send(order)
}

func (p *pool) removeIdle(w *poolWorker) {
	for i, other := range slices.Backward(p.idle) {
		if other == w {
			p.idle = slices.Delete(p.idle, i, i+1)
			return
		}
	}
}
