package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/yarnkit/yarnkit/service"
)

const nameUsage = "use this `name` in place of the file's"

// forChange makes cmd a command that shows the progress of a change, and prints the state that it leads to.
func (s *services) forChange(cmd *cobra.Command, change func(context.Context, []string) (*service.Service, error)) *cobra.Command {
	cmd.Flags().BoolVar(&s.options.NoWait, "no-wait", false, "return once the change is stored")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		ctx, watcher := cmd.Context(), newWatcher(s.screen)
		s.options.OnProgress = watcher.show
		s.screen.Show("preparing")
		changed, err := change(ctx, args)
		watcher.close()
		if err != nil {
			return watcher.explain(ctx, err)
		}
		status, err := changed.Status(ctx)
		switch {
		case err != nil:
			return fmt.Errorf("the change is made, but the status cannot be read: %w", err)
		case s.json:
			return s.out.json(status)
		case s.options.NoWait:
			s.note("The change is stored. To see how it goes: yarnkit service status %s", status.Name)
			return nil
		}
		return s.out.line(summary(status))
	}
	return cmd
}

func (s *services) startCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "start FILE|NAME",
		Short: "Start a service from a Yarnfile, or a stopped one again",
		Long: "Start a service from a Yarnfile, or a stopped one as it was last updated and scaled, and wait until it is ready.\n" +
			"If instances keep crashing, the exit code is 3, and the service goes on trying until it is updated or stopped.",
		Example: `  yarnkit service start hello.yaml
  yarnkit service start --name hello-staging hello.yaml
  yarnkit service start --keytab alice.keytab hello`,
		Args: takes(1, 1, "name one Yarnfile, or one stopped service"),
	}
	flags := cmd.Flags()
	flags.StringVar(&name, "name", "", nameUsage)
	flags.StringVar(&s.options.Keytab.Path, "keytab", "", "log in with this `file`, and ship it to the ApplicationMaster for a long life")
	flags.StringVar(&s.options.Keytab.Principal, "principal", "", "the keytab's `principal`, if not its first")
	flags.StringVar(&s.options.Executable, "executable", "", "ship this `file`, a build of this program for the nodes, in place of the running one")

	return s.forChange(cmd, func(ctx context.Context, args []string) (*service.Service, error) {
		if keytab := s.options.Keytab; keytab.Principal != "" && keytab.Path == "" {
			return nil, usageError(errors.New("--principal needs --keytab"))
		}
		spec, err := loadYarnfile(args[0], name)
		if err != nil && name == "" && !isMeantAsFile(args[0]) {
			return s.startSaved(ctx, args[0])
		}
		if err != nil {
			return nil, err
		}
		rm, err := s.connect()
		if err != nil {
			return nil, err
		}
		return service.Start(ctx, rm, spec, s.options)
	})
}

