package client

import (
	"fmt"
	"regexp"

	"github.com/yarnkit/yarnkit/internal/wire/phrase"
	"github.com/yarnkit/yarnkit/yarn"
)

// noCapacity goes by the queue's maximum, since a queue without a guarantee can still borrow.
// Only the Capacity Scheduler has shares.
func (q *inquiry) noCapacity() string {
	shares := q.queue().Shares
	if share := shares[q.Partition]; len(shares) == 0 || share.AbsoluteMaxCapacity > 0 || !share.Max.IsZero() {
		return ""
	}
	return fmt.Sprintf("queue %s may use 0%% of %s", q.queue().Path, describePartition(q.Partition))
}

// limit returns the most that a queue may hold in the ask's partition, or zero if that is not known.
func (q *inquiry) limit(queue yarn.QueueReport) yarn.Resource {
	share, found := queue.Shares[q.Partition]
	switch {
	case !found:
		return queue.Fair.Max
	case !share.Max.IsZero():
		return share.Max
	}
	var total yarn.Resource // Hadoop 2 gives only the fraction.
	for _, n := range q.nodes {
		if n.State == yarn.NodeRunning && n.Partition == q.Partition {
			total = total.Add(n.Capacity)
		}
	}
	return total.Mul(float64(share.AbsoluteMaxCapacity), yarn.RoundDown)
}

// exceeds ignores the types of which the limit says nothing.
func exceeds(amount, limit yarn.Resource) bool {
	for name, most := range limit.All() {
		if most > 0 && amount.Get(name) > most {
			return true
		}
	}
	return false
}

// where names the partition, unless it goes without saying.
func (q *inquiry) where() string {
	if q.Partition == yarn.DefaultPartition {
		return ""
	}
	return " in " + describePartition(q.Partition)
}

func (q *inquiry) exceedsQueue() string {
	if limit := q.limit(q.queue()); exceeds(q.Resource, limit) {
		return fmt.Sprintf("queue %s may hold only %s%s", q.queue().Path, describeLike(limit, q.Resource), q.where())
	}
	return ""
}

func (q *inquiry) queueFull() string {
	for _, queue := range q.queues {
		used, known := q.use[queue.Path].Partitions[q.Partition]
		if !known && q.Partition == yarn.DefaultPartition {
			used = queue.Stats.Allocated
		}
		// The root's limit is the nodes themselves, which have a check of their own.
		if limit := q.limit(queue); queue.Path != RootQueue && exceeds(used.Add(q.least()), limit) {
			return fmt.Sprintf("queue %s is full%s: it holds %s of its limit of %s",
				queue.Path, q.where(), describeLike(used, q.Resource), describeLike(limit, q.Resource))
		}
	}
	return ""
}

func (q *inquiry) userLimit() string {
	user := q.use[q.queue().Path].Users[q.report.User]
	if q.Partition != yarn.DefaultPartition || !exceeds(user.Used, yarn.Resource{MemoryMB: user.Limit.MemoryMB}) {
		return ""
	}
	return fmt.Sprintf("user %s holds %d MB of queue %s, past the %d MB that one user may (user-limit-factor)",
		q.report.User, user.Used.MemoryMB, q.queue().Path, user.Limit.MemoryMB)
}

// masterLimit reads the diagnostics, the only place where the schedulers tell of the limit on ApplicationMasters.
func (q *inquiry) masterLimit() string {
	words := q.report.Diagnostics
	number := func(pattern *regexp.Regexp) string {
		if match := pattern.FindStringSubmatch(words); match != nil {
			return match[1]
		}
		return "?"
	}
	switch {
	case !q.master:
		return ""
	case phrase.QueueMasterLimitExceeded.In(words):
		return fmt.Sprintf("the ApplicationMasters in queue %s%s already hold %s MB of the %s MB that they may (maximum-am-resource-percent)",
			q.report.Queue, q.where(), number(phrase.QueueMasterUsage), number(phrase.QueueMasterLimit))
	case phrase.UserMasterLimitExceeded.In(words):
		return fmt.Sprintf("the ApplicationMasters of user %s in queue %s%s may hold only %s MB (maximum-am-resource-percent)",
			q.report.User, q.report.Queue, q.where(), number(phrase.UserMasterLimit))
	case phrase.FairMasterShareExceeded.In(words):
		return fmt.Sprintf("the ApplicationMasters in queue %s hold as much as they may of its fair share (maxAMShare), with %s running",
			q.report.Queue, count(int(q.queue().Stats.RunningApps), "application"))
	}
	return ""
}
