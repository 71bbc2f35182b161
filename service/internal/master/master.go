// Package master is a service's ApplicationMaster. It connects package controller to the
// ResourceManager, the NodeManagers, the supervisors and the service's folder, and decides nothing itself.
package master

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/nmclient"
	"github.com/yarnkit/yarnkit/service/internal/controller"
	"github.com/yarnkit/yarnkit/service/internal/store"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// Options are an attempt's surroundings. Only Definition, Listen and the caller's Dial and Trace may be left out.
type Options struct {
	Config    *yarnconf.Config
	Caller    caller.Options
	Container *yarnconf.Container
	// Folder is the URL of the service's folder.
	Folder string
	// Definition names the request that the application was submitted for, if there is one.
	Definition string
	// Supervisor starts a supervisor, with the files that it needs.
	Supervisor yarn.Launch
	Listen     func(ctx context.Context, network, address string) (net.Listener, error)
}

var errEnded = errors.New("the service has ended")

type master struct {
	Options
	log    *slog.Logger
	rm     *amrmclient.Client
	nm     *nmclient.Client
	folder store.Folder
	files  *fileTimes

	// life ends with the attempt, and background counts the goroutines that must end with it.
	life       context.Context
	end        context.CancelCauseFunc
	background sync.WaitGroup
	// stepWanted and recordWanted wake the goroutines that step and that write records.
	stepWanted, recordWanted chan struct{}

	// mu guards the rest. Nothing that may wait is called under it.
	mu         sync.Mutex
	controller *controller.Controller
	requests   map[controller.Ticket]*amrmclient.Request
	links      map[yarn.ContainerID]*link
	answers    map[string]store.Answer
	// freshTokens is the token file for instances, once it differs from the one that the attempt began with.
	freshTokens []byte
	// lastSnapshot is the controller's at lastSerial.
	lastSnapshot controller.Snapshot
	lastSerial   int
	// lastRecord names the latest record that this attempt has begun to write. One above it is a successor's.
	lastRecord string
	stored     stored
	// storageTrouble says why the folder cannot be used just now.
	storageTrouble string
}

// Run runs one attempt. It returns nil once the service has ended and the application with it.
// After an error the process should exit, and leave the instances to the next attempt.
func Run(ctx context.Context, options Options) error {
	log := am.NewLog(options.Caller.WithoutLogin().Logger)
	defer log.Flush()
	options.Caller.Logger = log.Logger
	m := &master{
		Options: options, log: log.Logger, stepWanted: make(chan struct{}, 1), recordWanted: make(chan struct{}, 1),
		requests: map[controller.Ticket]*amrmclient.Request{}, links: map[yarn.ContainerID]*link{}, answers: map[string]store.Answer{},
	}
	m.life, m.end = context.WithCancelCause(ctx)
	defer m.end(nil)
	err := m.run(ctx)
	if err != nil {
		m.log.Error("the attempt has failed", "error", err)
	}
	return err
}

func (m *master) run(ctx context.Context) (err error) {
	if m.folder.FS, m.folder.Dir, err = hadoopfs.Open(m.Config, m.Folder, m.Caller.ForStorage()); err != nil {
		return err
	}
	defer m.folder.FS.Close()
	m.files = newFileTimes(m.Config, m.Caller.ForStorage())
	if err := m.openClients(); err != nil {
		return err
	}
	defer m.rm.Close()
	defer m.nm.Close()

	m.end(m.serve())
	m.background.Wait()
	result := amrmclient.Result{Status: yarn.FinalFailed}
	switch reason := context.Cause(m.life); {
	case errors.Is(reason, errEnded):
		ending := m.snapshot().Ending
		result.Diagnostics = "The service has ended: " + ending.Reason
		if ending.State != controller.Failed {
			result.Status = yarn.FinalSucceeded
		}
	case errors.Is(reason, store.ErrFormat): // Another attempt would do no better.
		result.Diagnostics = reason.Error()
	default:
		return reason
	}
	return m.rm.Unregister(ctx, result)
}

func (m *master) openClients() (err error) {
	c := m.Caller
	m.rm, err = amrmclient.New(m.Config, amrmclient.HandlerFuncs{Allocated: m.onAllocated, Completed: m.onCompleted}, amrmclient.Options{
		Credentials: c.Credentials, Logger: c.Logger, Dial: c.Dial, Trace: c.Trace, Container: m.Container,
		OnRejected: m.onRejected, OnSurvivors: m.onSurvivors, OnMissed: m.onMissed,
	})
	if err != nil {
		return err
	}
	if m.nm, err = nmclient.New(m.rm, nil, nmclient.Options{}); err != nil {
		return errors.Join(err, m.rm.Close())
	}
	return nil
}

// serve returns why the attempt is over.
func (m *master) serve() error {
	firstTokens := m.Caller.Credentials.WorkerTokenFile().Marshal()
	page, err := m.servePage()
	if err != nil {
		return fmt.Errorf("opening the status page: %w", err)
	}
	// Registering comes first, as the ResourceManager would not wait out a long outage of the file system.
	registration, err := m.rm.Register(m.life, amrmclient.RegisterOptions{TrackingURL: page})
	if err != nil {
		return err
	}
	inbox, generation, err := m.load()
	if err != nil {
		return err
	}
	m.onSurvivors(m.life, registration.Survivors)
	if err := m.serveSupervisors(); err != nil {
		return fmt.Errorf("opening the channel for supervisors: %w", err)
	}
	m.holdForNeeds()
	m.background.Go(m.drive)
	m.background.Go(inbox.watch)
	m.background.Go(func() { m.writeRecords(generation) })
	m.background.Go(func() { m.handOutTokens(firstTokens) })
	return m.rm.Run(m.life)
}

// tell passes news to the controller, and has it step.
func (m *master) tell(news func(c *controller.Controller, now time.Time)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.controller != nil {
		news(m.controller, time.Now())
		am.Signal(m.stepWanted)
	}
}

// drive steps the controller after news, and at the times that it asks for.
func (m *master) drive() {
	for {
		var alarm <-chan time.Time
		if wake := m.step(); !wake.IsZero() {
			alarm = time.After(time.Until(wake))
		}
		am.Signal(m.recordWanted)
		select {
		case <-m.life.Done():
			return
		case <-m.stepWanted:
		case <-alarm:
		}
	}
}

// snapshot returns the controller's, which is zero until the service's folder has been read.
func (m *master) snapshot() controller.Snapshot {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.snapshotLocked()
}

func (m *master) snapshotLocked() controller.Snapshot {
	if m.controller != nil && m.lastSerial != m.controller.Serial() {
		m.lastSnapshot, m.lastSerial = m.controller.Snapshot(), m.controller.Serial()
	}
	return m.lastSnapshot
}
