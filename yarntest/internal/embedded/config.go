package embedded

import (
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/executor"
)

// Config describes a cluster. Package yarntest has checked it and filled in
// the defaults. Partitions are named by their labels, so "" is the default one.
type Config struct {
	Nodes       []NodeConfig
	Queues      []Queue
	Partitions  map[string]bool // whether each is exclusive
	Types       yarn.ResourceTypes
	MinResource yarn.Resource
	MaxResource yarn.Resource // a type at zero is limited by the largest node alone
	Dominant    bool          // schedule by every type, not by memory alone

	MaxAttempts int
	HA          bool
	InMemory    bool
	SharedHost  bool // the machine has one loopback address, which all nodes share
	Executor    executor.Executor
}

// NodeConfig describes a NodeManager.
type NodeConfig struct {
	Resource        yarn.Resource
	Rack, Partition string
}

// A Queue is a child of the root queue.
type Queue struct {
	Name       string
	Partitions []string // "*" stands for all
	Default    string
}

func (q *Queue) path() string { return "root." + q.Name }

func (c *Cluster) queue(name string) *Queue {
	for i := range c.config.Queues {
		if q := &c.config.Queues[i]; name == q.Name || name == q.path() {
			return q
		}
	}
	return nil
}
