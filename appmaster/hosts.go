package appmaster

import (
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// maxStrikes failures with no success between them exclude a host for exclusionTime.
	maxStrikes    = 3
	exclusionTime = 10 * time.Minute
)

// blacklister is the part of amrmclient that hosts needs. Its calls fail only once it is closed.
type blacklister interface {
	Blacklist(places ...string) error
	Unblacklist(places ...string) error
	Cluster() amrmclient.Cluster
}

// hosts decides which hosts the application keeps away from.
type hosts struct {
	rm   blacklister
	note func(format string, args ...any)
	// suspects are the hosts whose latest work failed.
	suspects map[string]*suspect
}

type suspect struct {
	strikes []*culprit
	nodes   map[yarn.NodeID]bool
	// until is zero unless the host is excluded.
	until time.Time
}

// A culprit is a task or a gang: work that may itself be the reason for its failures.
type culprit struct {
	// host is where it failed first.
	host string
	// guilty says that it has failed on another too.
	guilty bool
}

func newHosts(rm blacklister, note func(string, ...any)) hosts {
	return hosts{rm: rm, note: note, suspects: make(map[string]*suspect)}
}

// failed counts a failure against a node's host, unless the work has failed elsewhere too; then
// the host where it failed first is cleared of it. A nil culprit is a failure outside any work.
func (h *hosts) failed(node yarn.NodeID, c *culprit, now time.Time) {
	if c != nil {
		if c.host == "" {
			c.host = node.Host
		}
		if c.guilty = c.guilty || c.host != node.Host; c.guilty {
			h.pardon(c)
			return
		}
	}
	s := h.suspects[node.Host]
	if s == nil {
		s = &suspect{nodes: make(map[yarn.NodeID]bool)}
		h.suspects[node.Host] = s
	}
	s.nodes[node] = true
	s.strikes = append(s.strikes, c)
	s.strikes = s.strikes[max(0, len(s.strikes)-maxStrikes):]
	if len(s.strikes) == maxStrikes && s.until.IsZero() && h.excludedNodes()+len(s.nodes) < h.rm.Cluster().Nodes {
		s.until = now.Add(exclusionTime)
		_ = h.rm.Blacklist(node.Host)
		h.note("host %s is excluded for %v after %d failures in a row", node.Host, exclusionTime, maxStrikes)
	}
}

func (h *hosts) pardon(c *culprit) {
	s := h.suspects[c.host]
	if s == nil || !slices.Contains(s.strikes, c) {
		return
	}
	s.strikes = slices.DeleteFunc(s.strikes, func(other *culprit) bool { return other == c })
	if !s.until.IsZero() {
		s.until = time.Time{}
		_ = h.rm.Unblacklist(c.host)
	}
}

func (h *hosts) succeeded(host string) {
	if !h.excluded(host) {
		delete(h.suspects, host)
	}
}

func (h *hosts) excluded(host string) bool {
	s := h.suspects[host]
	return s != nil && !s.until.IsZero()
}

func (h *hosts) excludedNodes() (n int) {
	for host, s := range h.suspects {
		if h.excluded(host) {
			n += len(s.nodes)
		}
	}
	return n
}

// expire readmits the hosts whose time is up.
func (h *hosts) expire(now time.Time) {
	for host, s := range h.suspects {
		if h.excluded(host) && !now.Before(s.until) {
			delete(h.suspects, host)
			_ = h.rm.Unblacklist(host)
		}
	}
}

// readmit is for work that gets no containers. The count of nodes cannot show that the others
// have died, or are of another partition, or are too small.
func (h *hosts) readmit(now time.Time) { h.expire(now.Add(exclusionTime)) }

func (h *hosts) list() (names []string) {
	for host := range h.suspects {
		if h.excluded(host) {
			names = append(names, host)
		}
	}
	slices.Sort(names)
	return names
}
