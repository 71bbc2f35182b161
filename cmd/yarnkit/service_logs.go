package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/internal/format/instancename"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/service"
	"github.com/yarnkit/yarnkit/yarn"
)

func (s *services) logsCommand() *cobra.Command {
	var (
		f   logsFlags
		all bool
	)
	cmd := &cobra.Command{
		Use:   "logs NAME [COMPONENT|INSTANCE]",
		Short: "Print or follow the logs of a service's instances",
		Long: "Print the logs of a service's instances, with the instance's name before each line.\n" +
			"For an instance that has crashed of late, or has ended, they include its last container.\n" +
			"A stopped service has the logs of its last run, if the cluster aggregates logs.",
		Example: `  yarnkit service logs hello
  yarnkit service logs -f --tail 2000 hello web
  yarnkit service logs --all --file stderr hello web-1`,
		Args:              takes(1, 2, "name a service, and at most one component or instance"),
		ValidArgsFunction: s.completeService,
	}
	f.addTo(cmd)
	cmd.Flags().BoolVarP(&all, "all", "a", false, "include every container that has ended since the service was started")
	cmd.Flags().Lookup("raw").Usage = "leave out the names before each line"
	cmd.MarkFlagsMutuallyExclusive("masters", "all")

	cmd.RunE = func(cmd *cobra.Command, args []string) (err error) {
		ctx := cmd.Context()
		l := &serviceLogs{target: strings.Join(args[1:], ""), all: all, names: map[yarn.ContainerID]string{}}
		if l.query, err = f.toQuery(yarn.ApplicationID{}); err != nil {
			return usageError(err)
		}
		l.query.Whole = false // To hold a log back until its container ends would be to hold it for ever.
		if f.masters && l.target != "" {
			return usageError(errors.New("--masters cannot go with a component or an instance"))
		}
		rm, err := s.connect()
		if err != nil {
			return err
		}
		svc, err := service.Attach(ctx, rm, args[0], s.options)
		if err != nil {
			return err
		}
		if l.status, err = svc.Status(ctx); err != nil {
			return err
		}
		if l.status.ID == (yarn.ApplicationID{}) {
			return &codedError{exitNotFound, fmt.Errorf("%s has no logs: the cluster remembers no run of it", args[0])}
		}
		if l.reader, err = applogs.New(rm, applogs.Options{}); err != nil {
			return err
		}
		defer l.reader.Close()
		// The printer runs under l.mu.
		f.instanceOf = func(id yarn.ContainerID) string { return l.names[id] }
		l.printer, l.read = s.logPrinter(f), l.reader.Read
		if f.follow {
			l.read = l.reader.Follow
		}
		if f.masters {
			err = l.print(ctx, l.query)
		} else {
			err = l.printInstances(ctx, f.follow)
		}
		if err != nil {
			return err
		}
		// That a service may write more goes without saying.
		return s.reportGaps(slices.DeleteFunc(l.gaps, func(gap applogs.Gap) bool { return !isLoss(gap) }))
	}
	return cmd
}

// serviceLogs prints the logs of a service's instances. The status names the containers that run, and
// a file among its logs names any other.
type serviceLogs struct {
	status service.Status
	// target is a component, an instance, or empty for all.
	target string
	all    bool
	query  applogs.Query
	reader *applogs.Reader
	read   func(context.Context, yarn.ApplicationID, applogs.Query, func(applogs.Chunk) error) (applogs.Result, error)

	mu      sync.Mutex
	printer func(applogs.Chunk) error
	names   map[yarn.ContainerID]string
	gaps    []applogs.Gap
}

