// Package master is the ApplicationMaster that the tests of amrmclient and nmclient play, on
// an in-memory cluster and in virtual time.
package master

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/nmclient"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// Launches that the cluster's containers understand.
var (
	Succeed = yarn.Launch{Args: []string{"true"}}
	Fail    = yarn.Launch{Args: []string{"false"}}
	Linger  = yarn.Launch{Args: []string{"linger"}}
	// Nap succeeds after NapTime.
	Nap = yarn.Launch{Args: []string{"nap"}}
)

// NapTime is how long [Nap] runs.
const NapTime = 10 * time.Second

// Setup describes a test's cluster and application.
type Setup struct {
	Cluster     yarntest.Options
	Application yarntest.Application
	// Options may change the client's options, which record every notice.
	Options func(*amrmclient.Options)
	// Unregistered leaves Register to the test.
	Unregistered bool
}

// Master records its callbacks. They run only inside [Master.RunFor], on the test's goroutine.
type Master struct {
	T       *testing.T
	Cluster *yarntest.Cluster
	Attempt *yarntest.Attempt
	App     yarn.ApplicationID
	RM      *amrmclient.Client
	NM      *nmclient.Client

	// OnAllocated, if set, is called for each allocation.
	OnAllocated func(amrmclient.Allocation)

	Survivors   []yarn.Container
	Allocations []amrmclient.Allocation
	Completions []amrmclient.Completion
	Rejections  []amrmclient.Rejection
	Missed      []yarn.ContainerStatus
	Preemptions []amrmclient.Preemption
	Nodes       []yarn.NodeReport
	Updates     []amrmclient.Update
	Statuses    []nmclient.Status
	Errors      []*nmclient.Error
	// Stories lists, for each container, the callbacks that named it.
	Stories map[yarn.ContainerID][]string

	setup Setup
	log   lockedBuffer
}

// Test runs body in a bubble, with a new cluster and a registered ApplicationMaster.
func Test(t *testing.T, setup Setup, body func(t *testing.T, m *Master)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		setup.Cluster.InMemory = true
		if setup.Cluster.Run == nil {
			setup.Cluster.Run = runContainer
		}
		cluster := yarntest.Start(t, setup.Cluster)
		body(t, start(t, setup, cluster, cluster.NewAttempt(t, setup.Application)))
	})
}

// Next crashes m, and returns the unregistered master of the next attempt.
func (m *Master) Next() *Master {
	m.T.Helper()
	m.Must(errors.Join(m.NM.Close(), m.RM.Close(), m.Cluster.CrashMaster(m.App)))
	setup := m.setup
	setup.Unregistered = true
	return start(m.T, setup, m.Cluster, m.Cluster.CurrentAttempt(m.T, m.App))
}

func start(t *testing.T, setup Setup, cluster *yarntest.Cluster, attempt *yarntest.Attempt) *Master {
	t.Helper()
	m := &Master{T: t, Cluster: cluster, Attempt: attempt, App: attempt.ID.App, Stories: map[yarn.ContainerID][]string{}, setup: setup}
	options := amrmclient.Options{
		Credentials:    attempt.Credentials,
		Dial:           cluster.Dial,
		Logger:         slog.New(slog.NewTextHandler(&m.log, nil)),
		OnRejected:     func(_ context.Context, r amrmclient.Rejection) { m.Rejections = append(m.Rejections, r) },
		OnSurvivors:    func(_ context.Context, c []yarn.Container) { m.Survivors = append(m.Survivors, c...) },
		OnMissed:       func(_ context.Context, s []yarn.ContainerStatus) { m.Missed = append(m.Missed, s...) },
		OnPreemption:   func(_ context.Context, p amrmclient.Preemption) { m.Preemptions = append(m.Preemptions, p) },
		OnNodesChanged: func(_ context.Context, n []yarn.NodeReport) { m.Nodes = append(m.Nodes, n...) },
		OnUpdated:      func(_ context.Context, u amrmclient.Update) { m.Updates = append(m.Updates, u) },
	}
	if setup.Options != nil {
		setup.Options(&options)
	}
	var err error
	m.RM, err = amrmclient.New(attempt.Config, amrmclient.HandlerFuncs{Allocated: m.allocated, Completed: m.completed}, options)
	m.Must(err)
	m.NM, err = nmclient.New(m.RM, nmclient.HandlerFuncs{
		Started: func(_ context.Context, s nmclient.Started) { m.tell(s.Container, "started") },
		Stopped: func(_ context.Context, s nmclient.Stopped) { m.tell(s.Container, "stopped") },
		Status:  func(_ context.Context, s nmclient.Status) { m.Statuses = append(m.Statuses, s) },
		Error: func(_ context.Context, err *nmclient.Error) {
			m.Errors = append(m.Errors, err)
			m.tell(err.Container, "error")
		},
	}, nmclient.Options{})
	m.Must(err)
	t.Cleanup(func() {
		if err := errors.Join(m.NM.Close(), m.RM.Close()); err != nil {
			t.Error(err)
		}
		if t.Failed() {
			t.Log(m.Log())
		}
	})
	if !setup.Unregistered {
		m.Must(m.Register())
	}
	return m
}

