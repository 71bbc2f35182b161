package embedded

import (
	"context"
	"maps"
	"slices"

	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/scheduler"
)

// GetQueueInfo describes a queue. An unknown one gives no information and no error.
func (s clientService) GetQueueInfo(ctx context.Context, request *protocol.GetQueueInfoRequest) (*protocol.GetQueueInfoResponse, error) {
	queue := s.queue(request.GetQueueName())
	if queue == nil && request.GetQueueName() != "root" {
		return &protocol.GetQueueInfoResponse{}, nil
	}
	info := s.queueInfo(queue)
	if queue == nil && request.GetIncludeChildQueues() {
		for i := range s.config.Queues {
			info.ChildQueues = append(info.ChildQueues, s.queueInfo(&s.config.Queues[i]))
		}
	}
	for _, app := range s.live {
		if request.GetIncludeApplications() && (queue == nil || app.queue == queue) {
			info.Applications = append(info.Applications, s.report(app, rpc.CallerFrom(ctx).User))
		}
	}
	return &protocol.GetQueueInfoResponse{QueueInfo: info}, nil
}

// queueInfo describes a queue, or the root for nil. The queues that may use a
// partition have equal shares of it, and each may grow to the whole.
func (c *Cluster) queueInfo(queue *Queue) *protocol.QueueInfo {
	info := &protocol.QueueInfo{
		QueueName: new("root"), QueuePath: new("root"), AccessibleNodeLabels: []string{"*"},
		State: protocol.QueueState_Q_RUNNING.Enum(), SchedulerType: new("CapacityScheduler"),
		Capacity: new(c.share(queue, "")), MaximumCapacity: new(float32(1)), CurrentCapacity: new(float32(0)),
		QueueStatistics: c.statistics(queue),
	}
	if queue != nil {
		info.QueueName, info.QueuePath, info.AccessibleNodeLabels = new(queue.Name), new(queue.path()), queue.Partitions
		if queue.Default != "" {
			info.DefaultNodeLabelExpression = new(queue.Default)
		}
	}
	if memory := c.scheduler.Usage("").Capacity[scheduler.Memory]; memory > 0 {
		info.CurrentCapacity = new(float32(info.GetQueueStatistics().GetAllocatedMemoryMb()) / float32(memory) / info.GetCapacity())
	}
	for _, partition := range append([]string{""}, slices.Sorted(maps.Keys(c.config.Partitions))...) {
		share, whole := c.share(queue, partition), c.scheduler.Usage(partition).Capacity
		if share == 0 {
			continue
		}
		guaranteed := slices.Clone(whole)
		for i := range guaranteed {
			guaranteed[i] = int64(float64(guaranteed[i]) * float64(share))
		}
		info.QueueConfigurationsMap = append(info.QueueConfigurationsMap, &protocol.QueueConfigurationsMap{
			PartitionName: &partition,
			QueueConfigurations: &protocol.QueueConfigurations{
				Capacity: &share, AbsoluteCapacity: &share,
				MaxCapacity: new(float32(1)), AbsoluteMaxCapacity: new(float32(1)), MaxAmPercentage: new(float32(1)),
				EffectiveMinCapacity: c.types.encode(guaranteed), EffectiveMaxCapacity: c.types.encode(whole),
			},
		})
	}
	return info
}

func (q *Queue) mayUse(partition string) bool {
	return partition == "" || slices.Contains(q.Partitions, partition) || slices.Contains(q.Partitions, "*")
}

func (c *Cluster) share(queue *Queue, partition string) float32 {
	if queue == nil {
		return 1
	}
	if !queue.mayUse(partition) {
		return 0
	}
	var users float32
	for i := range c.config.Queues {
		if c.config.Queues[i].mayUse(partition) {
			users++
		}
	}
	return 1 / users
}

// statistics counts a queue's use of the default partition.
func (c *Cluster) statistics(queue *Queue) *protocol.QueueStatistics {
	used, pending := make(scheduler.Amounts, len(c.types)), make(scheduler.Amounts, len(c.types))
	var running, waiting, held, asked int64
	for _, app := range c.live {
		if queue != nil && app.queue != queue {
			continue
		}
		if app.current().awaitsMaster() {
			waiting++
		} else {
			running++
		}
		for _, a := range app.containers {
			if a.node.Partition == "" {
				used.Add(a.size, 1)
				held++
			}
		}
		for _, ask := range app.current().demand.Asks() {
			if ask.Location == scheduler.Anywhere && ask.Partition == "" {
				pending.Add(ask.Size, int64(ask.Count))
				asked += int64(ask.Count)
			}
		}
	}
	free := c.scheduler.Free("")
	return &protocol.QueueStatistics{
		NumAppsRunning: &running, NumAppsPending: &waiting, AllocatedContainers: &held, PendingContainers: &asked,
		AllocatedMemoryMb: &used[scheduler.Memory], AllocatedVcores: &used[scheduler.VCores],
		PendingMemoryMb: &pending[scheduler.Memory], PendingVcores: &pending[scheduler.VCores],
		AvailableMemoryMb: &free[scheduler.Memory], AvailableVcores: &free[scheduler.VCores],
	}
}

// GetQueueUserAcls gives everyone every right, as a cluster without ACLs does.
func (s clientService) GetQueueUserAcls(context.Context, *protocol.GetQueueUserAclsInfoRequest) (*protocol.GetQueueUserAclsInfoResponse, error) {
	rights := []protocol.QueueACL{protocol.QueueACL_QACL_SUBMIT_APPLICATIONS, protocol.QueueACL_QACL_ADMINISTER_QUEUE}
	reply := &protocol.GetQueueUserAclsInfoResponse{QueueUserAcls: []*protocol.QueueUserACLInfo{{QueueName: new("root"), UserAcls: rights}}}
	for i := range s.config.Queues {
		reply.QueueUserAcls = append(reply.QueueUserAcls, &protocol.QueueUserACLInfo{QueueName: new(s.config.Queues[i].path()), UserAcls: rights})
	}
	return reply, nil
}
