package client

import (
	"context"
	"strings"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/web/rm"
	"github.com/yarnkit/yarnkit/yarn"
)

// clusterState is all that an explanation draws on.
type clusterState struct {
	report yarn.ApplicationReport
	nodes  []yarn.NodeReport
	// queues are the application's queue and then its ancestors. It is empty for a queue that the
	// scheduler hides, such as a reservation's.
	queues []yarn.QueueReport
	// shared holds the partitions that lend their idle nodes to the default one.
	shared map[yarn.Partition]bool
	// use is empty where the web service is out of reach.
	use map[string]rm.QueueUse
}

func (c *Client) survey(ctx context.Context, web *rm.Client, report yarn.ApplicationReport) (*clusterState, error) {
	state := &clusterState{report: report, shared: map[yarn.Partition]bool{}}
	var err error
	state.nodes, err = c.Nodes(ctx, yarn.NodeRunning, yarn.NodeUnhealthy, yarn.NodeLost,
		yarn.NodeDecommissioning, yarn.NodeDecommissioned, yarn.NodeShutdown)
	if err != nil {
		return nil, err
	}
	root, err := c.Queue(ctx, RootQueue)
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
		c.options.Logger.DebugContext(ctx, "explaining without user limits or the use of labelled partitions", "error", err)
	}
	return state, pace.ContextError(ctx)
}

// lineage returns the leaf queue of that name or path, followed by its ancestors up to q.
func lineage(q yarn.QueueReport, name string) []yarn.QueueReport {
	if len(q.Children) == 0 && (q.Path == name || strings.HasSuffix(q.Path, "."+name)) {
		return []yarn.QueueReport{q}
	}
	for _, child := range q.Children {
		if found := lineage(child, name); found != nil {
			return append(found, q)
		}
	}
	return nil
}
