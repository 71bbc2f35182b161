package appmaster

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/files/outage"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/nmclient"
	"github.com/yarnkit/yarnkit/yarn"
)

// tickInterval is the precision of the deadlines that a Master keeps.
const tickInterval = time.Second

var errJobOver = errors.New("the function given to appmaster.Run has returned")

// A Master is one attempt of a running ApplicationMaster. It is safe for concurrent use, and may
// run any number of pools and gangs, in turn or at once.
type Master struct {
	options Options
	log     *slog.Logger
	rm      *amrmclient.Client
	nm      *nmclient.Client
	state   *stateDir
	// address is where workers connect.
	address string

	// life ends when the job has returned, or the attempt cannot go on. parent is Run's context.
	parent     context.Context
	life       context.Context
	end        context.CancelCauseFunc
	background sync.WaitGroup
	closers    []func()

	// mu guards the rest, and all pools and gangs. Nothing that may wait is called under it, and
	// none of the user's code, not even an Error method. Logging is allowed: log only queues.
	mu      sync.Mutex
	groups  []group
	tenants map[yarn.ContainerID]tenant
	// unclaimed holds the containers of earlier attempts that no pool has adopted yet.
	unclaimed map[yarn.ContainerID]*survivor
	hosts     hosts
	history   history
	// registered is when the attempt registered, and zero before.
	registered time.Time
	// reading counts the calls that hold survivors; see holdSurvivors.
	reading      int
	storageCalls []*storageCall
	result       pendingResult
}

// Run runs one attempt of an ApplicationMaster: it registers, calls job on the caller's goroutine, and
// unregisters. The application succeeds if job returns nil. Otherwise it fails with job's error as
// its diagnostics and no further attempt, and Run returns that error. Pools and gangs that still
// run when job returns are ended.
//
// Job's context ends if ctx does, if the ResourceManager ends the attempt, or if the file system
// stays away for [Options.StoragePatience]. Run then returns the reason without unregistering, and
// the process should exit. As after a crash, YARN starts the next attempt if one is left, and the
// workers stay for it.
func Run(ctx context.Context, options Options, job func(context.Context, *Master) error) error {
	if job == nil {
		return errors.New("appmaster.Run needs a function")
	}
	log := am.NewLog(options.logger())
	defer log.Flush()
	options.Logger = log.Logger
	err := run(ctx, options, job)
	if err != nil {
		log.Logger.Error("the attempt has failed", "error", err)
	} else {
		log.Logger.Info("the application has succeeded")
	}
	return err
}

func run(ctx context.Context, options Options, job func(context.Context, *Master) error) error {
	if err := options.complete(); err != nil {
		return err
	}
	m := &Master{
		options: options, log: options.Logger, parent: ctx,
		tenants: make(map[yarn.ContainerID]tenant), unclaimed: make(map[yarn.ContainerID]*survivor),
		history: newHistory(time.Now()),
	}
	m.life, m.end = context.WithCancelCause(ctx)
	defer m.close()
	if err := m.open(); err != nil {
		return err
	}

	err := job(outage.WithRetry(m.life, m.retryForJob), m)
	if storeErr := m.storeResult(m.life); storeErr != nil {
		err = errors.Join(err, storeErr)
	}
	m.quiesce()
	if ctx.Err() != nil { // The job may have seen that before life did.
		return pace.ContextError(ctx)
	}
	if reason := context.Cause(m.life); !errors.Is(reason, errJobOver) {
		return reason
	}
	result := amrmclient.Result{Status: yarn.FinalSucceeded}
	if err != nil {
		result = amrmclient.Result{Status: yarn.FinalFailed, Diagnostics: err.Error()}
	}
	if unregisterErr := m.rm.Unregister(ctx, result); unregisterErr != nil {
		return errors.Join(err, unregisterErr)
	}
	return err
}

// Attempt returns the id of this attempt.
func (m *Master) Attempt() yarn.AttemptID { return m.rm.Attempt() }

// Self returns a launch that runs this program with args. A pool or gang adds the submitted files to it.
func (m *Master) Self(args ...string) yarn.Launch {
	return yarn.Launch{Args: append([]string{m.options.Container.Executable}, args...)}
}

