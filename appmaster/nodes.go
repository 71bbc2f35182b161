package appmaster

import (
	"context"
	"errors"
	"syscall"
	"time"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/yarn"
)

// The ResourceManager takes ten minutes to miss a node, so the ApplicationMaster asks the
// NodeManager itself whenever a container has gone quiet.

const (
	// probeTimeout is how long a NodeManager has to answer before it counts as out of reach.
	probeTimeout = 10 * time.Second
	// stopTimeout is how long one that answers has to confirm that a process has gone.
	stopTimeout = 30 * time.Second
)

var errSilentNode = errors.New("its node does not answer")

// probe asks a container's NodeManager about it. The status is zero if that does not know it.
func (m *Master) probe(c yarn.Container) (status yarn.ContainerStatus, answered bool) {
	ctx, cancel := context.WithTimeout(m.life, probeTimeout)
	defer cancel()
	status, err := m.nm.Status(ctx, c)
	return status, err == nil || ctx.Err() == nil && !errors.Is(err, yarn.ErrUnreachable)
}

// isCutOff reports whether a container's node is silent. A host that refuses the connection is
// not: its NodeManager may only be restarting, while the containers run on.
func (m *Master) isCutOff(c yarn.Container) bool {
	_, answered := m.probe(c)
	return !answered && !m.refusesConnections(c.Node)
}

func (m *Master) refusesConnections(node yarn.NodeID) bool {
	ctx, cancel := context.WithTimeout(m.life, 2*time.Second)
	defer cancel()
	conn, err := m.options.Dial(ctx, "tcp", node.String())
	if err == nil {
		_ = conn.Close()
	}
	return errors.Is(err, syscall.ECONNREFUSED)
}

// halt stops a container, and reports whether its node confirmed that the process has gone.
func (m *Master) halt(c yarn.Container) bool {
	if m.isCutOff(c) {
		return false
	}
	ctx, cancel := context.WithTimeout(m.life, stopTimeout)
	defer cancel()
	var status yarn.ContainerStatus
	err := m.nm.Stop(ctx, c)
	if err == nil {
		err = pace.Poll(ctx, func() (done, changed bool, err error) {
			status, err = m.nm.Status(ctx, c)
			return status.State == yarn.ContainerComplete, false, err
		})
	}
	if err != nil && !errors.Is(err, yarn.ErrContainerNotFound) {
		return false
	}
	m.locked(func() {
		if member, ok := m.tenants[c.ID].(*member); ok {
			member.goneFromNode(status)
		}
	})
	return true
}
