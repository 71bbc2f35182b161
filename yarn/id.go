package yarn

import (
	"cmp"
	"fmt"
	"math"
	"net"
	"strconv"
	"strings"
)

// ApplicationID names an application, as in application_1700000000000_0042.
type ApplicationID struct {
	// Cluster is the start time, in Unix milliseconds, of the ResourceManager that issued the id.
	Cluster int64
	// Seq counts that ResourceManager's applications from 1.
	Seq int32
}

// AttemptID names one run of an ApplicationMaster, as in appattempt_1700000000000_0042_000001.
type AttemptID struct {
	App ApplicationID
	// Seq counts the application's attempts from 1.
	Seq int32
}

// ContainerID names a container, as in container_e01_1700000000000_0042_01_000007.
type ContainerID struct {
	// Attempt is the attempt that the container was granted to. A kept container outlives it.
	Attempt AttemptID
	// Epoch counts ResourceManager restarts and failovers.
	Epoch int32
	// Seq counts the attempt's containers from 1, and starts again in each epoch.
	Seq int64
}

// NodeID names a NodeManager by the host and port of its container service.
type NodeID struct {
	Host string
	Port int
}

// The wire packs a container's epoch and sequence number into one int64.
const (
	maxContainerSeq = 1<<40 - 1
	maxEpoch        = 1<<23 - 1
)

// ParseApplicationID reads the form that [ApplicationID.String] prints.
func ParseApplicationID(s string) (ApplicationID, error) {
	n, ok := idNumbers(s, "application_", math.MaxInt64, math.MaxInt32)
	if !ok {
		return ApplicationID{}, badID(s, "an application id", "application_1700000000000_0042")
	}
	return ApplicationID{Cluster: n[0], Seq: int32(n[1])}, nil
}

// ParseAttemptID reads the form that [AttemptID.String] prints.
func ParseAttemptID(s string) (AttemptID, error) {
	n, ok := idNumbers(s, "appattempt_", math.MaxInt64, math.MaxInt32, math.MaxInt32)
	if !ok {
		return AttemptID{}, badID(s, "an attempt id", "appattempt_1700000000000_0042_000001")
	}
	return attemptID(n), nil
}

// ParseContainerID reads the form that [ContainerID.String] prints.
func ParseContainerID(s string) (ContainerID, error) {
	limits := []int64{maxEpoch, math.MaxInt64, math.MaxInt32, math.MaxInt32, maxContainerSeq}
	if n, ok := idNumbers(s, "container_e", limits...); ok {
		return ContainerID{Attempt: attemptID(n[1:]), Epoch: int32(n[0]), Seq: n[4]}, nil
	}
	if n, ok := idNumbers(s, "container_", limits[1:]...); ok {
		return ContainerID{Attempt: attemptID(n), Seq: n[3]}, nil
	}
	return ContainerID{}, badID(s, "a container id", "container_1700000000000_0042_01_000007")
}

// ParseNodeID reads host:port.
func ParseNodeID(s string) (NodeID, error) {
	host, portText, splitErr := net.SplitHostPort(s)
	port, portErr := strconv.ParseUint(portText, 10, 16)
	if splitErr != nil || portErr != nil || host == "" {
		return NodeID{}, badID(s, "a node id", "worker7.example.com:8041")
	}
	return NodeID{Host: host, Port: int(port)}, nil
}

func attemptID(n []int64) AttemptID {
	return AttemptID{App: ApplicationID{Cluster: n[0], Seq: int32(n[1])}, Seq: int32(n[2])}
}

// idNumbers reads the numbers that follow prefix, one for each upper limit.
func idNumbers(s, prefix string, limits ...int64) ([]int64, bool) {
	rest, found := strings.CutPrefix(s, prefix)
	parts := strings.SplitN(rest, "_", len(limits))
	if !found || len(parts) != len(limits) {
		return nil, false
	}
	numbers := make([]int64, len(parts))
	for i, part := range parts {
		n, err := strconv.ParseUint(part, 10, 63)
		if err != nil || int64(n) > limits[i] {
			return nil, false
		}
		numbers[i] = int64(n)
	}
	return numbers, true
}

func badID(s, kind, example string) error {
	return fmt.Errorf("%.100q is not %s, which looks like %s", s, kind, example)
}

// String prints the id as Hadoop does.
func (id ApplicationID) String() string {
	return fmt.Sprintf("application_%d_%04d", id.Cluster, id.Seq)
}

// String prints the id as Hadoop does.
func (id AttemptID) String() string {
	return fmt.Sprintf("appattempt_%d_%04d_%06d", id.App.Cluster, id.App.Seq, id.Seq)
}

// String prints the id as Hadoop does.
func (id ContainerID) String() string {
	epoch := ""
	if id.Epoch > 0 {
		epoch = fmt.Sprintf("e%02d_", id.Epoch)
	}
	app := id.Attempt.App
	return fmt.Sprintf("container_%s%d_%04d_%02d_%06d", epoch, app.Cluster, app.Seq, id.Attempt.Seq, id.Seq)
}

// String prints host:port, which is also the address to dial.
func (id NodeID) String() string { return net.JoinHostPort(id.Host, strconv.Itoa(id.Port)) }

// Compare orders ids by age, oldest first.
func (id ApplicationID) Compare(other ApplicationID) int {
	return cmp.Or(cmp.Compare(id.Cluster, other.Cluster), cmp.Compare(id.Seq, other.Seq))
}

// Compare orders ids by application, then by age.
func (id AttemptID) Compare(other AttemptID) int {
	return cmp.Or(id.App.Compare(other.App), cmp.Compare(id.Seq, other.Seq))
}

// Compare orders ids by attempt, then by age.
func (id ContainerID) Compare(other ContainerID) int {
	return cmp.Or(id.Attempt.Compare(other.Attempt), cmp.Compare(id.Epoch, other.Epoch), cmp.Compare(id.Seq, other.Seq))
}

// Compare orders ids by host, then by port.
func (id NodeID) Compare(other NodeID) int {
	return cmp.Or(cmp.Compare(id.Host, other.Host), cmp.Compare(id.Port, other.Port))
}
