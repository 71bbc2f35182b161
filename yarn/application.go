package yarn

import (
	"fmt"
	"strings"
	"time"
)

// AppState is where an application is in its life. The numbers are Hadoop's own.
type AppState int32

// The states of an application, in order. The zero value is none of them.
const (
	AppNew AppState = iota + 1
	AppNewSaving
	AppSubmitted
	// AppAccepted is an application that its queue has taken, and whose ApplicationMaster has yet
	// to register.
	AppAccepted
	AppRunning
	// AppFinished is an application whose ApplicationMaster unregistered, with any verdict.
	AppFinished
	// AppFailed is an application that was rejected, or ran out of attempts.
	AppFailed
	AppKilled
)

var appStateNames = []string{"UNKNOWN", "NEW", "NEW_SAVING", "SUBMITTED", "ACCEPTED", "RUNNING", "FINISHED", "FAILED", "KILLED"}

// ParseAppState reads the name of a state, in either case.
func ParseAppState(name string) (AppState, error) {
	for state := AppNew; state <= AppKilled; state++ {
		if strings.EqualFold(name, state.String()) {
			return state, nil
		}
	}
	return 0, fmt.Errorf("%q is not an application state; the states are %s", name, strings.Join(appStateNames[AppNew:], ", "))
}

// Ended reports whether the state is one that an application never leaves.
func (s AppState) Ended() bool { return s == AppFinished || s == AppFailed || s == AppKilled }

// String returns Hadoop's name for the state.
func (s AppState) String() string { return enumName(s, appStateNames...) }

// MarshalText writes the name.
func (s AppState) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// ApplicationReport is what the ResourceManager knows of an application. What has not happened
// yet, or what the caller has no right to see, is left at its zero value.
type ApplicationReport struct {
	ID         ApplicationID
	Name, Type string
	User       string
	// Queue is the queue's full path or, on an older Hadoop, only its last part.
	Queue    string
	Priority int32
	Tags     []string

	State AppState
	// FinalStatus is the verdict on an application that has ended. See [ApplicationReport.Succeeded].
	FinalStatus FinalStatus
	Diagnostics string
	// Progress is the ApplicationMaster's own estimate, from 0 to 1.
	Progress float32

	// Attempt is the latest attempt.
	Attempt AttemptID `json:",omitzero"`
	// Unmanaged is true if the ApplicationMaster runs outside the cluster.
	Unmanaged bool
	// Host and RPCPort are where the ApplicationMaster said that it listens.
	Host    string
	RPCPort int
	// TrackingURL leads through the ResourceManager's web proxy to OriginalTrackingURL, the one that
	// the ApplicationMaster gave.
	TrackingURL, OriginalTrackingURL string
	// ClientToken proves the caller's identity to the ApplicationMaster, on a cluster with Kerberos.
	ClientToken Token `json:"-"`

	// Partition is the one named at submission. MasterPartition is where the ApplicationMaster runs.
	Partition, MasterPartition Partition

	// Submitted and Finished bound the application's life. Launched is when its first
	// ApplicationMaster was started.
	Submitted, Launched, Finished time.Time `json:",omitzero"`
	// Expires is when the ResourceManager will kill the application.
	Expires time.Time `json:",omitzero"`

	Usage     Usage
	LogStatus LogStatus
}

// Succeeded reports whether the application has ended well. The state alone does not tell: an
// ApplicationMaster that reports a failure also leaves its application in [AppFinished].
func (r ApplicationReport) Succeeded() bool {
	return r.State == AppFinished && r.FinalStatus == FinalSucceeded
}

// Usage is what an application holds now, and what it has used so far.
type Usage struct {
	Containers int
	Used       Resource
	// Reserved is set aside on nodes for containers that do not fit there yet.
	Reserved           Resource
	ReservedContainers int
	// QueueFraction and ClusterFraction give Used as a fraction of the queue's guarantee and of the cluster.
	QueueFraction, ClusterFraction float32
	// Seconds is each amount times the seconds that it was held, over all attempts.
	// PreemptedSeconds is the part of it that was lost to preemption.
	Seconds, PreemptedSeconds Resource
}

// LogStatus says how far the NodeManagers have come in copying an application's logs to the shared
// file system. The numbers are Hadoop's own.
type LogStatus int32

// The stages of log aggregation. The zero value means that the ResourceManager did not say.
const (
	LogsDisabled LogStatus = iota + 1
	LogsNotStarted
	LogsRunning
	LogsSucceeded
	LogsFailed
	LogsTimedOut
	LogsRunningWithFailure
)

var logStatusNames = []string{
	"UNKNOWN", "DISABLED", "NOT_START", "RUNNING", "SUCCEEDED", "FAILED", "TIME_OUT", "RUNNING_WITH_FAILURE",
}

// String returns Hadoop's name for the status.
func (s LogStatus) String() string { return enumName(s, logStatusNames...) }

// MarshalText writes the name.
func (s LogStatus) MarshalText() ([]byte, error) { return []byte(s.String()), nil }
