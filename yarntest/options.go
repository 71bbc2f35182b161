package yarntest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded"
)

// Options describe a cluster. The zero value is two nodes and one queue.
type Options struct {
	// Nodes are the NodeManagers. The default is two default nodes.
	Nodes []Node
	// Queues are the children of the root queue. The default is one, named "default".
	Queues []Queue
	// Partitions need only list the partitions that are non-exclusive or have no nodes.
	// A partition that a node names, and that is not listed, is exclusive.
	Partitions []Partition
	// ResourceTypes need only list the custom resource types that have a unit, or that
	// no node has. A type that a node has, and that is not listed, is a plain count.
	ResourceTypes yarn.ResourceTypes

	// MinResource is the smallest container, and the step that sizes are rounded up to.
	// The default is 1024 MB and 1 vcore.
	MinResource yarn.Resource
	// MaxResource is the largest container. No container may be larger than the
	// largest node either. A type that is zero here has only that limit.
	MaxResource yarn.Resource
	// CountVCores schedules by every resource type, like Hadoop's
	// DominantResourceCalculator. A custom type implies it. Otherwise only memory
	// counts and every container has one vcore, which is Hadoop's default.
	CountVCores bool
	// MaxAttempts is the default and the limit for submitted applications: 2 if zero.
	MaxAttempts int
	// HA adds a standby ResourceManager, for [Cluster.FailOver].
	HA bool

	// InMemory does without listeners, files and processes. Clients must then
	// connect through [Cluster.Dial]. The hosts are named node1, node2 and so on.
	InMemory bool
	// Run, if set, is called in place of starting a process, on a goroutine for each
	// container. It returns the exit code, and must return once ctx is cancelled,
	// which stands for SIGTERM. The exit code is then ignored, unless that was only a
	// signal that a client sent. It may call the cluster's methods, except Close. No
	// files are fetched. In memory, the default returns 0 at once.
	Run func(ctx context.Context, p *Process) int

	// Settings are added to the clients' configuration. They do not change the daemons.
	Settings map[string]string
}

// Node describes one NodeManager, or several that are alike.
type Node struct {
	// Count is the number of such nodes: 1 if zero.
	Count int
	// Resource is the node's capacity. Memory defaults to 8192 MB, and vcores to 8.
	Resource yarn.Resource
	// Rack starts with a slash. The default is /default-rack.
	Rack string
	// Partition is the node's label. Empty means the default partition.
	Partition yarn.Partition
}

// Queue describes a queue.
type Queue struct {
	// Name is the last part of its path: "batch" for root.batch.
	Name string
	// Partitions are those that it may use, besides the default one. Nil means all;
	// list [yarn.DefaultPartition] alone to allow no other.
	Partitions []yarn.Partition
	// DefaultPartition is used for applications that name no partition.
	DefaultPartition yarn.Partition
}

// Partition describes a node label.
type Partition struct {
	Name yarn.Partition
	// NonExclusive lets requests for the default partition use its idle nodes.
	NonExclusive bool
}

const maxNodes = 100_000

var (
	labelName = regexp.MustCompile(`^[0-9A-Za-z][\w-]*$`)
	queueName = regexp.MustCompile(`^[^.\s]+$`)
)

// config checks the options and fills in the defaults.
func (o Options) config() (embedded.Config, error) {
	config := embedded.Config{
		Partitions: map[string]bool{}, Types: yarn.ResourceTypes{},
		MinResource: o.MinResource, MaxResource: o.MaxResource, MaxAttempts: cmp.Or(o.MaxAttempts, 2),
		HA: o.HA, InMemory: o.InMemory, SharedHost: runtime.GOOS != "linux" && runtime.GOOS != "windows",
	}
	config.MinResource.MemoryMB, config.MinResource.VCores = cmp.Or(o.MinResource.MemoryMB, 1024), cmp.Or(o.MinResource.VCores, 1)
	if err := o.addNodes(&config); err != nil {
		return config, err
	}
	for _, partition := range o.Partitions {
		config.Partitions[string(partition.Name)] = !partition.NonExclusive
	}
	for name := range config.Partitions {
		if !labelName.MatchString(name) {
			return config, fmt.Errorf("%q cannot name a partition: use letters, digits, - and _", name)
		}
	}
	for name, unit := range o.ResourceTypes {
		if _, err := yarn.ConvertUnit(0, unit, unit, yarn.RoundDown); err != nil {
			return config, fmt.Errorf("resource type %s: %w", name, err)
		}
		config.Types[name] = unit
	}
	delete(config.Types, yarn.ResourceMemory)
	delete(config.Types, yarn.ResourceVCores)
	config.Dominant = o.CountVCores || len(config.Types) > 0
	return config, errors.Join(o.addQueues(&config), checkLimits(config))
}

