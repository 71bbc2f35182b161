package appsubmit

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/files/staging"
	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/internal/tokens"
	"github.com/yarnkit/yarnkit/yarn"
)

// Submit stages the files of spec and submits the application. It returns once the queue has
// accepted it. Cancelling ctx after that does not affect the application.
//
// On an error, cancellation included, Submit undoes what it did: no
// application, staged file or new token is left. A fault in spec is found
// before any upload where that is possible, and matches
// [yarn.ErrInvalidRequest], or [io/fs.ErrNotExist] for a missing file.
//
// Submit also removes the staging folders that the user's ended applications
// have left in the same place, and the results there that have expired.
func Submit(ctx context.Context, rm *client.Client, spec Spec) (*App, error) {
	if rm == nil {
		return nil, caller.ErrNoClient
	}
	var folders packedFolders
	defer folders.remove()
	var err error
	if spec.Files, err = folders.pack(ctx, spec); err != nil {
		return nil, err
	}
	plan, err := newPlan(withSchemeSettings(rm.Config()), rm.Options().Credentials, spec)
	if err != nil {
		return nil, err
	}
	s := &submission{plan: plan, rm: rm, spec: spec, area: areaOf(rm, spec), tokens: newTokenSet(rm)}
	defer s.close()
	if err := s.run(ctx); err != nil {
		return nil, s.undo(ctx, err)
	}
	app := &App{rm: rm, area: s.area}
	if s.winner != (yarn.ApplicationID{}) {
		app.identity.Store(&identity{id: s.winner, existing: true})
		return app, s.undo(ctx, nil)
	}
	app.identity.Store(&identity{id: s.context.ID, files: s.files, tokens: s.tokens.held.TokenFile()})
	return app, nil
}

// submission is one call of Submit, with what it has done so far.
type submission struct {
	*plan
	rm     *client.Client
	spec   Spec
	area   stagingArea
	tokens *tokenSet

	root     *stagingRoot
	dir      string           // the application's folder, once it is known to be ours
	files    []yarn.LocalFile // those that workers may have
	sweeping sync.WaitGroup
	inDoubt  bool               // the ResourceManager may hold the application
	winner   yarn.ApplicationID // another application that has the key
}

func (s *submission) run(ctx context.Context) error {
	if s.area.disabled() && len(s.sources) > 0 {
		return invalid("%s is %q, so the application can have no Executable, Files or Keytab", staging.Key, staging.Off)
	}
	if found, err := s.yield(ctx); found || err != nil {
		return err
	}
	stopHashing := hashAhead(ctx, s.sources)
	defer stopHashing()
	if err := s.prepare(ctx); err != nil {
		return err
	}
	if err := s.tokens.findSources(ctx, s.spec, s.root); err != nil {
		return err
	}
	if s.spec.Keytab != (Keytab{}) {
		s.settings[tokens.FileSystemsKey] = strings.Join(s.tokens.sourceURLs(), ",")
	}

	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return s.tokens.collect(ctx) })
	if s.root != nil {
		group.Go(func() error { return s.stage(groupCtx, ctx) })
	}
	if err := group.Wait(); err != nil {
		return err
	}

	s.context.TokenFile = yarn.NewSecret(s.tokens.held.TokenFile().Marshal())
	s.context.KeepTokens = s.spec.KeepTokens || s.tokens.inherited
	s.actAsSubmitter()
	if found, err := s.yield(ctx); found || err != nil { // Staging may have taken minutes.
		return err
	}
	report, err := s.rm.Submit(ctx, s.context)
	if winner, withdrawn := withdrawnFor(report); withdrawn {
		s.winner = winner
		return nil
	}
	if s.inDoubt = !isRefusal(err); err != nil {
		return err
	}
	return s.settle(ctx, report.User)
}

// prepare makes, all at once, the round trips that change nothing.
func (s *submission) prepare(ctx context.Context) error {
	var issued client.NewApplication
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelism)
	group.Go(func() (err error) {
		issued, err = s.rm.NewApplication(ctx)
		return err
	})
	if !s.area.disabled() {
		group.Go(func() (err error) {
			s.root, err = s.area.open(ctx, s.rm)
			return err
		})
	}
	if profile := s.spec.Master.Profile; profile != "" {
		group.Go(func() (err error) {
			s.context.MasterResource, err = s.rm.ResourceProfile(ctx, profile, s.spec.Master.Resource)
			return err
		})
	}
	for _, source := range s.sources {
		if source.inPlace() {
			group.Go(func() error { return s.useInPlace(ctx, source) })
		}
	}
	if err := group.Wait(); err != nil {
		return err
	}
	s.context.ID = issued.ID
	return cmp.Or(checkSize(s.context.MasterResource, issued.MaxResource), checkInPlace(s.sources))
}

// checkSize spares an upload that the ResourceManager's refusal would waste.
func checkSize(size, limit yarn.Resource) error {
	switch {
	case size.MemoryMB > limit.MemoryMB:
		return invalid("the ApplicationMaster's %d MB of memory are above the cluster's maximum of %d", size.MemoryMB, limit.MemoryMB)
	case size.VCores > limit.VCores:
		return invalid("the ApplicationMaster's %d vcores are above the cluster's maximum of %d", size.VCores, limit.VCores)
	}
	return nil
}

func (s *submission) useInPlace(ctx context.Context, source *source) error {
	fsys, name, err := locate(s.rm, s.spec.FileSystem, source.Path)
	if err == nil {
		defer fsys.Close()
		err = source.useInPlace(ctx, fsys, name)
	}
	if err != nil {
		return fmt.Errorf("stage %q: %w", source.Path, err)
	}
	return nil
}

// actAsSubmitter lets the ApplicationMaster reach the submitter's files where,
// without Kerberos, containers run as the NodeManager's own user.
func (s *submission) actAsSubmitter() {
	const name = "HADOOP_USER_NAME"
	_, literal := s.spec.Master.Env[name]
	_, expanded := s.spec.Master.ExpandEnv[name]
	if !literal && !expanded && !kerberos.Enabled(s.rm.Config()) {
		s.setMasterEnv(name, s.rm.Options().Credentials.User())
	}
}

func (s *submission) setMasterEnv(name, value string) {
	if !s.spec.Unmanaged {
		s.context.Master.Env[name] = value
	}
}

// isRefusal reports whether err proves that the application will not run.
func isRefusal(err error) bool {
	_, rejected := errors.AsType[*client.RejectedError](err)
	return rejected || errors.Is(err, yarn.ErrInvalidRequest) || errors.Is(err, yarn.ErrInvalidPartition) ||
		errors.Is(err, yarn.ErrUnknownResource)
}

// undo returns cause, with a warning added if the application may live on.
func (s *submission) undo(ctx context.Context, cause error) error {
	if s.inDoubt {
		ctx, cancel := cleanupContext(ctx)
		defer cancel()
		err := s.rm.Kill(ctx, s.context.ID, "its submission did not complete")
		if err != nil && !errors.Is(err, yarn.ErrApplicationNotFound) {
			cause = fmt.Errorf("%w; %v may have been accepted, and killing it failed: %w", cause, s.context.ID, err)
		}
	}
	if s.dir != "" {
		s.area.remove(ctx, s.rm, s.context.ID)
	}
	s.tokens.cancel(ctx)
	return cause
}

func (s *submission) close() {
	s.sweeping.Wait()
	s.tokens.close()
	if s.root != nil {
		_ = s.root.Close() // Only idle connections are left.
	}
}
