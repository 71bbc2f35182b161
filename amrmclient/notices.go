package amrmclient

import (
	"slices"

	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

func (c *Client) absorbNodes(updated []*protocol.NodeReport) {
	if len(updated) == 0 {
		return
	}
	nodes := convert.Each(updated, convert.NodeReport)
	if c.racks.learn(nodes) {
		am.Signal(c.wakeLookup)
	}
	for _, node := range nodes {
		c.nodeRejoined(node.ID)
	}
	notify(c, c.options.OnNodesChanged, nodes)
}

// absorbPreemption passes on news only: the Capacity Scheduler warns in a single reply, and the
// Fair Scheduler puts a message, mostly empty, in every one.
func (c *Client) absorbPreemption(m *protocol.PreemptionMessage) {
	notice := Preemption{
		Containers: preemptedIDs(m.GetContract().GetContainer()),
		Strict:     preemptedIDs(m.GetStrictContract().GetContainer()),
	}
	for _, wanted := range m.GetContract().GetResource() {
		ask := wanted.GetResource()
		notice.Resource = notice.Resource.Add(ask.GetCapability().Value().Mul(float64(ask.GetNumContainers()), yarn.RoundUp))
	}
	repeated := slices.Equal(notice.Containers, c.preemption.Containers) && slices.Equal(notice.Strict, c.preemption.Strict)
	c.preemption = Preemption{Containers: slices.Clone(notice.Containers), Strict: slices.Clone(notice.Strict)}
	if !repeated && len(notice.Containers)+len(notice.Strict) > 0 {
		c.resetBackoff()
		notify(c, c.options.OnPreemption, notice)
	}
}

func preemptedIDs(containers []*protocol.PreemptionContainer) []yarn.ContainerID {
	ids := convert.Each(containers, func(m *protocol.PreemptionContainer) yarn.ContainerID { return m.GetId().Value() })
	slices.SortFunc(ids, yarn.ContainerID.Compare)
	return ids
}
