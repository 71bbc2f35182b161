package yarn

import "time"

// NodeState is a node's standing in the cluster. The numbers are Hadoop's own.
type NodeState int32

// The states of a node. Only a running one is given new containers. The zero value is none of them.
const (
	NodeNew NodeState = iota + 1
	NodeRunning
	NodeUnhealthy
	NodeDecommissioned
	NodeLost
	NodeRebooted
	// NodeDecommissioning is a node that will leave the cluster once its work is done.
	NodeDecommissioning
	NodeShutdown
)

var nodeStateNames = []string{
	"UNKNOWN", "NEW", "RUNNING", "UNHEALTHY", "DECOMMISSIONED", "LOST", "REBOOTED", "DECOMMISSIONING", "SHUTDOWN",
}

// String returns Hadoop's name for the state.
func (s NodeState) String() string { return enumName(s, nodeStateNames...) }

// MarshalText writes the name.
func (s NodeState) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// NodeReport is what the ResourceManager knows of a node.
type NodeReport struct {
	ID    NodeID
	State NodeState
	// WebAddress is the host:port of the NodeManager's web server.
	WebAddress string
	Rack       string
	// Partition is [DefaultPartition] for a node without a label.
	Partition Partition
	// Attributes are keyed by full name, as in "rm.yarn.io/os".
	Attributes map[string]string

	// Capacity is what the node offers, and Used is what has been granted of it.
	Capacity, Used Resource
	Containers     int
	// Utilization is measured over the whole machine, ContainerUtilization over its containers.
	Utilization, ContainerUtilization Utilization

	// Health says what is wrong with an unhealthy node, as of HealthChecked.
	Health        string
	HealthChecked time.Time `json:",omitzero"`
	// DecommissionTimeout is how long a decommissioning node lets its containers run, if that is
	// limited.
	DecommissionTimeout time.Duration `json:",omitzero"`
}

// Utilization is measured use, as opposed to what was granted.
type Utilization struct {
	PhysicalMemoryMB, VirtualMemoryMB int64
	VCores                            float32
}

// ClusterMetrics counts a cluster's nodes by state.
type ClusterMetrics struct {
	// Nodes is the number that the scheduler can use.
	Nodes int

	Active, Unhealthy, Lost, Rebooted, Decommissioning, Decommissioned, Shutdown int
}
