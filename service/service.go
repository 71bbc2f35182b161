package service

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/service/internal/store"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// applicationType marks the applications that are services.
	applicationType = "yarnkit-service"
	// glanceTimeout limits a question to the ResourceManager whose answer can be done without.
	glanceTimeout = 500 * time.Millisecond
)

// Errors that this package's errors can match.
var (
	// ErrNotFound means that the user has no service of that name.
	ErrNotFound = errors.New("no such service")
	// ErrRunning means that the service must be stopped first.
	ErrRunning = errors.New("the service is running")
	// ErrNotRunning means that the service has stopped, or ended while a change was awaited.
	ErrNotRunning = errors.New("the service is not running")
	// ErrUnhealthy means that instances keep crashing, or were not ready by their deadline.
	ErrUnhealthy = errors.New("the service is unhealthy")
	// ErrRolledBack means that an update failed, and that the service has returned to its last good definition.
	ErrRolledBack = errors.New("the update was rolled back")
	// ErrSuperseded means that a later change overrode this one before it was done.
	ErrSuperseded = errors.New("a later change has replaced this one")
)

// Options adjust how a [Service] is started and changed. The zero value works.
type Options struct {
	// NoWait makes each change return once it is stored.
	NoWait bool
	// OnProgress is called with each new status while a change is awaited, on the caller's goroutine.
	OnProgress func(Status)
	// Executable is a program that calls [Main], built for the nodes, such as the yarnkit command: a local
	// path or a URL. The default is the running program.
	Executable string
	// Keytab lets the service outlive its tokens. It takes the place of [Spec.Kerberos], and is not saved.
	Keytab appsubmit.Keytab
}

// A Service is one of the user's services, running or stopped. It holds nothing that needs closing, works
// for as long as its client is open, and is safe for concurrent use. Warnings go to the client's logger.
type Service struct {
	rm      *client.Client
	name    string
	options Options
}

// Attach returns the user's service of that name. The error for an unknown one matches [ErrNotFound].
func Attach(ctx context.Context, rm *client.Client, name string, options Options) (*Service, error) {
	if rm == nil {
		return nil, caller.ErrNoClient
	}
	if err := checkName(name); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNotFound, err)
	}
	s := &Service{rm, name, options}
	if err := s.open(ctx, func(*area, store.View) error { return nil }); err != nil {
		return nil, err
	}
	return s, nil
}

// List returns the status of each of the user's services, by name. With an error, it still returns
// those that it could read.
func List(ctx context.Context, rm *client.Client) ([]Status, error) {
	if rm == nil {
		return nil, caller.ErrNoClient
	}
	a, err := openArea(ctx, rm)
	if err != nil {
		return nil, err
	}
	defer a.Close()
	names, err := a.names(ctx)
	statuses := []Status{}
	for _, name := range names {
		status, statusErr := (&Service{rm: rm, name: name}).Status(ctx)
		if statusErr == nil {
			statuses = append(statuses, status)
		} else if !errors.Is(statusErr, ErrNotFound) {
			err = errors.Join(err, statusErr)
		}
	}
	return statuses, err
}

// Name returns the service's name.
func (s *Service) Name() string { return s.name }

// Status returns the service's definition and state.
func (s *Service) Status(ctx context.Context) (status Status, err error) {
	err = s.open(ctx, func(_ *area, view store.View) error {
		report, err := s.application(ctx, view)
		if err == nil {
			status, err = statusOf(view, report)
		}
		return err
	})
	return status, err
}

// Endpoints returns the host:port of each ready instance of a component, at its first port. "web/admin"
// names another port, and an empty component stands for all. It works through a failover of the
// ResourceManager, and while the ApplicationMaster is being replaced.
//
// An instance leaves the list [Component.Drain] before it is stopped, so call this more often than that.
func (s *Service) Endpoints(ctx context.Context, component string) (endpoints []string, err error) {
	err = s.open(ctx, func(_ *area, view store.View) error {
		glance, cancel := context.WithTimeout(ctx, glanceTimeout)
		defer cancel()
		report, err := s.application(glance, view)
		if !isLive(report) && (err == nil || report.State.Ended()) {
			return s.errorf(ErrNotRunning)
		}
		if view.Wanted.Plan == nil || err == nil && report.ID != view.Application {
			view.Snapshot, view.Wanted = store.Record{}.Snapshot, view.Next
		}
		names := []string{component}
		if component == "" {
			names = nil
			for _, c := range view.Components {
				names = append(names, c.Name)
			}
		}
		for _, name := range names {
			name, port, _ := strings.Cut(name, "/")
			found, err := view.Endpoints(name, port)
			if err != nil && component != "" {
				return err
			}
			endpoints = append(endpoints, found...)
		}
		return nil
	})
	return endpoints, err
}

// Destroy removes a stopped service: its definition and the files that were uploaded for it. The error
// for one that runs matches [ErrRunning].
func (s *Service) Destroy(ctx context.Context) error {
	a, err := openArea(ctx, s.rm)
	if err != nil {
		return err
	}
	defer a.Close()
	if err := s.checkStopped(ctx); err != nil {
		return err
	}
	dir := a.folder(s.name).Dir
	if _, err := a.Stat(ctx, dir); errors.Is(err, fs.ErrNotExist) {
		return s.errorf(ErrNotFound)
	}
	return a.RemoveAll(ctx, dir)
}

// open calls use with the service's folder, as it is now.
func (s *Service) open(ctx context.Context, use func(*area, store.View) error) error {
	a, err := openArea(ctx, s.rm)
	if err != nil {
		return err
	}
	defer a.Close()
	view, err := a.folder(s.name).Read(ctx, store.View{})
	if err != nil {
		return err
	}
	if view.Next.Plan == nil {
		names, _ := a.names(ctx) // They only serve the suggestion.
		return fmt.Errorf("%w%s", s.errorf(ErrNotFound), text.DidYouMean(s.name, slices.DeleteFunc(names, func(n string) bool { return n == s.name })))
	}
	return use(a, view)
}

func (s *Service) errorf(kind error) error { return fmt.Errorf("%s: %w", s.name, kind) }

// application returns the report of the service's live application, or else of its last. It is zero if
// the ResourceManager remembers none.
func (s *Service) application(ctx context.Context, view store.View) (yarn.ApplicationReport, error) {
	var last yarn.ApplicationReport
	if view.Application != (yarn.ApplicationID{}) {
		var err error
		// Asking by id costs the ResourceManager much less than a search.
		if last, err = s.rm.Application(ctx, view.Application); isLive(last) || err != nil && !errors.Is(err, yarn.ErrApplicationNotFound) {
			return last, err
		}
	}
	reports, err := s.rm.Applications(ctx, client.Filter{
		Types: []string{applicationType}, Name: s.name, Users: []string{s.rm.Options().Credentials.User()},
	})
	slices.SortFunc(reports, func(a, b yarn.ApplicationReport) int { return a.ID.Compare(b.ID) })
	if i := slices.IndexFunc(reports, isLive); i >= 0 {
		return reports[i], nil // Of two that were started at once, the first stays.
	}
	if len(reports) > 0 {
		last = reports[len(reports)-1]
	}
	return last, err
}

func isLive(report yarn.ApplicationReport) bool { return report.State != 0 && !report.State.Ended() }

func (s *Service) checkStopped(ctx context.Context) error {
	report, err := s.application(ctx, store.View{})
	if isLive(report) {
		return fmt.Errorf("%w as %v", s.errorf(ErrRunning), report.ID)
	}
	return err
}
