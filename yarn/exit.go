package yarn

import (
	"fmt"

	"github.com/yarnkit/yarnkit/internal/wire/phrase"
)

// ExitCause says why a container ended. The zero value is no known cause.
type ExitCause int

const (
	// ExitUnknown is a container that has not ended, or one with a code that is new to yarnkit.
	ExitUnknown ExitCause = iota
	// ExitSucceeded is a process that exited with 0.
	ExitSucceeded
	// ExitFailed is a process that exited with another code, or could not be executed.
	ExitFailed
	// ExitDownloadFailed is a container whose files the NodeManager could not fetch.
	ExitDownloadFailed
	// ExitPhysicalMemory is a process that used more memory than its container has.
	ExitPhysicalMemory
	// ExitVirtualMemory is a process that reserved more address space than the node allows.
	ExitVirtualMemory
	// ExitTooMuchLog is a process that wrote more log than the node allows.
	ExitTooMuchLog
	// ExitReleased is a container that the ApplicationMaster gave back.
	ExitReleased
	// ExitStopped is a container that the ApplicationMaster stopped.
	ExitStopped
	// ExitExpired is a grant that was not started in time, 10 minutes by default.
	ExitExpired
	// ExitApplicationEnded is a container that still ran when its application ended.
	ExitApplicationEnded
	// ExitPreempted is a container that the scheduler took for another queue.
	ExitPreempted
	// ExitDisplaced is an opportunistic container that its node killed to make room.
	ExitDisplaced
	// ExitNodeLost is a container whose node died, turned unhealthy or was decommissioned.
	ExitNodeLost
	// ExitDisksFailed is a container whose node has too few working disks.
	ExitDisksFailed
	// ExitStartFailed is a container whose NodeManager could not be reached, or refused to start it
	// for a reason of its own, such as shutting down.
	ExitStartFailed
	// ExitAborted is a container that the ResourceManager took back for another reason, or forgot
	// when it restarted.
	ExitAborted
	// ExitLaunchInvalid is a container whose [Launch] the NodeManager refused as invalid, for example
	// because it names an unknown auxiliary service. Diagnostics has the reason.
	ExitLaunchInvalid
)

// Blame says whose fault the end of a container was, and so whether to try again.
type Blame int

const (
	// BlameUnknown goes with [ExitUnknown].
	BlameUnknown Blame = iota
	// BlameNobody is a success, or an ending that the application chose.
	BlameNobody
	// BlameTask is a failure that would probably happen again.
	BlameTask
	// BlameCluster is a loss that says nothing about the task. Ask for another container, but
	// only a limited number of times: the cluster may stay broken.
	BlameCluster
)

// String returns "unknown", "nobody", "task" or "cluster".
func (b Blame) String() string { return enumName(b, "unknown", "nobody", "task", "cluster") }

type exitFacts struct {
	text  string
	blame Blame
}

var exitCauses = map[ExitCause]exitFacts{
	ExitSucceeded:        {"succeeded", BlameNobody},
	ExitFailed:           {"failed", BlameTask},
	ExitDownloadFailed:   {"could not download its files", BlameTask},
	ExitPhysicalMemory:   {"exceeded its physical memory", BlameTask},
	ExitVirtualMemory:    {"exceeded its virtual memory", BlameTask},
	ExitTooMuchLog:       {"wrote too much log", BlameTask},
	ExitReleased:         {"was released", BlameNobody},
	ExitStopped:          {"was stopped", BlameNobody},
	ExitExpired:          {"expired before it was started", BlameCluster},
	ExitApplicationEnded: {"ended with its application", BlameNobody},
	ExitPreempted:        {"was preempted", BlameCluster},
	ExitDisplaced:        {"was displaced by a guaranteed container", BlameCluster},
	ExitNodeLost:         {"lost its node", BlameCluster},
	ExitDisksFailed:      {"lost its node's disks", BlameCluster},
	ExitStartFailed:      {"could not be started on its node", BlameCluster},
	ExitAborted:          {"was aborted by the ResourceManager", BlameCluster},
	ExitLaunchInvalid:    {"was refused by its node as an invalid launch", BlameTask},
}

var causeByCode = map[int]ExitCause{
	0:     ExitSucceeded,
	-1:    ExitFailed, // the NodeManager could not run the launch script
	-100:  ExitAborted,
	-101:  ExitDisksFailed,
	-102:  ExitPreempted,
	-103:  ExitVirtualMemory,
	-104:  ExitPhysicalMemory,
	-105:  ExitStopped,
	-106:  ExitAborted,
	-107:  ExitApplicationEnded,
	-108:  ExitDisplaced,
	-109:  ExitTooMuchLog,
	-1000: ExitDownloadFailed, // the code is still unset, as no process ever ran
}

// ExitCauseOf classifies a container that has ended. It needs the diagnostics because YARN uses the
// same exit code for a release, an expiry and a lost node.
func ExitCauseOf(code int, diagnostics string) ExitCause {
	cause := causeByCode[code]
	switch {
	case code > 0:
		return ExitFailed
	case cause != ExitAborted:
		return cause
	case phrase.Released.In(diagnostics):
		return ExitReleased
	case phrase.NodeLost.In(diagnostics):
		return ExitNodeLost
	case phrase.ExpiredUnused.In(diagnostics):
		return ExitExpired
	case phrase.ApplicationEnded.In(diagnostics):
		return ExitApplicationEnded
	default:
		return cause
	}
}

// Blame says whether the task or the cluster is at fault.
func (c ExitCause) Blame() Blame { return exitCauses[c].blame }

// String describes the cause in words that can follow a container's name: "was preempted".
func (c ExitCause) String() string {
	if facts, known := exitCauses[c]; known {
		return facts.text
	}
	return "has no known exit cause"
}

var exitCauseNames = func() (names []string) {
	for cause := range ExitCause(len(exitCauses) + 1) {
		names = append(names, cause.String())
	}
	return names
}()

// MarshalText writes the description, or the number of a cause that has none.
func (c ExitCause) MarshalText() ([]byte, error) { return []byte(enumName(c, exitCauseNames...)), nil }

// Succeeded reports whether the container's process has exited with 0.
func (s ContainerStatus) Succeeded() bool { return s.Cause == ExitSucceeded }

// Summary says in one line how the container ended and, where that is known, what to do about it.
// It holds no text from the cluster; Diagnostics has that.
func (s ContainerStatus) Summary() string {
	if s.State != ContainerComplete {
		return "is " + s.State.String()
	}
	if s.Succeeded() {
		return s.Cause.String()
	}
	return fmt.Sprintf("%v (exit code %d)%s", s.Cause, s.ExitCode, exitAdvice[s.ExitCode])
}

var exitAdvice = map[int]string{
	126:  ": the program could not be executed; check its permissions and the platform it was built for",
	127:  ": the program was not found on the node; ship it as a file or give its full path",
	-103: ": a Go program reserves about 1.3 GB of address space, so ask for at least 1024 MB",
	-104: ": ask for more memory",
}
