package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/yarnkit/yarnkit/hadoopfs"
)

func (c *cli) mkdirCommand() *cobra.Command {
	cmd := c.forFiles(&cobra.Command{
		Use:   "mkdir PATH...",
		Short: "Make folders, and their missing parents",
	}, 1, func(ctx context.Context, f *files, args []string) error {
		umask, err := f.umask()
		if err != nil {
			return err
		}
		for _, arg := range args {
			p, err := f.locate(ctx, arg)
			if err != nil {
				return err
			}
			if err := p.fsys.MkdirAll(ctx, p.name, fs.ModePerm&^umask); err != nil {
				return err
			}
		}
		return nil
	})
	cmd.Flags().BoolP("parents", "p", false, "accepted for habit's sake: parents are always made")
	return cmd
}

// umask reads Hadoop's setting, which is octal or, as in "u=rwx,g=rx,o=", names what is allowed.
func (f *files) umask() (fs.FileMode, error) {
	const key = "fs.permissions.umask-mode"
	value := cmp.Or(f.conf.Get(key), "022")
	if octal, err := strconv.ParseUint(value, 8, 9); err == nil {
		return fs.FileMode(octal), nil
	}
	bits := map[rune]fs.FileMode{'u': 0o700, 'g': 0o070, 'o': 0o007, 'a': 0o777, 'r': 0o444, 'w': 0o222, 'x': 0o111}
	union := func(letters string) (mode fs.FileMode) {
		for _, letter := range letters {
			mode |= bits[letter]
		}
		return mode
	}
	umask := fs.ModePerm
	for clause := range strings.SplitSeq(value, ",") {
		who, what, found := strings.Cut(strings.TrimSpace(clause), "=")
		if !found || strings.Trim(who, "ugoa") != "" || strings.Trim(what, "rwx") != "" {
			return 0, fmt.Errorf("%s is %q, and must be like 022 or u=rwx,g=rx,o=", key, value)
		}
		umask &^= union(cmp.Or(who, "a")) & union(what)
	}
	return umask, nil
}

func (c *cli) mvCommand() *cobra.Command {
	var force bool
	cmd := c.forFiles(&cobra.Command{
		Use:   "mv PATH... TARGET",
		Short: "Move or rename files and folders within one file system",
	}, 2, func(ctx context.Context, f *files, args []string) error {
		last := len(args) - 1
		sources, sourceErr := expand(ctx, f.locate, args[:last], false)
		target, targetErr := f.locate(ctx, args[last])
		if err := cmp.Or(sourceErr, targetErr); err != nil {
			return err
		}
		places, err := destinations(ctx, sources, target, args[last])
		if err != nil {
			return err
		}
		for i, source := range sources {
			if source.root != target.root {
				return fmt.Errorf("%s and %s are on different file systems; use get and put", source, target)
			}
			if err := checkFree(ctx, places[i], force); err != nil {
				return err
			}
		}
		for i, source := range sources {
			if err := hadoopfs.Rename(ctx, source.fsys, source.name, places[i].name); err != nil {
				return err
			}
		}
		return nil
	})
	cmd.Flags().BoolVarP(&force, "force", "f", false, "replace files that exist")
	return cmd
}

func (c *cli) rmCommand() *cobra.Command {
	var recursive, force, skipTrash bool
	cmd := c.forFiles(&cobra.Command{
		Use:   "rm PATH...",
		Short: "Remove files and folders",
		Long:  "Remove files and folders. If the NameNode or the site files set fs.trash.interval, move them to .Trash in your home folder instead.",
	}, 1, func(ctx context.Context, f *files, args []string) error {
		entries, err := expand(ctx, f.locate, args, force)
		if err != nil {
			return err
		}
		for _, e := range entries {
			switch {
			case e.name == "/":
				return fmt.Errorf("%s is the root of its file system", e)
			case e.info.IsDir() && !recursive:
				return fmt.Errorf("%s is a folder; -r removes it with all that it holds", e)
			}
		}
		for _, e := range entries {
			if err := f.remove(ctx, e.place, skipTrash); err != nil {
				return err
			}
		}
		return nil
	})
	cmd.Flags().BoolVarP(&recursive, "recursive", "r", false, "remove folders too")
	cmd.Flags().BoolVarP(&force, "force", "f", false, "ignore paths that do not exist")
	cmd.Flags().BoolVar(&skipTrash, "skip-trash", false, "remove for good, whatever fs.trash.interval says")
	return cmd
}

func (f *files) remove(ctx context.Context, p place, skipTrash bool) error {
	if !skipTrash {
		on, err := f.hasTrash(ctx, p)
		if err != nil {
			return err
		}
		if on {
			return f.moveToTrash(ctx, p)
		}
	}
	return p.fsys.RemoveAll(ctx, p.name)
}

// trashKeeper is a file system whose server has a setting of its own for the trash: HDFS, or viewfs over it.
type trashKeeper interface {
	HasTrash(ctx context.Context, name string) (bool, error)
}

// hasTrash follows Hadoop: either side can turn the trash on, and neither can turn the other's off.
func (f *files) hasTrash(ctx context.Context, p place) (bool, error) {
	const key = "fs.trash.interval"
	value := cmp.Or(f.conf.Get(key), "0")
	minutes, err := strconv.ParseFloat(value, 64)
	if err != nil || minutes < 0 || math.IsNaN(minutes) {
		return false, fmt.Errorf("%s is %q, and must be a number of minutes, or 0 for no trash", key, value)
	}
	if keeper, ok := p.fsys.(trashKeeper); ok && minutes == 0 {
		return keeper.HasTrash(ctx, p.name)
	}
	return minutes > 0, nil
}

// moveToTrash uses the folder from which the NameNode clears old entries.
func (f *files) moveToTrash(ctx context.Context, p place) error {
	home, err := p.fsys.Home(ctx)
	if err != nil {
		return err
	}
	trash := path.Join(home, ".Trash")
	if strings.HasPrefix(p.name+"/", trash+"/") {
		return p.fsys.RemoveAll(ctx, p.name)
	}
	to := p.at(path.Join(trash, "Current", p.name))
	if _, err := p.fsys.Stat(ctx, to.name); !errors.Is(err, fs.ErrNotExist) {
		to.name += strconv.FormatInt(time.Now().UnixMilli(), 10)
	}
	err = p.fsys.MkdirAll(ctx, home, 0o755)
	if err == nil {
		err = p.fsys.MkdirAll(ctx, path.Dir(to.name), 0o700)
	}
	if err == nil {
		err = hadoopfs.Rename(ctx, p.fsys, p.name, to.name)
	}
	if errors.Is(err, errors.ErrUnsupported) && p.root.Scheme == "viewfs" {
		// The home folder is under another link. As Hadoop does, use the trash of the file system behind this one.
		if p, err = f.locate(ctx, p.fsys.URL(p.name)); err != nil {
			return err
		}
		return f.moveToTrash(ctx, p)
	}
	if err != nil {
		return fmt.Errorf("move %s to the trash: %w; --skip-trash removes it for good", p, err)
	}
	f.note("moved %s to %s", p, to)
	return nil
}
