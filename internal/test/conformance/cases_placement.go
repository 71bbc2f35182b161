package conformance

import (
	"github.com/stretchr/testify/assert"

	"github.com/yarnkit/yarnkit/protocol"
)

var placementCases = cases{
	"a strict ask lands on its host": func(s *session) {
		m, nodes := s.newMaster(), s.nodes()
		m.ask(onlyOn(nodes["/west"], 1, 2)...)
		m.expectOn(nodes["/west"], m.take(2))
	},

	"a relaxed ask for an unknown host lands elsewhere": func(s *session) {
		m := s.newMaster()
		m.ask(at("127.9.9.9", 1, 1), at("/north", 1, 1), anywhere(1, 1))
		assert.EqualValues(s, 1, m.take(1)[0].GetAllocationRequestId())
	},

	"asks that cannot be served wait in silence, and hold up nothing": func(s *session) {
		m, host := s.newMaster(), s.nodes()["/west"].GetNodeId().GetHost()
		m.ask(
			at(host, 1, 1), strict(at("/default-rack", 1, 1)), strict(anywhere(1, 1)), // the wrong rack
			at(host, 2, 1), at("/west", 2, 1), // no total
			strict(anywhere(3, 1)),
			at("/east", 4, 1), strict(anywhere(4, 1)), // a strict rack, without its hosts
			anywhere(5, 1),
		)
		assert.EqualValues(s, 5, m.take(1)[0].GetAllocationRequestId())
		m.expectNoGrant()
	},

	"the blacklist takes hosts and racks, and a count of 0 cancels": func(s *session) {
		m, nodes := s.newMaster(), s.nodes()
		westHost := nodes["/west"].GetNodeId().GetHost()
		must(m.try(blacklist([]string{westHost, "/east"}, nil)))(s)
		m.ask(anywhere(1, 2), anywhere(2, 1))
		m.expectNoGrant()

		m.ask(anywhere(2, 0))
		must(m.try(blacklist([]string{westHost}, []string{westHost})))(s) // removals come second
		m.expectOn(nodes["/west"], m.take(2))
		m.expectNoGrant()
	},

	"an opportunistic ask gets a guaranteed container": func(s *session) {
		m, ask := s.newMaster(), anywhere(1, 1)
		ask.ExecutionTypeRequest = &protocol.ExecutionTypeRequest{
			ExecutionType: protocol.ExecutionType_OPPORTUNISTIC.Enum(), EnforceExecutionType: new(true),
		}
		m.ask(ask)
		assert.Equal(s, protocol.ExecutionType_GUARANTEED, m.take(1)[0].GetExecutionType())
	},
}

// onlyOn asks for containers on one host and nowhere else.
func onlyOn(node *protocol.NodeReport, id int64, count int32) []*protocol.ResourceRequest {
	return []*protocol.ResourceRequest{
		at(node.GetNodeId().GetHost(), id, count), strict(at(node.GetRackName(), id, count)), strict(anywhere(id, count)),
	}
}

func (s *session) expectOn(node *protocol.NodeReport, containers []*protocol.Container) {
	s.Helper()
	for _, c := range containers {
		assert.Equal(s, node.GetNodeId().Value(), c.GetNodeId().Value())
	}
}
