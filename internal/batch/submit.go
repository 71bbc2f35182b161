package batch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"os"
	"os/signal"
	"regexp"
	"runtime"
	"syscall"
	"time"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

const (
	// embeddedKey is set in the configuration of a cluster that ends with this program.
	embeddedKey = "yarnkit.batch.embedded"
	killTimeout = 30 * time.Second
)

// A Submitter runs an application from the user's machine.
type Submitter struct {
	*Settings
	Collector
	// Config finds the cluster. It is not called for an embedded one.
	Config func() (*yarnconf.Config, error)
	// CheckCluster, if set, may refuse to submit.
	CheckCluster func(context.Context, *client.Client) error
	// Level is the least that is logged to Stderr.
	Level slog.Level
}

// Spec returns the application that the settings describe, which has no files yet.
func (s *Settings) Spec() appsubmit.Spec {
	spec := appsubmit.Spec{
		Name: s.Name, Key: s.Key, Queue: s.Queue, Tags: []string{batchTag},
		Master: appsubmit.Master{
			Executable: cmp.Or(s.Executable, appsubmit.Self), Args: []string{roleFlag + MasterRole},
			Env: maps.Clone(s.Env), Resource: yarn.Resource{MemoryMB: int64(s.MasterMemory)},
			Cached: !s.Local && !hadoopfs.IsURL(s.Executable), Stripped: s.Executable == "",
		},
		KeepContainers: true, BoundedCache: true,
	}
	if s.Detach {
		spec.Lifetime = s.Timeout // Nobody stays to keep the time.
		if s.Key == "" {          // With a key, several may want the result.
			spec.Tags = append(spec.Tags, detachedTag)
		}
	}
	return spec
}

// Run submits spec with its plan, waits for its end and collects its output. It returns the exit code
// that the application asked for, or zero. If ctx ends first, the application is killed.
func (s Submitter) Run(ctx context.Context, spec appsubmit.Spec, plan EncodedPlan) (exitCode int, err error) {
	if s.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, s.Timeout)
		defer cancel()
	}
	conf, release, err := s.cluster(spec)
	if err != nil {
		return 0, err
	}
	defer release()
	display := newDisplay(s.Stderr, s.Local)
	defer display.Clear()
	options := client.Options{Logger: slog.New(slog.NewTextHandler(display, &slog.HandlerOptions{Level: s.Level}))}
	if s.Keytab != "" && !s.Local {
		if options.Credentials, err = auth.FromKeytab(s.Principal, s.Keytab); err != nil {
			return 0, err
		}
		spec.Keytab = appsubmit.Keytab{Principal: options.Credentials.Principal(), Path: s.Keytab}
	}
	rm, err := client.New(conf, options)
	if err != nil {
		return 0, err
	}
	defer rm.Close()

	if s.CheckCluster != nil {
		if err := s.CheckCluster(ctx, rm); err != nil {
			return 0, err
		}
	}
	plan.ship(rm.Options().Credentials, &spec)
	spec.OnUpload = display.onUpload
	app, err := appsubmit.Submit(ctx, rm, spec)
	if err != nil {
		return 0, withBuildAdvice(err)
	}
	if s.Detach {
		display.Clear()
		_, err := fmt.Fprintln(s.Stdout, app.ID())
		s.adviseOnWait(display, app.ID())
		return 0, err
	}
	display.onSubmitted(app)
	report, verdict := app.Watch(ctx, display.onStatus)
	display.Clear()
	if !report.State.Ended() {
		return 0, abandon(ctx, app, display, verdict)
	}
	exitCode, err = s.Collect(ctx, rm, app, s.Key == "")
	switch {
	case verdict != nil && errors.Is(err, appsubmit.ErrNoResult):
		_ = app.RemoveResult(ctx) // What its workers have stored would expire anyway.
	case err != nil:
		return 0, errors.Join(verdict, fmt.Errorf("collecting the output of %v: %w", app.ID(), err))
	}
	return exitCode, withBuildAdvice(verdict)
}

func (s Submitter) adviseOnWait(display *display, id yarn.ApplicationID) {
	flags := ""
	if s.OutputDir != "" {
		flags += fmt.Sprintf(" --output %q", s.OutputDir)
	}
	if s.FailedFile != "" {
		flags += fmt.Sprintf(" --failed %q", s.FailedFile)
	}
	display.Say("To collect the output: yarnkit wait%s %v", flags, id)
}

// abandon kills an application whose submitter was interrupted, unless it is another submitter's.
// If only the cluster is out of reach, the work goes on.
func abandon(ctx context.Context, app *appsubmit.App, display *display, cause error) error {
	if ctx.Err() == nil || app.Existing() {
		display.Say("%v is left running. To collect its output: yarnkit wait %[1]v", app.ID())
		return cause
	}
	reason := "its submitter was interrupted"
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		reason = "it ran out of time"
	}
	display.Say("killing %v", app.ID())
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), killTimeout)
	defer cancel()
	if err := app.Kill(ctx, reason); err != nil {
		display.Say("%v may still be running: %v", app.ID(), err)
	} else {
		_ = app.RemoveResult(ctx) // What its workers have stored would expire anyway.
	}
	return cause
}

// cluster returns the configuration of the cluster to run on.
func (s Submitter) cluster(spec appsubmit.Spec) (conf *yarnconf.Config, release func(), err error) {
	if !s.Local {
		conf, err := s.Config()
		return conf, func() {}, err
	}
	// The embedded cluster polices nothing, so it has room for whatever is asked.
	const plenty = 1 << 20
	size := yarn.Resource{MemoryMB: plenty << 10, VCores: plenty}.With(yarn.ResourceGPU, plenty)
	cluster, err := yarntest.New(yarntest.Options{
		Nodes:    []yarntest.Node{{Count: 2, Resource: size}, {Partition: yarn.Partition(s.Partition), Resource: size}},
		Queues:   []yarntest.Queue{{Name: lastElement.FindString(cmp.Or(spec.Queue, "default"))}},
		Settings: map[string]string{embeddedKey: "true"},
	})
	if err != nil {
		return nil, nil, err
	}
	// A reader that leaves, as head does, must not end this process before the cluster's files are removed.
	brokenPipe := make(chan os.Signal, 1)
	signal.Notify(brokenPipe, syscall.SIGPIPE)
	return cluster.Config(), func() { _ = cluster.Close(); signal.Stop(brokenPipe) }, nil
}

var (
	lastElement = regexp.MustCompile(`[^.]*$`)
	// wrongPlatform matches appsubmit's refusal. cannotRun matches what a node's shell or loader says.
	wrongPlatform = regexp.MustCompile(`submit that file as the executable`)
	cannotRun     = regexp.MustCompile(`its ApplicationMaster (?s:.*)(GLIBC_[\d.]+' not found|Exec format error|cannot execute|error while loading shared libraries)`)
)

// withBuildAdvice says how to ship another build, if err shows that the nodes cannot run this one.
func withBuildAdvice(err error) error {
	switch {
	case err == nil:
		return nil
	case wrongPlatform.MatchString(err.Error()):
		return fmt.Errorf("%w, with the flag --executable", err)
	case cannotRun.MatchString(err.Error()):
		return fmt.Errorf("%w\nThe nodes cannot run this build, which is for %s/%s. Build it with CGO_ENABLED=0, "+
			"GOOS=linux and their GOARCH, and give that file to the flag --executable", err, runtime.GOOS, runtime.GOARCH)
	}
	return err
}
