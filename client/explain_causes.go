package client

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/internal/web/rm"
	"github.com/yarnkit/yarnkit/yarn"
)

// ask is a waiting request. Its Resource is zero if the size is not known.
type ask struct {
	rm.Request
	master    bool
	blacklist []string
}

// inquiry narrows down the nodes that could serve an ask, until something rules them all out.
type inquiry struct {
	*clusterState
	ask
	candidates []yarn.NodeReport
}

func (s *clusterState) explain(a ask) Explanation {
	a.Partition = cmp.Or(a.Partition, s.report.Partition, s.queue().DefaultPartition, yarn.DefaultPartition)
	subject := a.subject()
	// A node that has granted more vcores than it has shows that the scheduler counts only memory.
	if slices.ContainsFunc(s.nodes, func(n yarn.NodeReport) bool { return n.Used.VCores > n.Capacity.VCores }) {
		a.Resource.VCores = 0
	}

	// Each check returns a reason or nothing, and relies on those before it.
	q := &inquiry{clusterState: s, ask: a, candidates: s.nodes}
	for _, check := range []struct {
		cause  WaitCause
		reason func() string
	}{
		{WaitNoHealthyNodes, q.noHealthyNodes},
		{WaitEmptyPartition, q.emptyPartition},
		{WaitNoCapacity, q.noCapacity},
		{WaitLocality, q.noPlace},
		{WaitTooLarge, q.fitsNoNode},
		{WaitTooLarge, q.exceedsQueue},
		{WaitMasterLimit, q.masterLimit},
		{WaitQueueFull, q.queueFull},
		{WaitUserLimit, q.userLimit},
		{WaitNodesFull, q.nodesFull},
	} {
		if reason := check.reason(); reason != "" {
			return explanation(s.report, check.cause, fmt.Sprintf("%s because %s.", subject, reason))
		}
	}
	return explanation(s.report, WaitUnknown, subject+" "+q.unknown())
}

func (s *clusterState) queue() yarn.QueueReport {
	if len(s.queues) == 0 {
		return yarn.QueueReport{}
	}
	return s.queues[0]
}

// keep narrows the candidates, and reports whether any is left. If not, they stay as they were.
func (q *inquiry) keep(suits func(yarn.NodeReport) bool) bool {
	kept := slices.DeleteFunc(slices.Clone(q.candidates), func(n yarn.NodeReport) bool { return !suits(n) })
	if len(kept) > 0 {
		q.candidates = kept
	}
	return len(kept) > 0
}

func (q *inquiry) noHealthyNodes() string {
	if q.keep(func(n yarn.NodeReport) bool { return n.State == yarn.NodeRunning }) {
		return ""
	}
	if len(q.nodes) == 0 {
		return "no NodeManager has joined the cluster"
	}
	return "the cluster has no healthy node: " + describeStates(q.nodes)
}

func (q *inquiry) emptyPartition() string {
	fair := !q.queue().Fair.Max.IsZero() // That scheduler ignores labels.
	borrows := q.Partition == yarn.DefaultPartition && !q.master
	running := len(q.candidates)
	if q.keep(func(n yarn.NodeReport) bool {
		return fair || n.Partition == q.Partition || borrows && q.shared[n.Partition]
	}) {
		return ""
	}
	reason := fmt.Sprintf("%s has none of the cluster's %s", describePartition(q.Partition), count(running, "running node"))
	if down := slices.DeleteFunc(slices.Clone(q.nodes), func(n yarn.NodeReport) bool { return n.Partition != q.Partition }); len(down) > 0 {
		reason += "; of its own, " + describeStates(down)
	}
	return reason
}

func (q *inquiry) noPlace() string {
	usable := func(n yarn.NodeReport) bool { return !q.blacklisted(n) }
	places := slices.Concat(q.Hosts, q.Racks)
	if len(places) == 0 {
		if q.keep(usable) {
			return ""
		}
		return fmt.Sprintf("the application has blacklisted every node of %s, %d in all", describePartition(q.Partition), len(q.candidates))
	}
	if q.keep(func(n yarn.NodeReport) bool { return usable(n) && slices.ContainsFunc(places, isPlaceOf(n)) }) {
		return ""
	}
	const most = 3
	var faults []string
	for _, place := range places[:min(most, len(places))] {
		faults = append(faults, place+", which "+q.faultOf(place))
	}
	if len(places) > most {
		faults = append(faults, fmt.Sprintf("%d more that are no better", len(places)-most))
	}
	return "it may run only on " + strings.Join(faults, ", or ")
}