// isMeantAsFile tells a faulty Yarnfile from a service's name, which its folder or its program may well have too.
func isMeantAsFile(name string) bool {
	info, err := os.Stat(name)
	if err != nil || info.IsDir() {
		return errors.Is(err, fs.ErrPermission)
	}
	return info.Mode()&0o100 == 0 || strings.ContainsAny(name, `./\`) || name != strings.ToLower(name)
}

func (s *services) startSaved(ctx context.Context, name string) (*service.Service, error) {
	saved, err := s.attach(ctx, name)
	if errors.Is(err, service.ErrNotFound) {
		_, suggestion, _ := strings.Cut(err.Error(), service.ErrNotFound.Error()+" ")
		return nil, &codedError{exitNotFound, errors.New(strings.TrimSpace(fmt.Sprintf("%q is neither a Yarnfile nor a service %s", name, suggestion)))}
	}
	if err != nil {
		return nil, fmt.Errorf("there is no Yarnfile %q, and looking for a service of that name failed: %w", name, err)
	}
	return saved, saved.Start(ctx)
}

func loadYarnfile(file, name string) (service.Spec, error) {
	spec, err := service.Load(file)
	if errors.Is(err, fs.ErrNotExist) {
		err = &codedError{exitNotFound, err}
	}
	spec.Name = cmp.Or(name, spec.Name)
	return spec, err
}

func (s *services) updateCommand() *cobra.Command {
	var name string
	cmd := &cobra.Command{
		Use:   "update FILE",
		Short: "Roll a changed Yarnfile through a service",
		Long: "Give a service a new definition, counts included. Only components that have changed get new instances.\n" +
			"If those crash or do not get ready, the whole update is rolled back, and the exit code is 3.",
		Example: `  yarnkit service update hello.yaml`,
		Args:    takes(1, 1, "name one Yarnfile; the service is the one that it names, or --name"),
	}
	cmd.Flags().StringVar(&name, "name", "", nameUsage)
	return s.forChange(cmd, func(ctx context.Context, args []string) (*service.Service, error) {
		spec, err := loadYarnfile(args[0], name)
		if err != nil {
			return nil, err
		}
		svc, err := s.attach(ctx, spec.Name)
		if err != nil {
			return nil, err
		}
		return svc, svc.Update(ctx, spec)
	})
}

// A scaling is one COMPONENT=N.
type scaling struct {
	component string
	count     int
	relative  bool
}

func parseScalings(args []string) (scalings []scaling, err error) {
	for _, arg := range args {
		component, number, _ := strings.Cut(arg, "=")
		count, err := strconv.Atoi(number)
		if err != nil || component == "" {
			return nil, fmt.Errorf("%q is not COMPONENT=N, COMPONENT=+N or COMPONENT=-N", arg)
		}
		if slices.ContainsFunc(scalings, func(s scaling) bool { return s.component == component }) {
			return nil, fmt.Errorf("%s is named twice", component)
		}
		scalings = append(scalings, scaling{component, count, number[0] == '+' || number[0] == '-'})
	}
	return scalings, nil
}

func (s *services) scaleCommand() *cobra.Command {
	return s.forChange(&cobra.Command{
		Use:   "scale NAME COMPONENT=N...",
		Short: "Set the number of a component's instances",
		Long:  "Set the number of a component's instances, or with +N or -N add to it. The highest numbers go first.",
		Example: `  yarnkit service scale hello web=5
  yarnkit service scale shop web=+2 indexer=-1`,
		Args:              takes(2, -1, "name a service and the new counts, as in: yarnkit service scale hello web=5"),
		ValidArgsFunction: s.completeService,
	}, func(ctx context.Context, args []string) (*service.Service, error) {
		scalings, err := parseScalings(args[1:])
		if err != nil {
			return nil, usageError(err)
		}
		svc, status, err := s.statusOf(ctx, args[0])
		if err != nil {
			return nil, err
		}
		for _, scaling := range scalings { // A misspelt name must not leave the others changed.
			if err := checkComponent(status, scaling.component); err != nil {
				return nil, err
			}
		}
		// All are sent at once, so that an interrupted wait leaves none out.
		var group sync.WaitGroup
		errs := make([]error, len(scalings))
		for i, scaling := range scalings {
			scale := svc.Scale
			if scaling.relative {
				scale = svc.ScaleBy
			}
			group.Go(func() { errs[i] = scale(ctx, scaling.component, scaling.count) })
		}
		group.Wait()
		return svc, errors.Join(errs...)
	})
}

func (s *services) restartCommand() *cobra.Command {
	return s.forChange(&cobra.Command{
		Use:   "restart NAME [COMPONENT|INSTANCE...]",
		Short: "Replace instances with new ones, at the pace of an update",
		Example: `  yarnkit service restart hello
  yarnkit service restart hello web-1`,
		Args:              takes(1, -1, "name a service"),
		ValidArgsFunction: s.completeService,
	}, func(ctx context.Context, args []string) (*service.Service, error) {
		svc, err := s.attach(ctx, args[0])
		if err != nil {
			return nil, err
		}
		return svc, svc.Restart(ctx, args[1:]...)
	})
}

func (s *services) stopCommand() *cobra.Command {
	return s.forChange(&cobra.Command{
		Use:               "stop NAME",
		Short:             "Drain and stop a service, and keep its definition",
		Example:           `  yarnkit service stop hello`,
		Args:              takes(1, 1, "name one service"),
		ValidArgsFunction: s.completeService,
	}, func(ctx context.Context, args []string) (*service.Service, error) {
		svc, err := s.attach(ctx, args[0])
		if err != nil {
			return nil, err
		}
		return svc, svc.Stop(ctx)
	})
}

func (s *services) destroyCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "destroy NAME",
		Short:             "Remove a stopped service's definition and uploaded files",
		Example:           `  yarnkit service stop hello && yarnkit service destroy hello`,
		Args:              takes(1, 1, "name one service"),
		ValidArgsFunction: s.completeService,
		RunE: func(cmd *cobra.Command, args []string) error {
			svc, err := s.attach(cmd.Context(), args[0])
			if err == nil {
				err = svc.Destroy(cmd.Context())
			}
			switch {
			case errors.Is(err, service.ErrRunning):
				return fmt.Errorf("%w; run 'yarnkit service stop %s' first", err, args[0])
			case err != nil:
				return err
			case s.json:
				return s.out.json(map[string]string{"name": args[0], "state": "DESTROYED"})
			}
			return s.out.line(args[0] + " is destroyed")
		},
	}
}
