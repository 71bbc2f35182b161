// Package scheduler decides where the embedded cluster's containers go.
//
// It follows the Capacity Scheduler in what an application can observe: the
// table of asks, locality, partitions, the blacklist and rounding. It has no
// queue capacities and no locality delay, does no I/O, and is not safe for
// concurrent use. Its arithmetic is its own, so that a mistake in package yarn
// is not repeated on the other side of the wire.
package scheduler
