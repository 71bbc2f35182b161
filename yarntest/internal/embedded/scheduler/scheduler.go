package scheduler

import "slices"

// A Node is a machine as the scheduler sees it.
type Node struct {
	Index                 int // the owner's own reference
	Host, Rack, Partition string
	Capacity, Used        Amounts
	Containers            int

	active bool
}

// Active reports whether the node takes containers.
func (n *Node) Active() bool { return n.active }

// A pool is a set of nodes that are offered in turn, which spreads containers.
type pool struct {
	nodes []*Node
	next  int
}

func (p *pool) find(suits func(*Node) bool) *Node {
	if p == nil {
		return nil
	}
	for range p.nodes {
		node := p.nodes[p.next]
		if p.next++; p.next == len(p.nodes) {
			p.next = 0
		}
		if suits(node) {
			return node
		}
	}
	return nil
}

// Usage sums the active nodes of one partition.
type Usage struct {
	Nodes          int
	Capacity, Used Amounts
}

// A Scheduler keeps the nodes' books and places asks on them.
type Scheduler struct {
	types   int
	counted int             // how many of the types limit placement
	shared  map[string]bool // the non-exclusive partitions

	hosts, racks, partitions map[string]*pool
	spill                    pool // nodes of the non-exclusive partitions
	usage                    map[string]*Usage
	active                   int
}

// New returns a scheduler for a number of resource types. Unless dominant is
// set it counts memory alone, like Hadoop's default calculator.
func New(types int, dominant bool, nonExclusive []string) *Scheduler {
	s := &Scheduler{
		types: types, counted: 1, shared: map[string]bool{},
		hosts: map[string]*pool{}, racks: map[string]*pool{}, partitions: map[string]*pool{},
		usage: map[string]*Usage{},
	}
	if dominant {
		s.counted = types
	}
	for _, name := range nonExclusive {
		s.shared[name] = true
	}
	return s
}

// Add enters a node, which is inactive at first.
func (s *Scheduler) Add(node *Node) {
	node.Used = make(Amounts, s.types)
	enter(s.hosts, node.Host, node)
	enter(s.racks, node.Rack, node)
	enter(s.partitions, node.Partition, node)
	if s.shared[node.Partition] {
		s.spill.nodes = append(s.spill.nodes, node)
	}
}

func enter(pools map[string]*pool, name string, node *Node) {
	if pools[name] == nil {
		pools[name] = &pool{}
	}
	pools[name].nodes = append(pools[name].nodes, node)
}

// SetActive lets a node take containers, or stops it from doing so.
func (s *Scheduler) SetActive(node *Node, active bool) {
	if node.active == active {
		return
	}
	node.active = active
	sign := -1
	if active {
		sign = 1
	}
	usage := s.Usage(node.Partition)
	usage.Nodes += sign
	usage.Capacity.Add(node.Capacity, int64(sign))
	s.active += sign
}

// ActiveNodes counts the active nodes of all partitions.
func (s *Scheduler) ActiveNodes() int { return s.active }

// Usage gives the live totals of a partition.
func (s *Scheduler) Usage(partition string) *Usage {
	if s.usage[partition] == nil {
		s.usage[partition] = &Usage{Capacity: make(Amounts, s.types), Used: make(Amounts, s.types)}
	}
	return s.usage[partition]
}

// Free gives what is unused in a partition.
func (s *Scheduler) Free(partition string) Amounts {
	usage := s.Usage(partition)
	free := slices.Clone(usage.Capacity)
	for i := range free {
		free[i] = max(0, free[i]-usage.Used[i])
	}
	return free
}

// Occupy books a container on a node.
func (s *Scheduler) Occupy(node *Node, size Amounts) { s.book(node, size, 1) }

// Vacate undoes Occupy.
func (s *Scheduler) Vacate(node *Node, size Amounts) { s.book(node, size, -1) }

func (s *Scheduler) book(node *Node, size Amounts, sign int) {
	node.Containers += sign
	node.Used.Add(size, int64(sign))
	s.Usage(node.Partition).Used.Add(size, int64(sign))
}
