package yarn

import "time"

// AttemptState is where an attempt is in its life. The numbers are Hadoop's own.
type AttemptState int32

// The states of an attempt. The zero value is none of them.
const (
	AttemptNew AttemptState = iota + 1
	AttemptSubmitted
	// AttemptScheduled is an attempt that waits for its ApplicationMaster's container.
	AttemptScheduled
	AttemptAllocatedSaving
	AttemptAllocated
	// AttemptLaunched is an attempt whose ApplicationMaster has yet to register.
	AttemptLaunched
	AttemptFailed
	AttemptRunning
	AttemptFinishing
	AttemptFinished
	AttemptKilled
)

// Ended reports whether the state is one that an attempt never leaves.
func (s AttemptState) Ended() bool {
	return s == AttemptFinished || s == AttemptFailed || s == AttemptKilled
}

var attemptStateNames = []string{
	"UNKNOWN", "NEW", "SUBMITTED", "SCHEDULED", "ALLOCATED_SAVING", "ALLOCATED", "LAUNCHED",
	"FAILED", "RUNNING", "FINISHING", "FINISHED", "KILLED",
}

// String returns Hadoop's name for the state.
func (s AttemptState) String() string { return enumName(s, attemptStateNames...) }

// MarshalText writes the name.
func (s AttemptState) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// AttemptReport is what the ResourceManager knows of one run of an ApplicationMaster.
type AttemptReport struct {
	ID          AttemptID
	State       AttemptState
	Diagnostics string
	// Master is the ApplicationMaster's container. It is zero until one is granted, and for an
	// unmanaged application.
	Master ContainerID `json:",omitzero"`
	// Host and RPCPort are where the ApplicationMaster said that it listens.
	Host    string
	RPCPort int
	// TrackingURL leads through the ResourceManager's web proxy to OriginalTrackingURL.
	TrackingURL, OriginalTrackingURL string
	Started, Finished                time.Time `json:",omitzero"`
}

// ContainerReport is what the ResourceManager knows of a live container. The ResourceManager forgets
// a container as soon as it has ended.
type ContainerReport struct {
	ID   ContainerID
	Node NodeID
	// WebAddress is the host:port of the NodeManager's web server.
	WebAddress string
	// LogURL is the NodeManager's web page for the container's logs.
	LogURL        string
	Resource      Resource
	ExecutionType ExecutionType
	// Priority is that of the container's request.
	Priority    int32
	State       ContainerState
	Diagnostics string
	Created     time.Time `json:",omitzero"`
}
