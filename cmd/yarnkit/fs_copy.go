package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/pace"
)

// filesAtOnce is how many files are copied or examined at the same time.
const filesAtOnce = 8

func (c *cli) putCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "put LOCAL... TARGET",
		Short: "Copy files and folders from this machine; - is standard input",
	}
	cmd.Flags().BoolVarP(&force, "force", "f", false, "replace files that exist")
	return c.forFiles(cmd, 2, func(ctx context.Context, f *files, args []string) error {
		from, to := args[:len(args)-1], args[len(args)-1]
		umask, umaskErr := f.umask()
		target, targetErr := f.locate(ctx, to)
		if err := cmp.Or(umaskErr, targetErr); err != nil {
			return err
		}
		job := &copying{force: force, umask: umask, progress: newProgress(c.stderr)}
		if !slices.Contains(from, "-") {
			return job.run(ctx, locateHere, from, target, to)
		}
		if len(from) > 1 || strings.HasSuffix(to, "/") {
			return usageError(errors.New("standard input goes alone, to the name of a file"))
		}
		return job.stream(ctx, cmd.InOrStdin(), target)
	})
}

func (c *cli) getCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use:   "get PATH... [LOCAL]",
		Short: "Copy files and folders to this machine; - is standard output",
	}
	cmd.Flags().BoolVarP(&force, "force", "f", false, "replace files that exist")
	return c.forFiles(cmd, 1, func(ctx context.Context, f *files, args []string) error {
		if len(args) == 1 {
			args = append(args, ".")
		}
		from, to := args[:len(args)-1], args[len(args)-1]
		if to == "-" {
			return f.cat(ctx, from)
		}
		target, err := locateHere(ctx, to)
		if err != nil {
			return err
		}
		job := &copying{force: force, umask: processUmask(), progress: newProgress(c.stderr)}
		return job.run(ctx, f.locate, from, target, to)
	})
}

// copying is one put or get. It plans all before it copies anything, so that a mistake leaves nothing half done.
type copying struct {
	force    bool
	umask    fs.FileMode
	progress *progress

	folders, files []copyStep
}

type copyStep struct {
	from entry
	to   place
}

func (c *copying) run(ctx context.Context, locate locator, from []string, target place, targetArg string) error {
	sources, err := expand(ctx, locate, from, false)
	if err != nil {
		return err
	}
	places, err := destinations(ctx, sources, target, targetArg)
	if err != nil {
		return err
	}
	for i, source := range sources {
		if err := c.plan(ctx, source, places[i]); err != nil {
			return err
		}
	}
	if err := c.eachFile(ctx, func(ctx context.Context, step copyStep) error { return checkFree(ctx, step.to, c.force) }); err != nil {
		return err
	}
	if err := target.fsys.MkdirAll(ctx, path.Dir(places[0].name), fs.ModePerm&^c.umask); err != nil {
		return err
	}
	for _, step := range c.folders {
		// The owner must be able to fill it.
		if err := step.to.fsys.MkdirAll(ctx, step.to.name, step.from.info.Mode.Perm()&^c.umask|0o700); err != nil {
			return err
		}
	}
	defer c.progress.show()()
	return c.eachFile(ctx, c.copyFile)
}

func (c *copying) plan(ctx context.Context, source entry, to place) error {
	return hadoopfs.Walk(ctx, source.fsys, source.name, func(name string, info hadoopfs.FileInfo, err error) error {
		isLink := info.Mode&fs.ModeSymlink != 0
		if err == nil && isLink {
			info, err = source.fsys.Stat(ctx, name)
		}
		step := copyStep{entry{source.at(name), info}, to.join(strings.TrimPrefix(name, source.name))}
		switch {
		case err != nil:
			return err
		case info.IsDir() && !isLink:
			c.folders = append(c.folders, step)
		case info.Mode.IsRegular() || name == source.name: // A pipe is read only if it is named.
			c.files = append(c.files, step)
			c.progress.total += info.Size
		default:
			return fmt.Errorf("%s is neither a file, a folder nor a link to a file", step.from)
		}
		return nil
	})
}

func (c *copying) eachFile(ctx context.Context, do func(context.Context, copyStep) error) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(filesAtOnce)
	for _, step := range c.files {
		group.Go(func() error {
			if err := pace.ContextError(ctx); err != nil {
				return err
			}
			return do(ctx, step)
		})
	}
	return group.Wait()
}

func (c *copying) copyFile(ctx context.Context, step copyStep) (err error) {
	var content io.ReadCloser
	if from := step.from; from.root.Scheme == "file" {
		content, err = os.Open(filepath.FromSlash(from.name)) // Being able to seek lets an upload start again.
	} else {
		content, err = from.fsys.Open(ctx, from.name, 0, -1) // A file that is being written is longer than its listed size.
	}
	if err != nil {
		return err
	}
	defer content.Close()
	return step.to.fsys.Create(ctx, step.to.name, c.progress.count(content), step.from.info.Mode.Perm()&^c.umask)
}

func (c *copying) stream(ctx context.Context, input io.Reader, target place) error {
	if err := checkFree(ctx, target, c.force); err != nil {
		return err
	}
	if err := target.fsys.MkdirAll(ctx, path.Dir(target.name), fs.ModePerm&^c.umask); err != nil {
		return err
	}
	// A read of standard input cannot be interrupted, but one of a pipe can.
	content, pipe := io.Pipe()
	defer content.Close()
	defer context.AfterFunc(ctx, func() { pipe.CloseWithError(pace.ContextError(ctx)) })()
	go func() {
		_, err := io.Copy(pipe, input)
		pipe.CloseWithError(err)
	}()
	if !isTerminal(input) {
		defer c.progress.show()()
	}
	return target.fsys.Create(ctx, target.name, c.progress.count(content), 0o666&^c.umask)
}

// processUmask finds out by making a folder, which works on every system. In doubt it keeps files private.
func processUmask() fs.FileMode {
	probe := filepath.Join(os.TempDir(), "yarnkit-"+rand.Text())
	if os.Mkdir(probe, fs.ModePerm) == nil {
		defer os.Remove(probe)
		if info, err := os.Stat(probe); err == nil {
			return fs.ModePerm &^ info.Mode()
		}
	}
	return 0o077
}
