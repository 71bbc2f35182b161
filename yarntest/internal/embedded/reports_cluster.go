package embedded

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/protocol"
)

// GetClusterMetrics counts the nodes.
func (s clientService) GetClusterMetrics(context.Context, *protocol.GetClusterMetricsRequest) (*protocol.GetClusterMetricsResponse, error) {
	active, lost := int32(s.scheduler.ActiveNodes()), int32(0)
	for _, n := range s.nodes {
		if s.knownLost(n) {
			lost++
		}
	}
	return &protocol.GetClusterMetricsResponse{
		ClusterMetrics: &protocol.YarnClusterMetrics{NumNodeManagers: &active, NumActiveNms: &active, NumLostNms: &lost},
	}, nil
}

// knownLost reports whether this ResourceManager has seen a node and lost it.
func (c *Cluster) knownLost(n *node) bool { return n.lost && n.epoch == c.epoch }

// GetClusterNodes lists the nodes in the given states, or in any if none is given.
func (s clientService) GetClusterNodes(_ context.Context, request *protocol.GetClusterNodesRequest) (*protocol.GetClusterNodesResponse, error) {
	reply, states := &protocol.GetClusterNodesResponse{}, request.GetNodeStates()
	for _, n := range s.nodes {
		if !n.Active() && !s.knownLost(n) {
			continue
		}
		if report := s.nodeReport(n); len(states) == 0 || slices.Contains(states, report.GetNodeState()) {
			reply.NodeReports = append(reply.NodeReports, report)
		}
	}
	return reply, nil
}

func (c *Cluster) nodeReport(n *node) *protocol.NodeReport {
	report := &protocol.NodeReport{
		NodeId: protocol.FromNodeID(n.id), HttpAddress: new(n.web.address()), RackName: new(n.Rack),
		Capability: c.types.encode(n.Capacity), Used: c.types.encode(n.Used), NumContainers: new(int32(n.Containers)),
		NodeState: protocol.NodeState_NS_RUNNING.Enum(), HealthReport: new(""), LastHealthReportTime: millis(time.Now()),
	}
	if n.lost {
		report.NodeState = protocol.NodeState_NS_LOST.Enum()
	}
	if n.Partition != "" {
		report.NodeLabels = []string{n.Partition}
	}
	return report
}

// GetClusterNodeLabels lists the partitions, without the default one.
func (s clientService) GetClusterNodeLabels(context.Context, *protocol.GetClusterNodeLabelsRequest) (*protocol.GetClusterNodeLabelsResponse, error) {
	reply := &protocol.GetClusterNodeLabelsResponse{DeprecatedNodeLabels: slices.Sorted(maps.Keys(s.config.Partitions))}
	for _, name := range reply.DeprecatedNodeLabels {
		reply.NodeLabels = append(reply.NodeLabels, &protocol.NodeLabel{Name: &name, IsExclusive: new(s.config.Partitions[name])})
	}
	return reply, nil
}

// GetNodeToLabels lists the nodes that have a label.
func (s clientService) GetNodeToLabels(context.Context, *protocol.GetNodesToLabelsRequest) (*protocol.GetNodesToLabelsResponse, error) {
	reply := &protocol.GetNodesToLabelsResponse{}
	for _, n := range s.nodes {
		if n.Partition != "" {
			reply.NodeToLabels = append(reply.NodeToLabels, &protocol.NodeIDToLabels{NodeId: protocol.FromNodeID(n.id), NodeLabels: []string{n.Partition}})
		}
	}
	return reply, nil
}

// GetLabelsToNodes leaves out empty, unknown and default partitions, with no error.
func (s clientService) GetLabelsToNodes(_ context.Context, request *protocol.GetLabelsToNodesRequest) (*protocol.GetLabelsToNodesResponse, error) {
	members, wanted := map[string][]*protocol.NodeID{}, request.GetNodeLabels()
	for _, n := range s.nodes {
		if n.Partition != "" && (len(wanted) == 0 || slices.Contains(wanted, n.Partition)) {
			members[n.Partition] = append(members[n.Partition], protocol.FromNodeID(n.id))
		}
	}
	reply := &protocol.GetLabelsToNodesResponse{}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		reply.LabelsToNodes = append(reply.LabelsToNodes, &protocol.LabelsToNodeIDs{NodeLabels: &name, NodeId: members[name]})
	}
	return reply, nil
}

// GetResourceTypeInfo lists the resource types, memory and vcores included.
func (s clientService) GetResourceTypeInfo(context.Context, *protocol.GetAllResourceTypeInfoRequest) (*protocol.GetAllResourceTypeInfoResponse, error) {
	return &protocol.GetAllResourceTypeInfoResponse{ResourceTypeInfo: s.types.describe()}, nil
}
