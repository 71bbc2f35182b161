package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"time"

	"github.com/spf13/cobra"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/text"
)

func (c *cli) lsCommand() *cobra.Command {
	var recursive, asItself bool
	cmd := c.forFiles(&cobra.Command{
		Use:   "ls [PATH...]",
		Short: "List files and folders; by default, your home folder",
	}, 0, func(ctx context.Context, f *files, args []string) error {
		if len(args) == 0 {
			args = []string{"."}
		}
		named, err := expand(ctx, f.locate, args, false)
		if err != nil {
			return err
		}
		if asItself {
			return c.printEntries(named)
		}
		listed, listErr := listEntries(ctx, named, recursive)
		return errors.Join(c.printEntries(listed), listErr)
	})
	cmd.Flags().BoolVarP(&recursive, "recursive", "R", false, "list the folders inside too")
	cmd.Flags().BoolVarP(&asItself, "directory", "d", false, "show a folder itself, not what it holds")
	cmd.MarkFlagsMutuallyExclusive("recursive", "directory")
	return cmd
}

// listEntries replaces each folder with what it holds. It carries on past those that it may not read.
func listEntries(ctx context.Context, named []entry, recursive bool) (listed []entry, err error) {
	var refusals []error
	for _, root := range named {
		err := hadoopfs.Walk(ctx, root.fsys, root.name, func(name string, info hadoopfs.FileInfo, err error) error {
			switch {
			case errors.Is(err, fs.ErrPermission):
				refusals = append(refusals, err)
				return nil
			case err != nil || name == root.name && info.IsDir():
				return err
			}
			listed = append(listed, entry{root.at(name), info})
			if info.IsDir() && !recursive {
				return fs.SkipDir
			}
			return nil
		})
		if err != nil {
			return listed, err
		}
	}
	return listed, errors.Join(refusals...)
}

func (c *cli) printEntries(entries []entry) error {
	type record struct {
		Path    string
		IsDir   bool
		Size    int64
		ModTime time.Time `json:",omitzero"`
		Mode    string
		Owner   string
	}
	var records []record
	var rows [][]any
	for _, e := range entries {
		records = append(records, record{e.String(), e.info.IsDir(), e.info.Size, e.info.ModTime, e.info.Mode.String(), e.info.Owner})
		rows = append(rows, []any{e.info.Mode, cmp.Or(e.info.Owner, "-"), e.info.Size, cmp.Or(clock(e.info.ModTime), "-"), e})
	}
	if c.json {
		return c.out.json(orEmpty(records))
	}
	return c.out.table(rows)
}

func (c *cli) catCommand() *cobra.Command {
	return c.forFiles(&cobra.Command{
		Use:   "cat PATH...",
		Short: "Print files",
		Long:  "Print files, one after another. Control characters are escaped only on a terminal.",
	}, 1, func(ctx context.Context, f *files, args []string) error { return f.cat(ctx, args) })
}

func (f *files) cat(ctx context.Context, args []string) error {
	entries, err := expand(ctx, f.locate, args, false)
	if err != nil {
		return err
	}
	for _, e := range entries {
		if e.info.IsDir() {
			return fmt.Errorf("%s is a folder; for its files, use '%s'", e, e.join("*"))
		}
	}
	for _, e := range entries {
		content, err := e.fsys.Open(ctx, e.name, 0, -1)
		if err != nil {
			return err
		}
		if err := errors.Join(f.print(content), content.Close()); err != nil {
			return err
		}
	}
	return nil
}

func (f *files) print(content io.Reader) error {
	if !f.out.terminal {
		_, err := io.Copy(f.out, content)
		return err
	}
	for lines := bufio.NewReaderSize(content, 64<<10); ; {
		line, readErr := lines.ReadSlice('\n')
		if _, err := io.WriteString(f.out, text.Block(string(line))); err != nil || readErr == io.EOF { // Only io.EOF itself is a clean end.
			return err
		}
		if readErr != nil && !errors.Is(readErr, bufio.ErrBufferFull) {
			return readErr
		}
	}
}
