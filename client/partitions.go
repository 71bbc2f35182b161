package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// Partitions lists the cluster's node labels, sorted. [yarn.DefaultPartition] is not among them.
func (c *Client) Partitions(ctx context.Context) ([]yarn.PartitionReport, error) {
	reply, err := c.stub.GetClusterNodeLabels(ctx, &protocol.GetClusterNodeLabelsRequest{})
	if err != nil {
		return nil, err
	}
	reports := convert.Each(reply.GetNodeLabels(), func(label *protocol.NodeLabel) yarn.PartitionReport {
		return yarn.PartitionReport{Partition: yarn.PartitionOf(label.GetName()), Exclusive: label.GetIsExclusive()}
	})
	slices.SortFunc(reports, func(a, b yarn.PartitionReport) int { return cmp.Compare(a.Partition, b.Partition) })
	return reports, nil
}

// NodePartitions returns the partition of each node that has a label. An id with port 0 stands for
// an operator's mapping of a whole host.
func (c *Client) NodePartitions(ctx context.Context) (map[yarn.NodeID]yarn.Partition, error) {
	reply, err := c.stub.GetNodeToLabels(ctx, &protocol.GetNodesToLabelsRequest{})
	if err != nil {
		return nil, err
	}
	byNode := make(map[yarn.NodeID]yarn.Partition)
	for _, entry := range reply.GetNodeToLabels() {
		if partition := convert.NodePartition(entry.GetNodeLabels()); partition != yarn.DefaultPartition {
			byNode[entry.GetNodeId().Value()] = partition
		}
	}
	return byNode, nil
}

// PartitionNodes returns the sorted nodes of each of the partitions, or of all if none is named. It
// leaves out a partition that is unknown or empty, and [yarn.DefaultPartition]: [Client.Nodes] has
// the nodes of that one.
func (c *Client) PartitionNodes(ctx context.Context, partitions ...yarn.Partition) (map[yarn.Partition][]yarn.NodeID, error) {
	reply, err := c.stub.GetLabelsToNodes(ctx, &protocol.GetLabelsToNodesRequest{NodeLabels: convert.Each(partitions, yarn.Partition.Label)})
	if err != nil {
		return nil, err
	}
	byPartition := make(map[yarn.Partition][]yarn.NodeID)
	for _, entry := range reply.GetLabelsToNodes() {
		nodes := convert.Each(entry.GetNodeId(), (*protocol.NodeID).Value)
		if label := entry.GetNodeLabels(); label != "" && len(nodes) > 0 {
			slices.SortFunc(nodes, yarn.NodeID.Compare)
			byPartition[yarn.Partition(label)] = nodes
		}
	}
	return byPartition, nil
}

// CheckPartition returns a [*PartitionError] if the cluster has no such partition, or the queue has
// no access to it. The ResourceManager's own refusal does not tell the two apart.
//
// A partition that passes may still have no nodes, or no capacity for the queue.
func (c *Client) CheckPartition(ctx context.Context, queue string, partition yarn.Partition) error {
	if partition.Label() == "" {
		return nil
	}
	reports, err := c.Partitions(ctx)
	if err != nil {
		return err
	}
	failure := &PartitionError{Partition: partition, Queue: queue}
	for _, report := range reports {
		failure.Exists = failure.Exists || report.Partition == partition
		failure.known = append(failure.known, string(report.Partition))
	}
	described, err := c.Queue(ctx, queue)
	if errors.Is(err, yarn.ErrQueueNotFound) && !failure.Exists {
		return failure
	}
	if err != nil {
		return err
	}
	if failure.Exists && described.CanUse(partition) {
		return nil
	}
	failure.Usable = []yarn.Partition{yarn.DefaultPartition}
	for _, report := range reports {
		if described.CanUse(report.Partition) {
			failure.Usable = append(failure.Usable, report.Partition)
		}
	}
	return failure
}

// PartitionError is a partition that a queue cannot use. It matches [yarn.ErrInvalidPartition].
type PartitionError struct {
	Partition yarn.Partition
	Queue     string
	// Exists is true if the cluster has the partition, so that the queue merely lacks access to it.
	Exists bool
	// Usable lists the partitions that the queue may use, [yarn.DefaultPartition] first. It is empty
	// if the queue does not exist yet.
	Usable []yarn.Partition

	known []string
}

// Error says which of the two faults it is, and what the queue may use instead.
func (e *PartitionError) Error() string {
	var message string
	switch {
	case e.Exists:
		message = fmt.Sprintf("queue %q has no access to partition %q", e.Queue, e.Partition)
	case len(e.known) == 0:
		message = fmt.Sprintf("partition %.100q does not exist: the cluster has no node labels", e.Partition)
	default:
		message = fmt.Sprintf("partition %.100q does not exist%s", e.Partition, text.DidYouMean(string(e.Partition), e.known))
	}
	switch len(e.Usable) {
	case 0:
		return message
	case 1:
		return fmt.Sprintf("%s; queue %q may use only the default partition", message, e.Queue)
	default:
		labels := convert.Each(e.Usable[1:], yarn.Partition.Label)
		return fmt.Sprintf("%s; queue %q may use the default partition and %s", message, e.Queue, listNames(labels))
	}
}

// Unwrap returns [yarn.ErrInvalidPartition].
func (e *PartitionError) Unwrap() error { return yarn.ErrInvalidPartition }
