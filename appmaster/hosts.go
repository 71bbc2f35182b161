package appmaster

import (
	"maps"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// exclusionTime is how long a host that has proved bad gets no work.
	exclusionTime = 10 * time.Minute
	// unreachableTime is how long a host that did not answer gets no new containers.
	unreachableTime = 2 * time.Minute
)

// blacklister is the part of amrmclient that hosts needs. Its calls fail only once it is closed.
type blacklister interface {
	Blacklist(places ...string) error
	Unblacklist(places ...string) error
	Cluster() amrmclient.Cluster
}

// hosts keeps the application away from some hosts, and never from all. Master.mu guards it.
type hosts struct {
	rm   blacklister
	note func(format string, args ...any)
	// nodes lists the NodeManagers that have granted a container, by host.
	nodes map[string][]yarn.NodeID
	// bans has the hosts that are on the application's blacklist.
	bans map[string]ban
	// streaks has the hosts whose latest work failed.
	streaks map[string]*streak
}

// A ban keeps new containers off a host.
type ban struct {
	until time.Time
	// excluded says that the workers which are there already get no more tasks either.
	excluded bool
}

func newHosts(rm blacklister, note func(string, ...any)) hosts {
	return hosts{rm: rm, note: note, nodes: map[string][]yarn.NodeID{}, bans: map[string]ban{}, streaks: map[string]*streak{}}
}

// saw notes a node on which the application has a container.
func (h *hosts) saw(node yarn.NodeID) {
	if !slices.Contains(h.nodes[node.Host], node) {
		h.nodes[node.Host] = append(h.nodes[node.Host], node)
	}
}

// canSpare reports whether the cluster has a node that is neither banned nor on one of these hosts.
func (h *hosts) canSpare(names ...string) bool {
	names = slices.AppendSeq(slices.Clone(names), maps.Keys(h.bans))
	slices.Sort(names)
	nodes := 0
	for _, host := range slices.Compact(names) {
		nodes += max(1, len(h.nodes[host]))
	}
	return nodes < h.rm.Cluster().Nodes
}

// impose bans a host, unless it is the last. A ban that it has already is not weakened.
func (h *hosts) impose(host string, b ban) bool {
	old, banned := h.bans[host]
	switch {
	case banned && (old.excluded || !b.excluded && old.until.After(b.until)):
		return false
	case !banned && !h.canSpare(host):
		return false
	case !banned:
		_ = h.rm.Blacklist(host)
	}
	h.bans[host] = b
	return true
}

func (h *hosts) exclude(host, reason string) {
	if h.impose(host, ban{until: time.Now().Add(exclusionTime), excluded: true}) {
		h.note("host %s is excluded for %v: %s", host, exclusionTime, reason)
	}
}

// avoidUnreachable keeps new containers off a host that the ResourceManager still takes for alive.
func (h *hosts) avoidUnreachable(host string) {
	h.impose(host, ban{until: time.Now().Add(unreachableTime)})
}

func (h *hosts) excluded(host string) bool { return h.bans[host].excluded }

func (h *hosts) lift(host string) {
	if h.excluded(host) {
		h.endStreak(host)
	}
	if _, banned := h.bans[host]; banned {
		delete(h.bans, host)
		_ = h.rm.Unblacklist(host)
	}
}

// expire lifts the bans whose time is up.
func (h *hosts) expire(now time.Time) {
	for host, b := range h.bans {
		if !now.Before(b.until) {
			h.lift(host)
		}
	}
}

// readmit lifts all bans, for work that gets no containers. The other nodes may have died, or be of
// another partition, or be too small, and the count of nodes shows none of that.
func (h *hosts) readmit(now time.Time) { h.expire(now.Add(exclusionTime)) }

// list returns the excluded hosts.
func (h *hosts) list() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(h.bans)), func(host string) bool { return !h.excluded(host) })
}
