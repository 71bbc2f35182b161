package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
)

// queueNode is a queue as the command prints it.
type queueNode struct {
	Name, Path               string
	State                    yarn.QueueState
	RunningApps, PendingApps int64
	Partitions               []partitionUse
	Children                 []queueNode `json:",omitempty"`
}

// partitionUse is a queue's use of one partition, against its capacity there.
type partitionUse struct {
	Partition yarn.Partition
	// Used is nil if it is not known.
	Used            *yarn.Resource
	Guaranteed, Max yarn.Resource
}

func (c *cli) queuesCommand() *cobra.Command {
	return c.forCluster(&cobra.Command{
		Use:   "queues",
		Short: "Show the queue tree, with use against capacity",
		Long: "Show the queue tree, with each queue's use of each partition in which it has a share.\n" +
			"The table gives memory; --json gives every resource type.",
		Example: `  yarnkit queues
  yarnkit queues --json | jq '.Children[].Path'`,
	}, func(ctx context.Context, rm *client.Client) error {
		root, err := rm.Queue(ctx, "root")
		if err != nil {
			return err
		}
		nodes, err := rm.Nodes(ctx, yarn.NodeRunning)
		if err != nil {
			return err
		}
		tree := queueTree{totals: map[yarn.Partition]yarn.Resource{}}
		for _, node := range nodes {
			tree.totals[node.Partition] = tree.totals[node.Partition].Add(node.Capacity)
		}
		if len(root.Shares) > 1 {
			if tree.usage, err = rm.QueueUsage(ctx); err != nil {
				c.note("yarnkit: the use of labelled partitions is not known: %v", err)
			}
		}
		top := tree.describe(root)
		if c.json {
			return c.out.json(top)
		}
		heading := []any{"QUEUE", "STATE", "RUNNING", "PENDING", "PARTITION", "USED MB", "GUARANTEED MB", "MAX MB", "OF GUARANTEE"}
		return c.out.table(append([][]any{heading}, top.rows("", "")...))
	})
}

// queueTree holds what a queue's own report leaves out.
type queueTree struct {
	totals map[yarn.Partition]yarn.Resource
	usage  map[string]map[yarn.Partition]yarn.Resource
}

func (t queueTree) describe(q yarn.QueueReport) queueNode {
	node := queueNode{Name: q.Name, Path: q.Path, State: q.State, RunningApps: q.Stats.RunningApps, PendingApps: q.Stats.PendingApps}
	unlabelled := partitionUse{yarn.DefaultPartition, &q.Stats.Allocated, q.Fair.Steady, q.Fair.Max.Min(t.totals[yarn.DefaultPartition])}
	if q.Fair.Max.IsZero() {
		share, found := q.Shares[yarn.DefaultPartition]
		if !found {
			share = yarn.QueueShare{AbsoluteCapacity: q.Capacity, AbsoluteMaxCapacity: q.MaxCapacity}
		}
		unlabelled.Guaranteed, unlabelled.Max = t.amounts(yarn.DefaultPartition, share)
	}
	node.Partitions = []partitionUse{unlabelled}

	for _, p := range slices.Sorted(maps.Keys(q.Shares)) {
		use := partitionUse{Partition: p}
		use.Guaranteed, use.Max = t.amounts(p, q.Shares[p])
		used := t.usage[q.Path][p]
		if len(t.usage) > 0 {
			use.Used = &used
		}
		// A queue can hold borrowed containers in a partition that it may not ask for.
		if p != yarn.DefaultPartition && (q.CanUse(p) || !used.IsZero()) {
			node.Partitions = append(node.Partitions, use)
		}
	}
	for _, child := range q.Children {
		node.Children = append(node.Children, t.describe(child))
	}
	return node
}

// amounts returns the share's resources. An old cluster gives only fractions, from which they are then computed.
func (t queueTree) amounts(p yarn.Partition, share yarn.QueueShare) (guaranteed, most yarn.Resource) {
	part := func(fraction float32) yarn.Resource { return t.totals[p].Mul(float64(fraction), yarn.RoundDown) }
	return cmp.Or(share.Guaranteed, part(share.AbsoluteCapacity)), cmp.Or(share.Max, part(share.AbsoluteMaxCapacity))
}

// rows draws the queue and its children. The queue's own line starts with branch, and later lines with trunk.
func (q queueNode) rows(branch, trunk string) [][]any {
	var rows [][]any
	for i, p := range q.Partitions {
		row := []any{indented{branch, q.Name}, q.State, q.RunningApps, q.PendingApps}
		if i > 0 {
			row = []any{indented{trunk + strings.Repeat("│", min(1, len(q.Children))), ""}, "", "", ""}
		}
		used, share := "?", "-"
		if p.Used != nil {
			used = fmt.Sprint(p.Used.MemoryMB)
			if !p.Guaranteed.IsZero() {
				share = percent(float64(p.Used.MemoryMB) / float64(max(1, p.Guaranteed.MemoryMB)))
			}
		}
		rows = append(rows, append(row, cmp.Or(p.Partition.Label(), "-"), used, p.Guaranteed.MemoryMB, p.Max.MemoryMB, share))
	}
	for i, child := range q.Children {
		if i < len(q.Children)-1 {
			rows = append(rows, child.rows(trunk+"├─ ", trunk+"│  ")...)
		} else {
			rows = append(rows, child.rows(trunk+"└─ ", trunk+"   ")...)
		}
	}
	return rows
}
