package conformance

import (
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

var featureCases = cases{
	"the cluster describes its partitions": func(s *session) {
		nodes, exclusive := s.nodes(), map[string]bool{}
		for _, label := range must(s.raw.GetClusterNodeLabels(s.ctx, &protocol.GetClusterNodeLabelsRequest{}))(s).GetNodeLabels() {
			exclusive[label.GetName()] = label.GetIsExclusive()
		}
		assert.Equal(s, map[string]bool{"x": true, "y": false, "z": true}, exclusive)
		assert.Len(s, must(s.raw.GetNodeToLabels(s.ctx, &protocol.GetNodesToLabelsRequest{}))(s).GetNodeToLabels(), 2)
		members := must(s.raw.GetLabelsToNodes(s.ctx, &protocol.GetLabelsToNodesRequest{NodeLabels: []string{"x", "z", "unknown"}}))(s).GetLabelsToNodes()
		require.Len(s, members, 1)
		assert.Equal(s, nodes["/west x"].GetNodeId().Value(), members[0].GetNodeId()[0].Value())

		lab := must(s.raw.GetQueueInfo(s.ctx, &protocol.GetQueueInfoRequest{QueueName: new("lab")}))(s).GetQueueInfo()
		assert.Equal(s, []string{"x"}, lab.GetAccessibleNodeLabels())
		assert.Equal(s, "x", lab.GetDefaultNodeLabelExpression())
		assert.Equal(s, "root.lab", lab.GetQueuePath())
	},

	"a label is the ask's, else the application's, else the queue's": func(s *session) {
		nodes := s.nodes()
		m := s.masterIn("default", new("x"))
		m.expectOn(nodes["/west x"], m.obtain(1))
		m.ask(labelled(anywhere(1, 1), " y "))
		m.expectOn(nodes["/west y"], m.take(1))
		m.ask(labelled(anywhere(2, 1), ""))
		assert.NotEqual(s, nodes["/west x"].GetNodeId().Value(), m.take(1)[0].GetNodeId().Value())
		assert.Equal(s, "x", s.report(m.id.App).GetAppNodeLabelExpression())

		m = s.masterIn("lab", nil)
		m.expectOn(nodes["/west x"], m.obtain(1))
		assert.EqualValues(s, 1, m.beat().GetNumClusterNodes(), "the nodes of the queue's default partition")
		require.NoError(s, s.client.Kill(s.ctx, m.id.App, "")) // a small queue runs one application at a time

		m = s.masterIn("lab", new(""))
		assert.NotEqual(s, nodes["/west x"].GetNodeId().Value(), m.obtain(1)[0].GetNodeId().Value())
		assert.Equal(s, "<DEFAULT_PARTITION>", s.report(m.id.App).GetAppNodeLabelExpression())
	},

	"an ApplicationMaster waits for a partition with no nodes": func(s *session) {
		spec := s.newManaged("true")
		spec.NodeLabelExpression = new("z")
		spec.AmContainerResourceRequest = []*protocol.ResourceRequest{labelled(anywhere(0, 1), "")} // here, empty counts as absent
		id := s.submit(spec)
		s.until("the explanation", func() bool {
			return strings.Contains(s.report(id).GetDiagnostics(), "AM Partition = z ; Partition Resource = <memory:0, vCores:0>")
		})
		assert.Equal(s, protocol.YarnApplicationState_ACCEPTED, s.report(id).GetYarnApplicationState())
		assert.Equal(s, "z", s.report(id).GetAmNodeLabelExpression())
	},

	"bad labels are refused": func(s *session) {
		const exception, forbidden = "InvalidLabelResourceRequestException", "doesn't have permission to access all labels"
		m := s.masterIn("lab", nil)
		for label, phrase := range map[string]string{"y": forbidden, "unknown": forbidden, "x||y": forbidden, "x&&y": "more than one node label"} {
			s.refused(m.tryAsk(labelled(anywhere(1, 1), label)), exception, phrase)
		}
		s.refused(m.tryAsk(labelled(at("/west", 1, 1), "x")), exception, "has resource name = /west")

		spec := s.newManaged("true")
		spec.Queue, spec.NodeLabelExpression = new("b"), new("x")
		s.refused(s.trySubmit(spec), exception, forbidden)
	},

	"unlabelled asks spill onto non-exclusive nodes only": func(s *session) {
		m, nodes := s.masterIn("b", nil), s.nodes()
		must(m.try(blacklist([]string{"/east"}, nil)))(s)
		m.expectOn(nodes["/west y"], m.obtain(2))
		must(m.try(blacklist([]string{nodes["/west y"].GetNodeId().GetHost()}, nil)))(s)
		m.ask(anywhere(1, 1))
		m.expectNoGrant()
	},

	"an ask for an empty partition holds up nothing": func(s *session) {
		m := s.newMaster()
		m.ask(labelled(anywhere(1, 1), "z"), anywhere(2, 1))
		assert.EqualValues(s, 2, m.take(1)[0].GetAllocationRequestId())
	},

	"every type is granted, in the cluster's unit": func(s *session) {
		m := s.unmanaged(s.newSubmission())
		reply, units := m.register(), map[string]string{}
		for _, kind := range reply.GetResourceTypes() {
			units[kind.GetName()] = kind.GetUnits()
		}
		assert.Equal(s, map[string]string{"memory-mb": "Mi", "vcores": "", "resource2": "", "scratch": "Mi", "yarn.io/gpu": ""}, units)
		assert.EqualValues(s, 2, reply.GetMaximumCapability().Value().Get("yarn.io/gpu"))
		assert.Len(s, reply.GetSchedulerResourceTypes(), 2)

		asked := size(1500, 3)
		asked.ResourceValueMap = []*protocol.ResourceInformation{
			amount("resource2", 3), {Key: new("scratch"), Value: new(int64(1)), Units: new("G")}, amount("gpu", 1), amount("memory-mb", 4096),
		}
		m.ask(sized(anywhere(1, 1), asked))
		assert.Equal(s, yarn.Resource{MemoryMB: 2048, VCores: 3}.With("resource2", 3).With("scratch", 953), m.take(1)[0].GetResource().Value())
	},

	"bad amounts are refused": func(s *session) {
		m := s.newMaster()
		s.refused(m.tryAsk(needing(1, amount("yarn.io/gpu", 3))), "InvalidResourceRequestException", "maximum allowed allocation. Requested resource type=[yarn.io/gpu]")
		s.refused(m.tryAsk(needing(1, amount("resource2", -1))), "InvalidResourceRequestException", "less than 0")
		s.refused(m.tryAsk(needing(1, &protocol.ResourceInformation{Key: new("scratch"), Value: new(int64(1)), Units: new("GB")})), "IllegalArgumentException", "GB")
	},

	"a custom type runs out": func(s *session) {
		m := s.masterIn("default", new("x"))
		m.ask(needing(1, amount("yarn.io/gpu", 2)))
		first := m.take(1)
		m.ask(needing(2, amount("yarn.io/gpu", 1)))
		m.expectNoGrant()
		m.release(first...)
		m.expectOn(s.nodes()["/west x"], m.take(1))
	},

	"an ask that fits no node holds up the later ids of its priority": func(s *session) {
		m := s.masterIn("default", new("y"))
		m.ask(needing(1, amount("yarn.io/gpu", 1)), anywhere(2, 1))
		m.expectNoGrant()
		m.ask(anywhere(1, 0))
		assert.EqualValues(s, 2, m.take(1)[0].GetAllocationRequestId())
	},
}

func (s *session) masterIn(queue string, label *string) *master {
	s.Helper()
	spec := s.newSubmission()
	spec.Queue, spec.NodeLabelExpression = &queue, label
	m := s.unmanaged(spec)
	m.register()
	return m
}

func amount(name string, value int64) *protocol.ResourceInformation {
	return &protocol.ResourceInformation{Key: &name, Value: &value}
}

func needing(id int64, extra *protocol.ResourceInformation) *protocol.ResourceRequest {
	ask := anywhere(id, 1)
	ask.Capability.ResourceValueMap = []*protocol.ResourceInformation{extra}
	return ask
}
