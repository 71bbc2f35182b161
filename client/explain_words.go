package client

import (
	"fmt"
	"strings"

	"github.com/yarnkit/yarnkit/yarn"
)

// subject starts the sentence about an ask.
func (a ask) subject() string {
	size := describeLike(a.Resource, a.Resource)
	switch {
	case a.master && a.Resource.IsZero():
		return "The ApplicationMaster waits"
	case a.master:
		return fmt.Sprintf("The ApplicationMaster (%s) waits", size)
	case a.Count > 0:
		return fmt.Sprintf("A request for %s (%s) waits", count(a.Count, "container"), size)
	}
	return fmt.Sprintf("The request (%s) waits", size)
}

// describeLike gives r's memory and vcores, and its amount of each other type that like has.
func describeLike(r, like yarn.Resource) string {
	parts := []string{fmt.Sprintf("%d MB", r.MemoryMB), count(int(r.VCores), "vcore")}
	for name := range like.All() {
		if name != yarn.ResourceMemory && name != yarn.ResourceVCores {
			parts = append(parts, fmt.Sprintf("%d %s", r.Get(name), name))
		}
	}
	return strings.Join(parts, ", ")
}

func describePartition(p yarn.Partition) string {
	if p == yarn.DefaultPartition {
		return "the default partition"
	}
	return "partition " + p.Label()
}

func describeState(n yarn.NodeReport) string {
	state := strings.ToLower(n.State.String())
	if health := strings.TrimSpace(n.Health); n.State == yarn.NodeUnhealthy && health != "" {
		return fmt.Sprintf("%s (%s)", state, health)
	}
	return state
}

// describeStates counts nodes by state, quoting the first of each, as in "2 unhealthy (disks full), 1 lost".
func describeStates(nodes []yarn.NodeReport) string {
	var firsts []yarn.NodeReport
	counts := map[yarn.NodeState]int{}
	for _, n := range nodes {
		if counts[n.State]++; counts[n.State] == 1 {
			firsts = append(firsts, n)
		}
	}
	parts := make([]string, len(firsts))
	for i, n := range firsts {
		parts[i] = fmt.Sprintf("%d %s", counts[n.State], describeState(n))
	}
	return strings.Join(parts, ", ")
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