func (o Options) addNodes(config *embedded.Config) error {
	nodes := o.Nodes
	if len(nodes) == 0 {
		nodes = []Node{{Count: 2}}
	}
	for i, n := range nodes {
		node := embedded.NodeConfig{Resource: n.Resource, Rack: cmp.Or(n.Rack, "/default-rack"), Partition: n.Partition.Label()}
		node.Resource.MemoryMB, node.Resource.VCores = cmp.Or(n.Resource.MemoryMB, 8192), cmp.Or(n.Resource.VCores, 8)
		count := cmp.Or(n.Count, 1)
		switch {
		case count < 0 || count > maxNodes-len(config.Nodes):
			return fmt.Errorf("Options.Nodes[%d] has the count %d; a cluster has from 1 to %d nodes", i, count, maxNodes)
		case negative(node.Resource):
			return fmt.Errorf("Options.Nodes[%d] has a negative amount in %s", i, node.Resource)
		case !strings.HasPrefix(node.Rack, "/"):
			return fmt.Errorf("Options.Nodes[%d] has the rack %q, which does not start with a slash", i, node.Rack)
		}
		for name := range node.Resource.All() {
			config.Types[name] = ""
		}
		if node.Partition != "" {
			config.Partitions[node.Partition] = true
		}
		config.Nodes = append(config.Nodes, slices.Repeat([]embedded.NodeConfig{node}, count)...)
	}
	return nil
}

func (o Options) addQueues(config *embedded.Config) error {
	queues := o.Queues
	if len(queues) == 0 {
		queues = []Queue{{Name: "default"}}
	}
	taken := map[string]bool{"root": true}
	for _, q := range queues {
		if !queueName.MatchString(q.Name) || taken[q.Name] {
			return fmt.Errorf("%q cannot name a queue: names are unique, and have no dot or space", q.Name)
		}
		taken[q.Name] = true
		queue := embedded.Queue{Name: q.Name, Default: q.DefaultPartition.Label()}
		for _, partition := range append(slices.Clone(q.Partitions), q.DefaultPartition) {
			if _, known := config.Partitions[partition.Label()]; !known && partition.Label() != "" {
				return fmt.Errorf("queue %s names the partition %q, which is neither in Partitions nor on a node", q.Name, partition)
			}
		}
		for _, partition := range q.Partitions {
			if partition.Label() != "" {
				queue.Partitions = append(queue.Partitions, partition.Label())
			}
		}
		if q.Partitions == nil {
			queue.Partitions = []string{"*"}
		} else if queue.Default != "" && !slices.Contains(queue.Partitions, queue.Default) {
			return fmt.Errorf("queue %s may not use its own default partition %q", q.Name, queue.Default)
		}
		config.Queues = append(config.Queues, queue)
	}
	return nil
}

func checkLimits(config embedded.Config) error {
	if config.MaxAttempts < 0 {
		return fmt.Errorf("MaxAttempts is %d, which is negative", config.MaxAttempts)
	}
	if negative(config.MinResource) || negative(config.MaxResource) {
		return fmt.Errorf("the limits %s and %s hold a negative amount", config.MinResource, config.MaxResource)
	}
	for name, maximum := range config.MaxResource.All() {
		if maximum > 0 && maximum < config.MinResource.Get(name) {
			return fmt.Errorf("the maximum %s is below the minimum %s", config.MaxResource, config.MinResource)
		}
	}
	return config.Types.Check(config.MinResource.Max(config.MaxResource))
}

func negative(r yarn.Resource) bool { return !(yarn.Resource{}).FitsIn(r) }
