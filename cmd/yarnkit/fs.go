package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs"
	_ "github.com/yarnkit/yarnkit/hadoopfs/s3" // for s3a:// and s3://
	"github.com/yarnkit/yarnkit/internal/wire/location"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func (c *cli) fsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "fs",
		Short: "List, copy, move and remove the cluster's files",
		Long: "List, copy, move and remove files on HDFS, viewfs or S3.\n\n" +
			"A PATH is a URL, a path on fs.defaultFS, or relative to your home folder there.\n" +
			"It may be a pattern with *, ?, [a-c] and {a,b}; quote it, or your shell will try to expand it.",
		Example: `  yarnkit fs put reports /data
  yarnkit fs ls '/data/reports/2026-*'
  yarnkit fs cat 's3a://bucket/out/part-*' | sort`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(c.lsCommand(), c.catCommand(), c.putCommand(), c.getCommand(), c.mkdirCommand(), c.mvCommand(), c.rmCommand())
	return cmd
}

// files is what the fs commands share.
type files struct {
	*cli
	conf   *yarnconf.Config
	opened map[location.Location]hadoopfs.FS
	// confErr is why there is no configuration. Only a URL can do without one.
	confErr error
}

// forFiles makes cmd a command that takes at least this many paths.
func (c *cli) forFiles(cmd *cobra.Command, least int, run func(context.Context, *files, []string) error) *cobra.Command {
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if slices.Contains(args, "") { // An unset shell variable must not stand for the home folder.
			return errors.New("a path is empty")
		}
		return cobra.MinimumNArgs(least)(cmd, args)
	}
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		f := &files{cli: c, opened: map[location.Location]hadoopfs.FS{}}
		if f.conf, f.confErr = c.config(); errors.Is(f.confErr, yarnconf.ErrNotFound) && c.confDir == "" {
			f.conf = yarnconf.New(nil)
		} else if f.confErr != nil {
			return f.confErr
		}
		return f.explain(run(cmd.Context(), f, args))
	}
	return cmd
}

// explain adds whom a refusal was for, which the NameNode does not always say, and the exit code.
func (f *files) explain(err error) error {
	remote, _ := errors.AsType[*yarn.RemoteError](err)
	if remote != nil && (strings.Contains(remote.Exception(), "Quota") || errors.Is(err, fs.ErrPermission)) {
		if credentials, loadErr := auth.Load(f.conf); loadErr == nil && !namesUser(err.Error(), credentials.User()) {
			err = fmt.Errorf("%w (as user %s)", err, credentials.User())
		}
	}
	if errors.Is(err, fs.ErrNotExist) && exitCode(err) == exitError {
		return &codedError{exitNotFound, err}
	}
	return err
}

func namesUser(message, user string) bool {
	return strings.Contains(message, "user="+user) || strings.Contains(message, "as user "+user)
}

// place is a name on a file system, which need not exist.
type place struct {
	fsys hadoopfs.FS
	name string
	// origin goes before the name when it is shown, if the user gave a URL.
	origin string
	// root tells file systems apart.
	root location.Location
}

func (p place) String() string { return p.origin + p.name }

// at returns another name on the same file system.
func (p place) at(name string) place { return place{p.fsys, name, p.origin, p.root} }

func (p place) join(name string) place { return p.at(path.Join(p.name, name)) }

// entry is a place that exists.
type entry struct {
	place
	info hadoopfs.FileInfo
}

// locate resolves an argument as "hadoop fs" does.
func (f *files) locate(ctx context.Context, arg string) (place, error) {
	l, url, origin := location.Location{Path: arg}, "", ""
	if location.IsURL(arg) {
		l, url = location.Parse(arg), arg
		origin = strings.TrimSuffix(l.Root().String(), "/")
	} else if f.confErr != nil {
		return place{}, f.confErr
	}
	root := l.On(location.ParseDefault(f.conf.Get("fs.defaultFS"))).Root()
	fsys, opened := f.opened[root]
	if !opened {
		var err error
		if fsys, _, err = hadoopfs.Open(f.conf, cmp.Or(url, "/"), hadoopfs.Options{Logger: f.logger()}); err != nil {
			return place{}, err
		}
		f.opened[root] = fsys
		f.cleanups = append(f.cleanups, func() { _ = fsys.Close() })
	}
	switch {
	case path.IsAbs(l.Path):
		return place{fsys, path.Clean(l.Path), origin, root}, nil
	case root.Scheme == "file":
		return locateHere(ctx, arg)
	}
	home, err := fsys.Home(ctx)
	return place{fsys, path.Join(home, l.Path), origin, root}, err
}