func (m *Master) open() error {
	if err := m.openClients(); err != nil {
		return err
	}
	if err := m.options.findContainer(m.Attempt()); err != nil {
		return err
	}
	if err := m.openState(); err != nil {
		return err
	}
	if err := m.serveChannel(); err != nil {
		return fmt.Errorf("opening the channel for workers: %w", err)
	}
	page, err := m.serveStatus()
	if err != nil {
		return fmt.Errorf("opening the status page: %w", err)
	}
	registration, err := m.rm.Register(m.life, amrmclient.RegisterOptions{TrackingURL: page})
	if err != nil {
		return err
	}
	m.log.Info("registered", "attempt", m.Attempt(), "survivors", len(registration.Survivors))
	m.onSurvivors(m.life, registration.Survivors)
	m.locked(func() { m.registered = time.Now() })
	m.background.Go(func() { m.end(m.rm.Run(m.life)) })
	m.background.Go(m.publishAddress)
	m.background.Go(func() {
		for pace.Sleep(m.life, tickInterval) == nil {
			m.tick(time.Now())
		}
	})
	return nil
}

func (m *Master) openClients() (err error) {
	o := m.options
	m.rm, err = amrmclient.New(o.Config, amrmclient.HandlerFuncs{Allocated: m.onAllocated, Completed: m.onCompleted}, amrmclient.Options{
		Credentials: o.Credentials, Logger: o.Logger, Dial: o.Dial, Trace: o.Trace, Container: o.Container,
		OnRejected: m.onRejected, OnSurvivors: m.onSurvivors, OnPreemption: m.onPreemption,
	})
	if err != nil {
		return err
	}
	m.onClose(func() { _ = m.rm.Close() })
	m.hosts = newHosts(m.rm, m.note)
	if m.nm, err = nmclient.New(m.rm, nil, nmclient.Options{}); err != nil {
		return err
	}
	m.onClose(func() { _ = m.nm.Close() })
	return nil
}

func (m *Master) onClose(f func()) { m.closers = append(m.closers, f) }

// locked calls f with m.mu held.
func (m *Master) locked(f func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	f()
}

// spawn starts work in the background and returns true, unless life has ended. The work must return
// once it does. m.mu is held.
func (m *Master) spawn(work func()) bool {
	if m.life.Err() != nil {
		return false
	}
	m.background.Go(work)
	return true
}

// quiesce ends all background work, so that none writes to the staging folder while it is removed.
func (m *Master) quiesce() {
	m.locked(func() { m.end(errJobOver) })
	m.background.Wait()
}

func (m *Master) close() {
	m.quiesce()
	m.closeUnusedReplays()
	for i := len(m.closers) - 1; i >= 0; i-- {
		m.closers[i]()
	}
}

// within returns a context that also ends with the attempt.
func (m *Master) within(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	stop := context.AfterFunc(m.life, func() { cancel(context.Cause(m.life)) })
	return ctx, func() { stop(); cancel(nil) }
}

// leaving reports whether the attempt is over, so that containers must be left for the next one.
// It checks parent too, since the user's code may see that end a moment before life does.
func (m *Master) leaving() bool { return m.life.Err() != nil || m.parent.Err() != nil }

func (m *Master) tick(now time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.hosts.expire(now)
	for _, t := range m.tenants {
		t.tick(now)
	}
	var done, total int
	for _, g := range m.groups {
		g.tick(now)
		s := g.summary()
		done, total = done+s.Succeeded+s.Failed, total+s.Total
	}
	m.history.sample(now)
	if total > 0 {
		m.rm.SetProgress(float64(done) / float64(total))
	}
}

// note records a failure in the log and on the status page. m.mu is held.
func (m *Master) note(format string, args ...any) {
	m.noteIn(yarn.Container{}, fmt.Sprintf(format, args...))
}

// noteFailure is like note, and links to the container's logs.
func (m *Master) noteFailure(f FailedError) { m.noteIn(f.Container, f.Error()) }

func (m *Master) noteIn(c yarn.Container, text string) {
	m.log.Warn(text)
	m.history.add(incident{time.Now(), text, c})
}

// warn is like note, for callers who do not hold m.mu. The error may be the user's.
func (m *Master) warn(err error) {
	text := err.Error()
	m.mu.Lock()
	defer m.mu.Unlock()
	m.note("%s", text)
}
