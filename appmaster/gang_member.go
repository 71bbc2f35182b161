package appmaster

import (
	"errors"
	"fmt"
	"time"

	"github.com/yarnkit/yarnkit/appmaster/internal/statuspage"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
	"github.com/yarnkit/yarnkit/yarn"
)

// A member is one container of a generation. One that is not a Go program never has a link.
type member struct {
	generation *generation
	container  yarn.Container
	rank       int

	link *link
	// address is empty until it has joined.
	address string
	// concluded says that it has reported the end of its work.
	concluded bool
	// succeeded says that it has exited with 0.
	succeeded bool
	// failure is what it or the gang found wrong, and status how its container ended.
	failure *FailedError
	status  *yarn.ContainerStatus
}

// fail ends the generation, unless that has already happened.
func (m *member) fail() {
	if gen := m.generation; gen.first == nil && !gen.stopping {
		gen.first = m
		gen.gang.wake()
	}
}

func (m *member) attached(l *link, hello *pb.Hello) error {
	gen := m.generation
	switch {
	case hello.Address == "":
		return refusal("it called worker.Serve, but belongs to a gang, whose members call worker.Join")
	case gen.stopping || m.address != "":
		return errDismissed
	}
	m.link, m.address = l, hello.Address
	if gen.joined++; gen.joined < len(gen.members) || gen.first != nil {
		return nil
	}
	peers := make([]string, len(gen.members))
	for rank, peer := range gen.members {
		peers[rank] = peer.address
	}
	for _, peer := range gen.members {
		peer.link.send(&pb.Order{Roster: &pb.Roster{Generation: uint32(gen.number), Rank: uint32(peer.rank), Peers: peers}})
	}
	return nil
}

func (m *member) reported(l *link, report *pb.Report) {
	for _, outcome := range report.Outcomes {
		m.concluded = true
		l.close(errDismissed)
		if outcome.Verdict != pb.Verdict_VERDICT_SUCCEEDED {
			m.failure = new(reportedFailure(m.container, outcome))
			m.fail()
		}
	}
}

func (m *member) detached(*link) {
	if !m.concluded {
		m.fail()
	}
}

func (m *member) ended(status yarn.ContainerStatus) {
	gen := m.generation
	m.status = &status
	m.link.close(errDismissed)
	if status.Succeeded() && !gen.stopping {
		m.succeeded = true
		gen.succeeded++
	} else {
		m.fail()
	}
	// A member that the cluster took away is the real cause, even if its peers noticed and failed first.
	if clusterAtFault(status) {
		gen.unlucky = true
		if gen.first != nil && (gen.first.status == nil || !clusterAtFault(*gen.first.status)) {
			gen.first = m
		}
	}
	gen.gang.wake()
}

// goneFromNode is for a member whose node says that it has gone, before any completion has come.
// The status is zero if the node has forgotten it. If the cluster took the member away, a
// ResourceManager that restarts may never say so.
func (m *member) goneFromNode(status yarn.ContainerStatus) {
	// A node remembers a container that ended by itself until the ApplicationMaster has been told.
	if status.State != yarn.ContainerComplete && m.address != "" {
		status = yarn.ContainerStatus{State: yarn.ContainerComplete, Cause: yarn.ExitAborted}
	}
	if gen := m.generation; clusterAtFault(status) && gen.first != nil && !gen.unlucky {
		gen.unlucky, gen.first, m.failure = true, m, new(exitFailure(m.container, status))
	}
}

func (m *member) tick(time.Time) {}

// startingSince knows of a member that is late only once another has joined. Before that, the
// members may be programs that never do.
func (m *member) startingSince() time.Time {
	if gen := m.generation; m.address == "" && gen.joined > 0 && !gen.stopping {
		return gen.launched
	}
	return time.Time{}
}

// explain says why the member failed.
func (m *member) explain() FailedError {
	switch {
	case m.status != nil && clusterAtFault(*m.status):
		return exitFailure(m.container, *m.status)
	case m.failure != nil:
		return *m.failure
	case m.status != nil && m.status.Cause != yarn.ExitStopped && m.status.Cause != yarn.ExitReleased:
		return exitFailure(m.container, *m.status)
	default:
		return FailedError{Container: m.container, Err: errors.New("its connection broke")}
	}
}

func (m *member) describe() (yarn.Container, statuspage.Worker) {
	gen := m.generation
	row := statuspage.Worker{Group: gen.gang.options.Name, State: "held"}
	if gen.number > 0 {
		row.State, row.Since, row.Work = "busy", gen.launched, fmt.Sprintf("rank %d of generation %d", m.rank, gen.number)
	}
	if gen.stopping {
		row.State = "leaving"
	}
	return m.container, row
}