func (l *serviceLogs) printInstances(ctx context.Context, follow bool) error {
	for _, c := range l.status.Components {
		for _, in := range c.Instances {
			if in.Container != (yarn.ContainerID{}) {
				l.names[in.Container] = in.Name
			}
		}
	}
	nameFiles := applogs.Query{Role: applogs.RoleWorker, Files: []string{instancename.FileName}}
	found, err := l.reader.Read(ctx, l.status.ID, nameFiles, applogs.Lines(func(line applogs.Chunk) error {
		l.learn(line)
		return nil
	}))
	if err != nil {
		return err
	}
	chosen := l.choose()
	if len(chosen) == 0 || l.all || hasEnded(l.status.State) { // Otherwise a container that is long gone is not missed.
		l.gaps = found.Gaps
	}
	if len(chosen) == 0 && l.target != "" && checkComponent(l.status, componentOf(l.target)) != nil {
		if err := checkComponent(l.status, l.target); err != nil {
			return err
		}
	}
	if len(chosen) == 0 && !follow && !slices.ContainsFunc(found.Gaps, isLoss) {
		return &codedError{exitNotFound, fmt.Errorf("%s has not had a container", cmp.Or(l.target, l.status.Name))}
	}

	group, ctx := errgroup.WithContext(ctx)
	start := func(containers ...yarn.ContainerID) {
		query := l.query
		query.Containers = containers
		group.Go(func() error { return l.print(ctx, query) })
	}
	if len(chosen) > 0 {
		start(chosen...)
	}
	if follow && !hasEnded(l.status.State) {
		l.query.Tail = 0 // All that a new instance writes is new.
		group.Go(func() error {
			_, err := l.reader.Follow(ctx, l.status.ID, nameFiles, applogs.Lines(func(line applogs.Chunk) error {
				if name, isNew := l.learn(line); isNew && l.wants(name) {
					start(line.Container)
				}
				return nil
			}))
			return err
		})
	}
	return group.Wait()
}

// learn takes the line that names a container's instance.
func (l *serviceLogs) learn(line applogs.Chunk) (name string, isNew bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, known := l.names[line.Container]; !known {
		l.names[line.Container], isNew = strings.TrimSpace(string(line.Data)), true
	}
	return l.names[line.Container], isNew
}

func (l *serviceLogs) wants(instance string) bool {
	return l.target == "" || l.target == instance || l.target == componentOf(instance)
}

// componentOf returns "web" for "web-0", and nothing for what is not an instance's name.
func componentOf(instance string) string {
	dash := strings.LastIndexByte(instance, '-')
	if _, err := strconv.Atoi(instance[dash+1:]); err != nil {
		return ""
	}
	return instance[:max(dash, 0)]
}

// choose returns the wanted instances' present containers, and each one's last other container if that
// may explain something: the instance is failing, has ended, or had an update that was rolled back.
func (l *serviceLogs) choose() (chosen []yarn.ContainerID) {
	present, listed, failing := map[yarn.ContainerID]bool{}, map[string]bool{}, map[string]bool{}
	for _, c := range l.status.Components {
		for _, in := range c.Instances {
			present[in.Container], listed[in.Name] = true, true
			failing[in.Name] = failing[in.Name] || in.Failures > 0
		}
	}
	newest, lastEnded := map[string]yarn.ContainerID{}, map[string]yarn.ContainerID{}
	for _, id := range slices.SortedFunc(maps.Keys(l.names), yarn.ContainerID.Compare) {
		name := l.names[id]
		newest[name] = id
		switch {
		case !l.wants(name):
		case l.all || present[id]:
			chosen = append(chosen, id)
		default:
			lastEnded[name] = id
		}
	}
	for name, id := range lastEnded {
		scaledAway := !listed[name] && !hasEnded(l.status.State) && name != l.target
		if failing[name] || id == newest[name] && !scaledAway {
			chosen = append(chosen, id)
		}
	}
	return chosen
}

func (l *serviceLogs) print(ctx context.Context, query applogs.Query) error {
	result, err := l.read(ctx, l.status.ID, query, func(chunk applogs.Chunk) error {
		if len(query.Files) == 0 && !chunk.Master && strings.HasPrefix(chunk.File, workerlink.LogName) {
			return nil // The supervisor's log is not the instance's output.
		}
		l.mu.Lock()
		defer l.mu.Unlock()
		return l.printer(chunk)
	})
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, gap := range result.Gaps {
		if !slices.Contains(l.gaps, gap) {
			l.gaps = append(l.gaps, gap)
		}
	}
	return err
}
