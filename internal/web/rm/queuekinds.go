package rm

import (
	"cmp"
	"context"

	"github.com/yarnkit/yarnkit/internal/web"
)

// QueueKind is what RPC does not tell about a queue of the Capacity Scheduler.
type QueueKind struct {
	// Parent is true even for a parent that has no children yet.
	Parent bool
	// Dynamic is true if the scheduler made the queue on demand.
	Dynamic bool
	// CreatesNamed is true if a submission can name a new child (auto-queue-creation-v2.enabled).
	CreatesNamed bool
	// CreatesMapped is true if only queue mappings lead to its children (auto-create-child-queue.enabled).
	CreatesMapped bool
}

type queueKindInfo struct {
	QueueName, QueuePath                               string
	QueueType, CreationMethod, AutoCreationEligibility string
	Queues                                             struct{ Queue web.List[queueKindInfo] }
}

// QueueKinds returns the kind of each queue, by path. It is empty unless the Capacity Scheduler
// of Hadoop 3.4 or later answers, and not through a Router.
func (c *Client) QueueKinds(ctx context.Context) (map[string]QueueKind, error) {
	var reply struct {
		Scheduler struct{ SchedulerInfo queueKindInfo }
	}
	if err := c.get(ctx, "/scheduler", &reply); err != nil {
		return nil, err
	}
	kinds := map[string]QueueKind{}
	if root := reply.Scheduler.SchedulerInfo; root.QueueType != "" {
		root.collect(root.QueueName, kinds)
	}
	return kinds, nil
}

func (q queueKindInfo) collect(path string, kinds map[string]QueueKind) {
	kinds[path] = QueueKind{
		Parent:        q.QueueType == "parent",
		Dynamic:       q.CreationMethod != "" && q.CreationMethod != "static",
		CreatesNamed:  q.AutoCreationEligibility == "flexible",
		CreatesMapped: q.AutoCreationEligibility == "legacy",
	}
	for _, child := range q.Queues.Queue {
		child.collect(cmp.Or(child.QueuePath, path+"."+child.QueueName), kinds)
	}
}
