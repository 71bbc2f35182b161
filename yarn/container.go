package yarn

// Container is a grant of resources on one node.
type Container struct {
	ID   ContainerID
	Node NodeID
	// WebAddress is the host:port of the NodeManager's web server, which serves the logs.
	WebAddress string
	// Resource is what was granted, which the scheduler may have rounded from what was asked.
	Resource      Resource
	ExecutionType ExecutionType
	// Tags are the allocation tags of its request.
	Tags []string
	// Version rises with each resize, promotion and demotion.
	Version int32
	// Token proves the grant to the NodeManager. nmclient sends it for you.
	Token Token `json:"-"`
}

// ExecutionType says whether a container's resources are set aside for it.
type ExecutionType int

const (
	// ExecutionGuaranteed containers have their resources for as long as they run.
	ExecutionGuaranteed ExecutionType = iota
	// ExecutionOpportunistic containers may queue on their node, and are killed to make room.
	ExecutionOpportunistic
)

var executionTypeNames = []string{"GUARANTEED", "OPPORTUNISTIC"}

// String returns Hadoop's name for the type.
func (t ExecutionType) String() string { return enumName(t, executionTypeNames...) }

// MarshalText writes the name.
func (t ExecutionType) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// ContainerState is where a container is in its life. The numbers are Hadoop's own.
type ContainerState int32

// The states of a container. The zero value is none of them.
const (
	ContainerNew ContainerState = iota + 1
	ContainerRunning
	ContainerComplete
)

var containerStateNames = []string{"UNKNOWN", "NEW", "RUNNING", "COMPLETE"}

// String returns Hadoop's name for the state.
func (s ContainerState) String() string { return enumName(s, containerStateNames...) }

// MarshalText writes the name.
func (s ContainerState) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// ContainerStatus is what a daemon reports about a container.
type ContainerStatus struct {
	ID    ContainerID
	State ContainerState
	// Queued is true for a running container whose process has yet to start, or to start again.
	Queued bool
	// Cause says why a complete container ended.
	Cause ExitCause
	// ExitCode is the process's own code, or a negative one of YARN's. Judge by Cause: a container
	// that still runs may show the code of an earlier run.
	ExitCode    int
	Diagnostics string
	// Resource is the container's size now. It is zero where the daemon left it out.
	Resource      Resource
	ExecutionType ExecutionType
}

// Signal is what can be sent to a container's process. The numbers are Hadoop's own.
type Signal int32

const (
	// SignalQuit sends SIGQUIT. A JVM prints its threads; a Go program prints its goroutines and
	// exits, unless it handles the signal.
	SignalQuit Signal = iota + 1
	// SignalTerminate sends SIGTERM. No SIGKILL follows.
	SignalTerminate
	// SignalKill sends SIGKILL.
	SignalKill
)
