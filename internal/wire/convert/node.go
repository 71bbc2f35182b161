package convert

import (
	"time"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// NodeReport converts a report.
func NodeReport(m *protocol.NodeReport) yarn.NodeReport {
	return yarn.NodeReport{
		ID:                   m.GetNodeId().Value(),
		State:                enum[yarn.NodeState](m.NodeState),
		WebAddress:           m.GetHttpAddress(),
		Rack:                 m.GetRackName(),
		Partition:            NodePartition(m.GetNodeLabels()),
		Attributes:           Attributes(m.GetNodeAttributes()),
		Capacity:             m.GetCapability().Value(),
		Used:                 m.GetUsed().Value(),
		Containers:           int(m.GetNumContainers()),
		Utilization:          utilization(m.GetNodeUtilization()),
		ContainerUtilization: utilization(m.GetContainersUtilization()),
		Health:               m.GetHealthReport(),
		HealthChecked:        instant(m.GetLastHealthReportTime()),
		// The field is unsigned, yet holds -1 for no limit.
		DecommissionTimeout: time.Duration(max(0, int32(m.GetDecommissioningTimeout()))) * time.Second,
	}
}

// NodePartition reads a node's list of labels, which has one entry at most.
func NodePartition(labels []string) yarn.Partition {
	if len(labels) == 0 {
		return yarn.DefaultPartition
	}
	return yarn.PartitionOf(labels[0])
}

// Attributes maps the full name of each attribute to its value.
func Attributes(list []*protocol.NodeAttribute) map[string]string {
	if len(list) == 0 {
		return nil
	}
	attributes := make(map[string]string, len(list))
	for _, attribute := range list {
		attributes[AttributeName(attribute.GetAttributeKey())] = attribute.GetAttributeValue()
	}
	return attributes
}

// AttributeName returns an attribute's full name, as in "rm.yarn.io/os".
func AttributeName(key *protocol.NodeAttributeKey) string {
	return key.GetAttributePrefix() + "/" + key.GetAttributeName()
}

func utilization(m *protocol.ResourceUtilization) yarn.Utilization {
	return yarn.Utilization{
		PhysicalMemoryMB: int64(max(0, m.GetPmem())),
		VirtualMemoryMB:  int64(max(0, m.GetVmem())),
		VCores:           fraction(m.GetCpu()),
	}
}

// ClusterMetrics converts the counts of nodes.
func ClusterMetrics(m *protocol.YarnClusterMetrics) yarn.ClusterMetrics {
	return yarn.ClusterMetrics{
		Nodes:           int(m.GetNumNodeManagers()),
		Active:          int(m.GetNumActiveNms()),
		Unhealthy:       int(m.GetNumUnhealthyNms()),
		Lost:            int(m.GetNumLostNms()),
		Rebooted:        int(m.GetNumRebootedNms()),
		Decommissioning: int(m.GetNumDecommissioningNms()),
		Decommissioned:  int(m.GetNumDecommissionedNms()),
		Shutdown:        int(m.GetNumShutdownNms()),
	}
}
