//go:build hadoop

package rig

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/nmclient"
	"github.com/yarnkit/yarnkit/yarn"
)

// Master is a registered, unmanaged ApplicationMaster whose callbacks arrive on channels.
type Master struct {
	ID     yarn.AttemptID
	Client *client.Client
	RM     *amrmclient.Client
	NM     *nmclient.Client

	Allocated    chan amrmclient.Allocation
	Completed    chan amrmclient.Completion
	Rejected     chan amrmclient.Rejection
	Updated      chan amrmclient.Update
	Preemptions  chan amrmclient.Preemption
	NodesChanged chan yarn.NodeReport
	// Warnings has the client's log records of that level and above, as text.
	Warnings chan string

	t *testing.T
}

// backlog is more callbacks than any test causes, so that none blocks.
const backlog = 1000

// NewMaster submits sc as unmanaged, and registers.
func NewMaster(t *testing.T, c *hadoop.Cluster, sc yarn.SubmissionContext, registration amrmclient.RegisterOptions) *Master {
	t.Helper()
	m := &Master{
		t:            t,
		Client:       Client(t, c),
		Allocated:    make(chan amrmclient.Allocation, backlog),
		Completed:    make(chan amrmclient.Completion, backlog),
		Rejected:     make(chan amrmclient.Rejection, backlog),
		Updated:      make(chan amrmclient.Update, backlog),
		Preemptions:  make(chan amrmclient.Preemption, backlog),
		NodesChanged: make(chan yarn.NodeReport, backlog),
		Warnings:     make(chan string, backlog),
	}
	sc.Unmanaged = true
	id, token, err := m.Client.MasterToken(patient(t), Submit(t, m.Client, sc))
	require.NoError(t, err)
	m.ID = id
	creds := auth.New(m.Client.Options().Credentials.User())
	creds.AddToken(token)

	handler := amrmclient.HandlerFuncs{Allocated: sendEach(m.Allocated), Completed: sendEach(m.Completed)}
	m.RM, err = amrmclient.New(m.Client.Config(), handler, amrmclient.Options{
		Credentials:    creds,
		Logger:         slog.New(slog.NewTextHandler(lineWriter(m.Warnings), &slog.HandlerOptions{Level: slog.LevelWarn})),
		OnRejected:     send(m.Rejected),
		OnUpdated:      send(m.Updated),
		OnPreemption:   send(m.Preemptions),
		OnNodesChanged: sendEach(m.NodesChanged),
	})
	require.NoError(t, err)
	m.NM, err = nmclient.New(m.RM, nil, nmclient.Options{})
	require.NoError(t, err)
	var running sync.WaitGroup
	t.Cleanup(func() {
		assert.NoError(t, errors.Join(m.NM.Close(), m.RM.Close()))
		running.Wait()
	})
	_, err = m.RM.Register(patient(t), registration)
	require.NoError(t, err)
	running.Go(func() {
		if err := m.RM.Run(context.Background()); !errors.Is(err, amrmclient.ErrClosed) {
			assert.NoError(t, err)
		}
	})
	return m
}

// MasterIn is [NewMaster] for an application that names only its queue.
func MasterIn(t *testing.T, c *hadoop.Cluster, queue string) *Master {
	t.Helper()
	return NewMaster(t, c, yarn.SubmissionContext{Queue: queue}, amrmclient.RegisterOptions{})
}

func send[T any](to chan<- T) func(context.Context, T) {
	return func(_ context.Context, value T) { to <- value }
}

func sendEach[T any](to chan<- T) func(context.Context, []T) {
	return func(_ context.Context, values []T) {
		for _, value := range values {
			to <- value
		}
	}
}

type lineWriter chan<- string

func (w lineWriter) Write(line []byte) (int, error) {
	w <- string(line)
	return len(line), nil
}

// Next waits for a value.
func Next[T any](t *testing.T, from <-chan T) (value T) {
	t.Helper()
	select {
	case value = <-from:
	case <-time.After(patience):
		t.Fatalf("no %T came in %v", value, patience)
	}
	return value
}

// Ask makes a request that must pass the client's own checks.
func (m *Master) Ask(spec amrmclient.RequestSpec) *amrmclient.Request {
	m.t.Helper()
	request, err := m.RM.Request(spec)
	require.NoError(m.t, err)
	return request
}

// Grants waits for the next count grants, which must all be for the request.
func (m *Master) Grants(request *amrmclient.Request, count int) []yarn.Container {
	m.t.Helper()
	var containers []yarn.Container
	for range count {
		allocation := Next(m.t, m.Allocated)
		require.Same(m.t, request, allocation.Request, "%v was granted to another request", allocation.Container.ID)
		containers = append(containers, allocation.Container)
	}
	return containers
}

// Take asks for containers and waits for all of them.
func (m *Master) Take(spec amrmclient.RequestSpec) []yarn.Container {
	m.t.Helper()
	return m.Grants(m.Ask(spec), max(1, spec.Count))
}

// Start takes one container and starts the launch in it.
func (m *Master) Start(spec amrmclient.RequestSpec, launch yarn.Launch) yarn.Container {
	m.t.Helper()
	container := m.Take(spec)[0]
	_, err := m.NM.Start(patient(m.t), container, launch)
	require.NoError(m.t, err)
	return container
}

// End waits for the next completion, which must be the container's.
func (m *Master) End(container yarn.Container) yarn.ContainerStatus {
	m.t.Helper()
	completion := Next(m.t, m.Completed)
	require.Equal(m.t, container.ID, completion.Container.ID, completion.Status.Diagnostics)
	return completion.Status
}

// Release gives containers back, and waits for their completions.
func (m *Master) Release(containers ...yarn.Container) {
	m.t.Helper()
	for _, container := range containers {
		m.RM.Release(container.ID)
		m.End(container)
	}
}

// NoGrantComes watches for several rounds of scheduling, in which nothing may be granted or rejected.
func (m *Master) NoGrantComes() {
	m.t.Helper()
	select {
	case allocation := <-m.Allocated:
		m.t.Fatalf("a container was granted on %v", allocation.Container.Node)
	case rejection := <-m.Rejected:
		m.t.Fatalf("a request was rejected: %v", rejection.Err)
	case <-time.After(1500 * time.Millisecond):
	}
}

// OnNode waits until the NodeManager's status of a container passes check.
func (m *Master) OnNode(container yarn.Container, check func(*assert.CollectT, yarn.ContainerStatus)) {
	m.t.Helper()
	Until(m.t, func(c *assert.CollectT) {
		status, err := m.NM.Status(m.t.Context(), container)
		require.NoError(c, err)
		check(c, status)
	})
}

// Hosts counts containers by host.
func Hosts(containers []yarn.Container) map[string]int {
	counts := make(map[string]int)
	for _, container := range containers {
		counts[container.Node.Host]++
	}
	return counts
}
