package yarn

import "strings"

// Partition names the set of nodes that carry one node label. The empty Partition is "not set":
// a request then inherits the application's, and the application its queue's default.
type Partition string

// DefaultPartition is the set of nodes without a label. Its text is Hadoop's display name for
// that set, which no label can have.
const DefaultPartition Partition = "<DEFAULT_PARTITION>"

// PartitionOf returns the partition of a node with the given label, which is empty for none.
func PartitionOf(label string) Partition {
	if label == "" {
		return DefaultPartition
	}
	return Partition(label)
}

// Label returns the node label as Hadoop writes it: empty for [DefaultPartition].
func (p Partition) Label() string {
	if p == DefaultPartition {
		return ""
	}
	return strings.TrimSpace(string(p))
}

// PartitionReport describes one of a cluster's node labels.
type PartitionReport struct {
	Partition Partition
	// Exclusive is false if idle nodes of the partition also serve requests for [DefaultPartition].
	Exclusive bool
}
