package controller

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// A host is avoided for avoidTime after maxStrikes failures with no good instance between them.
	maxStrikes = 2
	avoidTime  = 10 * time.Minute
	// starvedAfter is how long a request may wait before the avoided hosts are tried again.
	starvedAfter = 10 * time.Second
)

type hosts struct {
	// nodes lists the NodeManagers seen on each host.
	nodes   map[string][]yarn.NodeID
	strikes map[string]int
	// avoided has the time at which each was blacklisted.
	avoided  map[string]time.Time
	forgiven bool
}

func newHosts() hosts {
	return hosts{nodes: map[string][]yarn.NodeID{}, strikes: map[string]int{}, avoided: map[string]time.Time{}}
}

func (h *hosts) saw(node yarn.NodeID) {
	if !slices.Contains(h.nodes[node.Host], node) {
		h.nodes[node.Host] = append(h.nodes[node.Host], node)
	}
}

func (h *hosts) failed(host string) { h.strikes[host]++ }
func (h *hosts) served(host string) { delete(h.strikes, host) }

// forgive is for failures that have turned out to be the plan's fault.
func (h *hosts) forgive() {
	clear(h.strikes)
	h.forgiven = true
}

// reviewHosts keeps bad hosts on the blacklist, but never more than half of the cluster's nodes.
func (c *Controller) reviewHosts(now time.Time, nodes int) {
	h, spare := &c.hosts, nodes/2
	var waitingSince time.Time
	for _, in := range c.byTicket {
		if waitingSince.IsZero() || in.since.Before(waitingSince) {
			waitingSince = in.since
		}
	}
	keep := func(since time.Time) bool {
		if waitingSince.IsZero() {
			return !c.due(now, since.Add(avoidTime))
		}
		// The other nodes may be full, or too small, or of another partition.
		return !c.due(now, since.Add(avoidTime)) && !c.due(now, later(since, waitingSince).Add(starvedAfter))
	}
	for _, host := range sortedKeys(h.avoided, strings.Compare) {
		if !h.forgiven && keep(h.avoided[host]) {
			spare -= max(1, len(h.nodes[host]))
			continue
		}
		delete(h.avoided, host)
		c.actions.Readmit = append(c.actions.Readmit, host)
		c.serial++
	}
	h.forgiven = false
	for _, host := range sortedKeys(h.strikes, strings.Compare) {
		_, avoided := h.avoided[host]
		if size := max(1, len(h.nodes[host])); !avoided && h.strikes[host] >= maxStrikes && size <= spare && keep(now) {
			spare -= size
			c.warn(now, "avoiding %s, where %d instances in a row have failed", host, h.strikes[host])
			h.avoided[host] = now
			delete(h.strikes, host)
			c.actions.Avoid = append(c.actions.Avoid, host)
		}
	}
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// sortedKeys keeps the controller's actions the same from run to run.
func sortedKeys[K comparable, V any](m map[K]V, compare func(a, b K) int) []K {
	return slices.SortedFunc(maps.Keys(m), compare)
}
