package yarn

import (
	"iter"
	"slices"
)

// QueueState says whether a queue takes new applications. The numbers are Hadoop's own.
type QueueState int32

// The states of a queue. The zero value is none of them.
const (
	QueueStopped QueueState = iota + 1
	QueueRunning
	// QueueDraining is a stopped queue that still has applications.
	QueueDraining
)

var queueStateNames = []string{"UNKNOWN", "STOPPED", "RUNNING", "DRAINING"}

// String returns Hadoop's name for the state.
func (s QueueState) String() string { return enumName(s, queueStateNames...) }

// MarshalText writes the name.
func (s QueueState) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// QueueReport describes one of the scheduler's queues, and those below it.
type QueueReport struct {
	// Name is the last part of Path, which is a name such as "root.research.batch". Up to Hadoop
	// 3.3.6 the Capacity Scheduler gives no paths, so there Path starts at the queue that was asked for.
	Name, Path string
	State      QueueState

	// Capacity is the queue's guarantee and MaxCapacity its limit, as fractions of its parent's
	// share of [DefaultPartition]. Under the Fair Scheduler, Capacity is the present fair share of
	// the cluster's memory, and MaxCapacity is zero.
	Capacity, MaxCapacity float32
	// UsedCapacity is what the queue holds as a fraction of Capacity. It exceeds 1 while the queue
	// borrows.
	UsedCapacity float32
	// Weight is zero unless the queue's share is set by weight.
	Weight float32
	// Shares is the queue's part of each partition, under the Capacity Scheduler.
	Shares map[Partition]QueueShare
	// Fair is the queue's part of the cluster, under the Fair Scheduler.
	Fair FairShare `json:",omitzero"`

	// Partitions lists the labels that the queue may use, unless it may use AllPartitions.
	// [DefaultPartition] is open to every queue, and is not listed.
	Partitions    []Partition
	AllPartitions bool
	// DefaultPartition is what an application inherits if it names none.
	DefaultPartition Partition

	// MaxRunningApps is zero where there is no limit.
	MaxRunningApps int
	// PreemptionDisabled shields the queue's containers from other queues, and
	// IntraQueuePreemptionDisabled from its own applications.
	PreemptionDisabled, IntraQueuePreemptionDisabled bool

	Stats QueueStats
	// Children are sorted by name. Only a queue without any takes applications.
	Children []QueueReport
}

// CanUse reports whether the queue has access to a partition. It may still have no capacity there.
func (q QueueReport) CanUse(p Partition) bool {
	return p.Label() == "" || q.AllPartitions || slices.Contains(q.Partitions, p)
}

// All yields q and every queue below it, each before its children.
func (q QueueReport) All() iter.Seq[QueueReport] {
	return func(yield func(QueueReport) bool) { q.walk(yield) }
}

func (q QueueReport) walk(yield func(QueueReport) bool) bool {
	if !yield(q) {
		return false
	}
	for _, child := range q.Children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// QueueShare is a queue's part of one partition.
type QueueShare struct {
	// Capacity and MaxCapacity are fractions of the parent's share.
	Capacity, MaxCapacity float32
	// AbsoluteCapacity and AbsoluteMaxCapacity are fractions of the whole partition.
	AbsoluteCapacity, AbsoluteMaxCapacity float32
	// Guaranteed and Max are the same two as amounts, for the nodes that the partition has now.
	// They are zero on Hadoop 2.
	Guaranteed, Max Resource
	// MaxMasterShare is the fraction of the queue that ApplicationMasters may hold.
	MaxMasterShare float32
}

// FairShare is a queue's part of the cluster under the Fair Scheduler, in memory and vcores.
type FairShare struct {
	// Min is the queue's guarantee, and Max its limit. Hadoop 3.5.0 does not report the vcores of
	// Min, so they are zero.
	Min, Max Resource
	// Steady is the share that the queue would have if every queue were busy.
	Steady Resource
}

// QueueStats counts a queue's applications, and its memory, vcores and containers in
// [DefaultPartition].
type QueueStats struct {
	SubmittedApps, PendingApps, RunningApps, CompletedApps, KilledApps, FailedApps int64
	ActiveUsers                                                                    int64

	Available, Allocated, Pending, Reserved                    Resource
	AllocatedContainers, PendingContainers, ReservedContainers int64
}

// QueueRights is what a user may do in a queue.
type QueueRights struct {
	Submit, Administer bool
}
