package client

import (
	"context"
	"strings"

	"github.com/yarnkit/yarnkit/internal/rmweb"
	"github.com/yarnkit/yarnkit/internal/webclient"
	"github.com/yarnkit/yarnkit/yarn"
)

// QueueUsage returns what each queue holds in each partition, by the queue's path. It asks the
// ResourceManager's web service, because [Client.Queue] can count only the default partition. Under
// the Fair Scheduler, which has no partitions, it is empty.
func (c *Client) QueueUsage(ctx context.Context) (map[string]map[yarn.Partition]yarn.Resource, error) {
	web, closeWeb, err := c.webService()
	if err != nil {
		return nil, err
	}
	defer closeWeb()
	queues, err := web.Queues(ctx)
	if err != nil {
		return nil, err
	}
	usage := make(map[string]map[yarn.Partition]yarn.Resource, len(queues))
	for path, use := range queues {
		usage[path] = use.Partitions
	}
	return usage, nil
}

func (c *Client) webService() (_ *rmweb.Client, closeWeb func(), _ error) {
	web, err := webclient.New(c.conf, webclient.Options{Credentials: c.opts.Credentials, Logger: c.opts.Logger, Dial: c.opts.Dial})
	if err != nil {
		return nil, nil, err
	}
	return rmweb.New(c.conf, web), web.Close, nil
}

// clusterState is all that an explanation draws on.
type clusterState struct {
	report yarn.ApplicationReport
	nodes  []yarn.NodeReport
	// queues are the application's queue and then its ancestors. It is empty for a queue that the
	// scheduler hides, such as a reservation's.
	queues []yarn.Queue
	// shared holds the partitions that lend their idle nodes to the default one.
	shared map[yarn.Partition]bool
	// use is empty where the web service is out of reach.
	use map[string]rmweb.QueueUse
}

func (c *Client) survey(ctx context.Context, web *rmweb.Client, report yarn.ApplicationReport) (*clusterState, error) {
	state := &clusterState{report: report, shared: map[yarn.Partition]bool{}}
	var err error
	state.nodes, err = c.Nodes(ctx, yarn.NodeRunning, yarn.NodeUnhealthy, yarn.NodeLost,
		yarn.NodeDecommissioning, yarn.NodeDecommissioned, yarn.NodeShutdown)
	if err != nil {
		return nil, err
	}
	root, err := c.Queue(ctx, "root")
	if err != nil {
		return nil, err
	}
	state.queues = lineage(root, report.Queue)
	partitions, err := c.Partitions(ctx)
	if err != nil {
		return nil, err
	}
	for _, p := range partitions {
		state.shared[p.Partition] = !p.Exclusive
	}
	if state.use, err = web.Queues(ctx); err != nil {
		c.opts.Logger.DebugContext(ctx, "explaining without user limits or the use of labelled partitions", "error", err)
	}
	return state, ctx.Err()
}

// lineage returns the leaf queue of that name or path, followed by its ancestors up to q.
func lineage(q yarn.Queue, name string) []yarn.Queue {
	if len(q.Children) == 0 && (q.Path == name || strings.HasSuffix(q.Path, "."+name)) {
		return []yarn.Queue{q}
	}
	for _, child := range q.Children {
		if found := lineage(child, name); found != nil {
			return append(found, q)
		}
	}
	return nil
}