// Register registers, and records the survivors.
func (m *Master) Register() error {
	registration, err := m.RM.Register(m.T.Context(), amrmclient.RegisterOptions{})
	m.Survivors = append(m.Survivors, registration.Survivors...)
	return err
}

func (m *Master) allocated(_ context.Context, allocations []amrmclient.Allocation) {
	for _, a := range allocations {
		m.Allocations = append(m.Allocations, a)
		m.tell(a.Container, "allocated")
		if m.OnAllocated != nil {
			m.OnAllocated(a)
		}
	}
}

func (m *Master) completed(_ context.Context, completions []amrmclient.Completion) {
	for _, c := range completions {
		m.Completions = append(m.Completions, c)
		m.tell(c.Container, "completed")
	}
}

func (m *Master) tell(c yarn.Container, event string) {
	m.Stories[c.ID] = append(m.Stories[c.ID], event)
}

// RunFor delivers callbacks for d, and fails the test if Run ends sooner.
func (m *Master) RunFor(d time.Duration) {
	m.T.Helper()
	ctx, cancel := context.WithTimeout(m.T.Context(), d)
	defer cancel()
	if err := m.RM.Run(ctx); ctx.Err() == nil {
		m.T.Fatalf("Run ended early: %v", err)
	}
}

// Settle delivers callbacks for several of the slowest heartbeats.
func (m *Master) Settle() {
	m.T.Helper()
	m.RunFor(3 * time.Second)
}

// Request makes a request that must be valid.
func (m *Master) Request(spec amrmclient.RequestSpec) *amrmclient.Request {
	m.T.Helper()
	request, err := m.RM.Request(spec)
	m.Must(err)
	return request
}

// Obtain requests containers, and returns them once all are delivered.
func (m *Master) Obtain(spec amrmclient.RequestSpec) []yarn.Container {
	m.T.Helper()
	request := m.Request(spec)
	m.Settle()
	if n := request.Pending(); n > 0 {
		m.T.Fatalf("%d containers were not granted", n)
	}
	var containers []yarn.Container
	for _, a := range m.Allocations {
		if a.Request == request {
			containers = append(containers, a.Container)
		}
	}
	return containers
}

// Launch obtains containers and starts l in each.
func (m *Master) Launch(spec amrmclient.RequestSpec, l yarn.Launch) []yarn.Container {
	m.T.Helper()
	containers := m.Obtain(spec)
	for _, c := range containers {
		_, err := m.NM.Start(m.T.Context(), c, l)
		m.Must(err)
	}
	return containers
}

// On returns a spec for one container on the cluster's i-th node.
func (m *Master) On(i int) amrmclient.RequestSpec {
	return amrmclient.RequestSpec{Hosts: []string{m.Cluster.Nodes()[i].Host}, StrictLocality: true}
}

// Must fails the test on an error.
func (m *Master) Must(err error) {
	m.T.Helper()
	if err != nil {
		m.T.Fatal(err)
	}
}

// Log returns what the clients have logged.
func (m *Master) Log() string {
	m.log.mu.Lock()
	defer m.log.mu.Unlock()
	return m.log.text.String()
}

type lockedBuffer struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func runContainer(ctx context.Context, p *yarntest.Process) int {
	var over <-chan time.Time
	switch p.Args[0] {
	case Succeed.Args[0]:
		return 0
	case Fail.Args[0]:
		return 1
	case Nap.Args[0]:
		over = time.After(NapTime)
	case Linger.Args[0]:
	default:
		panic(fmt.Sprint("unknown launch ", p.Args))
	}
	select {
	case <-over:
		return 0
	case <-ctx.Done():
		return 143
	}
}
