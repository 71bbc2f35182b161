package convert

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// Queue converts a queue and those below it.
func Queue(m *protocol.QueueInfo) yarn.QueueReport { return queueBelow("", m) }

func queueBelow(parent string, m *protocol.QueueInfo) yarn.QueueReport {
	path := queuePath(parent, m)
	queue := yarn.QueueReport{
		Name:                         path[strings.LastIndex(path, ".")+1:],
		Path:                         path,
		State:                        enum[yarn.QueueState](m.State),
		Capacity:                     fraction(m.GetCapacity()),
		MaxCapacity:                  fraction(m.GetMaximumCapacity()),
		UsedCapacity:                 fraction(m.GetCurrentCapacity()),
		Weight:                       fraction(m.GetWeight()),
		Shares:                       queueShares(m.GetQueueConfigurationsMap()),
		DefaultPartition:             yarn.PartitionOf(m.GetDefaultNodeLabelExpression()),
		PreemptionDisabled:           m.GetPreemptionDisabled(),
		IntraQueuePreemptionDisabled: m.GetIntraQueuePreemptionDisabled(),
		Stats:                        queueStats(m.GetQueueStatistics()),
	}
	limit := m.GetMaxParallelApps()
	if m.GetSchedulerType() == "FairScheduler" {
		limit = m.GetMaxRunningApp()
		// This scheduler stores "may be preempted" in the field that means the opposite.
		queue.PreemptionDisabled = !queue.PreemptionDisabled
		queue.Fair = fairShare(m)
	}
	if limit > 0 && limit < math.MaxInt32 {
		queue.MaxRunningApps = int(limit)
	}
	for _, label := range slices.Sorted(slices.Values(m.GetAccessibleNodeLabels())) {
		switch label = strings.TrimSpace(label); label {
		case "":
		case "*":
			queue.AllPartitions = true
		default:
			queue.Partitions = append(queue.Partitions, yarn.Partition(label))
		}
	}
	for _, child := range m.GetChildQueues() {
		queue.Children = append(queue.Children, queueBelow(path, child))
	}
	slices.SortFunc(queue.Children, func(a, b yarn.QueueReport) int { return cmp.Compare(a.Name, b.Name) })
	return queue
}

// queuePath copes with the Fair Scheduler, whose names are paths, and with an old Capacity
// Scheduler, which gives no path.
func queuePath(parent string, m *protocol.QueueInfo) string {
	name := m.GetQueueName()
	switch {
	case m.GetQueuePath() != "":
		return m.GetQueuePath()
	case parent == "" || strings.Contains(name, "."):
		return name
	default:
		return parent + "." + name
	}
}

func fairShare(m *protocol.QueueInfo) yarn.FairShare {
	share := yarn.FairShare{
		Min:    amounts(m.GetMinResourceMemory(), int64(m.GetMinResourceVcore())),
		Max:    amounts(m.GetMaxResourceMemory(), int64(m.GetMaxResourceVcore())),
		Steady: amounts(m.GetSteadyFairShareMemory(), int64(m.GetSteadyFairShareVcore())),
	}
	// Hadoop 3.5.0 writes the most vcores over the field for the least.
	if m.MaxResourceVcore == nil {
		share.Min.VCores, share.Max.VCores = 0, share.Min.VCores
	}
	return share
}

func queueShares(list []*protocol.QueueConfigurationsMap) map[yarn.Partition]yarn.QueueShare {
	if len(list) == 0 {
		return nil
	}
	shares := make(map[yarn.Partition]yarn.QueueShare, len(list))
	for _, entry := range list {
		m := entry.GetQueueConfigurations()
		shares[yarn.PartitionOf(entry.GetPartitionName())] = yarn.QueueShare{
			Capacity:            fraction(m.GetCapacity()),
			MaxCapacity:         fraction(m.GetMaxCapacity()),
			AbsoluteCapacity:    fraction(m.GetAbsoluteCapacity()),
			AbsoluteMaxCapacity: fraction(m.GetAbsoluteMaxCapacity()),
			Guaranteed:          m.GetEffectiveMinCapacity().Value(),
			Max:                 m.GetEffectiveMaxCapacity().Value(),
			MaxMasterShare:      fraction(m.GetMaxAmPercentage()),
		}
	}
	return shares
}

func queueStats(m *protocol.QueueStatistics) yarn.QueueStats {
	return yarn.QueueStats{
		SubmittedApps:       m.GetNumAppsSubmitted(),
		PendingApps:         m.GetNumAppsPending(),
		RunningApps:         m.GetNumAppsRunning(),
		CompletedApps:       m.GetNumAppsCompleted(),
		KilledApps:          m.GetNumAppsKilled(),
		FailedApps:          m.GetNumAppsFailed(),
		ActiveUsers:         m.GetNumActiveUsers(),
		Available:           amounts(m.GetAvailableMemoryMb(), m.GetAvailableVcores()),
		Allocated:           amounts(m.GetAllocatedMemoryMb(), m.GetAllocatedVcores()),
		Pending:             amounts(m.GetPendingMemoryMb(), m.GetPendingVcores()),
		Reserved:            amounts(m.GetReservedMemoryMb(), m.GetReservedVcores()),
		AllocatedContainers: m.GetAllocatedContainers(),
		PendingContainers:   m.GetPendingContainers(),
		ReservedContainers:  m.GetReservedContainers(),
	}
}
