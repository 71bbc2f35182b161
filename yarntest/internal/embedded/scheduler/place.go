package scheduler

import (
	"maps"
	"slices"
)

// A Grant is one container's worth of room, already booked on its node.
type Grant struct {
	Key
	Node   *Node
	Size   Amounts
	Served []Ask // the entries that it lowered, for Demand.Restore
}

// Place grants as much of a demand as fits, lowest priority number and lowest
// id first, and lowers the demand accordingly.
func (s *Scheduler) Place(d *Demand) []Grant {
	var grants []Grant
	blocked := map[int32]bool{}
	for _, key := range d.keys() {
		asks := d.asks[key]
		if blocked[key.Priority] || !asks.wants(Anywhere) {
			continue
		}
		p := placement{Scheduler: s, asks: asks, total: asks[Anywhere], blacklist: d.blacklist}
		p.run()
		if len(p.grants) == 0 && s.tooLarge(p.total) {
			blocked[key.Priority] = true
		}
		grants = append(grants, p.grants...)
		d.prune(key)
	}
	return grants
}

// tooLarge reports whether an ask would fit no node of its partition even on
// an idle cluster. Such an ask holds up the later ids of its priority.
func (s *Scheduler) tooLarge(ask *Ask) bool {
	if s.Usage(ask.Partition).Nodes == 0 {
		return false
	}
	idle := make(Amounts, s.types)
	return !slices.ContainsFunc(s.partitions[ask.Partition].nodes, func(n *Node) bool {
		return n.active && s.fits(ask.Size, idle, n.Capacity)
	})
}

func (s *Scheduler) fits(size, used, capacity Amounts) bool {
	for i := range s.counted {
		if size[i] > capacity[i]-used[i] {
			return false
		}
	}
	return true
}

// A placement serves the asks of one key.
type placement struct {
	*Scheduler
	asks      locations
	total     *Ask
	blacklist map[string]bool
	grants    []Grant
}

// run tries the named hosts, then the named racks, then anywhere.
func (p *placement) run() {
	named := slices.Sorted(maps.Keys(p.asks))
	p.inTurn(named, func(host string) bool {
		node := p.hosts[host].find(func(n *Node) bool { return p.suits(n) && p.asks.wants(n.Rack) })
		return node != nil && p.grant(node, host, node.Rack)
	})
	// The Capacity Scheduler settles for a rack only after some missed chances,
	// and counts none while the total is strict. So a strict rack is never served.
	if !p.total.Relax {
		return
	}
	p.inTurn(named, func(rack string) bool {
		node := p.racks[rack].find(func(n *Node) bool { return p.suits(n) && p.asks[rack].Relax })
		return node != nil && p.grant(node, rack)
	})
	p.anywhere(p.partitions[p.total.Partition])
	if p.total.Partition == "" {
		p.anywhere(&p.spill)
	}
}

// inTurn offers each location one container at a time until none takes any.
func (p *placement) inTurn(names []string, try func(name string) bool) {
	for open := slices.Clone(names); len(open) > 0; {
		open = slices.DeleteFunc(open, func(name string) bool {
			return name == Anywhere || p.total.Count == 0 || !p.asks.wants(name) || !try(name)
		})
	}
}

func (p *placement) anywhere(nodes *pool) {
	for p.total.Count > 0 {
		node := nodes.find(func(n *Node) bool {
			return p.suits(n) && (!p.asks.wants(n.Rack) || p.asks[n.Rack].Relax)
		})
		if node == nil {
			return
		}
		p.grant(node)
	}
}

func (p *placement) suits(n *Node) bool {
	return n.active && p.fits(p.total.Size, n.Used, n.Capacity) &&
		(n.Partition == p.total.Partition || p.total.Partition == "" && p.shared[n.Partition]) &&
		!p.blacklist[n.Host] && !p.blacklist[n.Rack]
}

// grant lowers the total and the locations that the grant satisfies. Any other
// entry is the application's to zero.
func (p *placement) grant(node *Node, satisfied ...string) bool {
	var served []Ask
	for _, location := range append(satisfied, Anywhere) {
		served = append(served, *p.asks[location])
		p.asks.take(location)
	}
	p.Occupy(node, p.total.Size)
	p.grants = append(p.grants, Grant{Key: p.total.Key, Node: node, Size: p.total.Size, Served: served})
	return true
}