// locateHere resolves a path on this machine.
func locateHere(_ context.Context, arg string) (place, error) {
	if l := location.Parse(arg); location.IsURL(arg) {
		if l.Scheme != "file" || l.Authority != "" {
			return place{}, usageError(fmt.Errorf("a %s URL stands where a path on this machine is due", l.Scheme))
		}
		arg = l.Path
	}
	name, err := filepath.Abs(arg)
	return place{fsys: hadoopfs.Local(), name: filepath.ToSlash(name), root: location.Parse("file:///")}, err
}

type locator func(ctx context.Context, arg string) (place, error)

// expand returns what the arguments name or match. Each must give something, unless missingOK.
func expand(ctx context.Context, locate locator, args []string, missingOK bool) ([]entry, error) {
	var entries []entry
	for _, arg := range args {
		p, err := locate(ctx, arg)
		if err != nil {
			return nil, err
		}
		found, err := matches(ctx, p, strings.ContainsAny(arg, `*?[{\`))
		if err != nil && (!missingOK || !errors.Is(err, fs.ErrNotExist)) {
			return nil, err
		}
		entries = append(entries, found...)
	}
	return entries, nil
}

// matches prefers a file with exactly this name, so that whatever ls prints can be pasted.
func matches(ctx context.Context, p place, isPattern bool) ([]entry, error) {
	info, err := p.fsys.Stat(ctx, p.name)
	if err == nil {
		return []entry{{p, info}}, nil
	}
	if !isPattern || errors.Is(err, yarn.ErrUnreachable) {
		return nil, err
	}
	names, err := hadoopfs.Glob(ctx, p.fsys, p.name)
	if err == nil && len(names) == 0 {
		err = fmt.Errorf("nothing matches %s: %w", p, fs.ErrNotExist)
	}
	if err != nil {
		return nil, err
	}
	found := make([]entry, len(names))
	var group errgroup.Group
	group.SetLimit(filesAtOnce)
	for i, name := range names {
		found[i].place = p.at(name)
		group.Go(func() (err error) {
			found[i].info, err = p.fsys.Stat(ctx, name)
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	return found, nil
}

// destinations says where each source goes, as cp and mv do: into the target if that
// is a folder or ends in a slash, and otherwise to the target itself.
func destinations(ctx context.Context, sources []entry, target place, arg string) ([]place, error) {
	info, err := target.fsys.Stat(ctx, target.name)
	missing := errors.Is(err, fs.ErrNotExist)
	if err != nil && !missing {
		return nil, err
	}
	slash := os.IsPathSeparator(arg[len(arg)-1]) || arg == "."
	if into := info.IsDir() && !missing || slash && missing; !into {
		if len(sources) > 1 || slash {
			return nil, fmt.Errorf("%s is not a folder; to have one made, end a new name with a slash", target)
		}
		return []place{target}, nil
	}
	var places []place
	taken := map[string]entry{}
	for _, source := range sources {
		to := target.join(path.Base(source.name))
		if earlier, clash := taken[to.name]; clash {
			return nil, fmt.Errorf("%s and %s would both become %s", earlier, source, to)
		}
		places, taken[to.name] = append(places, to), source
	}
	return places, nil
}

// checkFree refuses to replace a file unless forced, and to replace a folder or a device at all.
func checkFree(ctx context.Context, p place, force bool) error {
	info, err := p.fsys.Stat(ctx, p.name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case !info.Mode.IsRegular():
		return fmt.Errorf("%s exists already, and is not a file that could be replaced", p)
	case !force:
		return fmt.Errorf("%s exists already; -f replaces files", p)
	}
	return nil
}