func isPlaceOf(n yarn.NodeReport) func(string) bool {
	return func(place string) bool { return place == n.ID.Host || place == n.Rack || place == n.ID.String() }
}

func (q *inquiry) blacklisted(n yarn.NodeReport) bool {
	return slices.ContainsFunc(q.blacklist, isPlaceOf(n))
}

// faultOf says what is wrong with a host or rack that has no candidate.
func (q *inquiry) faultOf(place string) string {
	i := slices.IndexFunc(q.nodes, func(n yarn.NodeReport) bool { return isPlaceOf(n)(place) })
	if i < 0 {
		example := q.candidates[0].ID.Host
		if strings.HasPrefix(place, "/") {
			example = q.candidates[0].Rack
		}
		return fmt.Sprintf("is unknown to the cluster (its %s have names like %s)", count(len(q.nodes), "node"), example)
	}
	switch node := q.nodes[i]; {
	case q.blacklisted(node):
		return "the application has blacklisted"
	case node.State != yarn.NodeRunning:
		return "is " + describeState(node)
	default:
		return fmt.Sprintf("is in %s, not %s", describePartition(node.Partition), describePartition(q.Partition))
	}
}

func (q *inquiry) fitsNoNode() string {
	if q.keep(func(n yarn.NodeReport) bool { return q.Resource.FitsIn(n.Capacity) }) {
		return ""
	}
	nearest := q.nearest(func(n yarn.NodeReport) yarn.Resource { return n.Capacity })
	return fmt.Sprintf("that size fits no node that it may use; %s has %s in all",
		q.describeNearest(nearest), describeLike(nearest.Capacity, q.Resource))
}

func (q *inquiry) nodesFull() string {
	free := func(n yarn.NodeReport) yarn.Resource { return n.Capacity.Sub(n.Used).Max(yarn.Resource{}) }
	if q.keep(func(n yarn.NodeReport) bool { return q.least().FitsIn(free(n)) }) {
		return ""
	}
	nearest := q.nearest(free)
	return fmt.Sprintf("no node that could hold it has room; %s has %s free",
		q.describeNearest(nearest), describeLike(free(nearest), q.Resource))
}

func (q *inquiry) describeNearest(n yarn.NodeReport) string {
	if len(q.candidates) == 1 {
		return fmt.Sprintf("the only one, %s,", n.ID.Host)
	}
	return fmt.Sprintf("the nearest of %d, %s,", len(q.candidates), n.ID.Host)
}

// nearest returns the candidate whose amount falls least short of the ask.
func (q *inquiry) nearest(amount func(yarn.NodeReport) yarn.Resource) yarn.NodeReport {
	shortfall := func(n yarn.NodeReport) yarn.Resource { return q.least().Sub(amount(n)).Max(yarn.Resource{}) }
	return slices.MinFunc(q.candidates, func(a, b yarn.NodeReport) int {
		return shortfall(a).CompareShares(shortfall(b), q.least())
	})
}

// least is the size of the ask, or the least that any container has if that is not known.
func (q *inquiry) least() yarn.Resource { return q.Resource.Max(yarn.Resource{MemoryMB: 1}) }

func (q *inquiry) unknown() string {
	text := "for a reason that is not known"
	if q.Constraint != "" {
		text += ", perhaps its placement constraint " + q.Constraint
	}
	if places := slices.Concat(q.Hosts, q.Racks); len(places) > 0 {
		text += fmt.Sprintf(", perhaps that it may run only on %s, such as %s", count(len(places), "named place"), places[0])
	}
	if words := strings.TrimSpace(q.report.Diagnostics); words != "" {
		return text + "; the ResourceManager says: " + words
	}
	return text + ", and the ResourceManager gives none."
}
