package job

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/batch"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/files/tarball"
)

const (
	// inputDir holds each local input, in a container, under its place among the inputs.
	inputDir = "yarnkit-input"
	// smallFile is the size up to which reading a file costs less than asking where it is.
	smallFile = 1 << 20
	// maxSplits stays below the limit of [hadoopfs.Splits], whose error would look like an outage.
	maxSplits = 500_000
)

// shipInputs puts all local inputs into one archive, since a node fetches each file on its own.
func shipInputs(ctx context.Context, inputs []string, spec *appsubmit.Spec) (cleanUp func(), err error) {
	cleanUp = func() {}
	spec.TokensFor = append(spec.TokensFor, slices.DeleteFunc(slices.Clone(inputs), isLocal)...)
	if !slices.ContainsFunc(inputs, isLocal) {
		return cleanUp, nil
	}
	archive, err := os.CreateTemp("", "input-*.tar")
	if err != nil {
		return cleanUp, err
	}
	defer archive.Close()
	cleanUp = func() { _ = os.Remove(archive.Name()) }
	buffered := bufio.NewWriter(archive)
	packer := tarball.NewPacker(buffered)
	packer.FollowLinks = true
	for i, input := range inputs {
		if isLocal(input) {
			if err := packInput(ctx, packer, strconv.Itoa(i), input); err != nil {
				return cleanUp, fmt.Errorf("the input %q: %w", input, err)
			}
		}
	}
	spec.Files = append(spec.Files, appsubmit.File{Path: archive.Name(), Name: inputDir, Unpack: true})
	return cleanUp, errors.Join(packer.Close(), buffered.Flush(), archive.Close())
}

// packInput copies a pipe or a device to a file first, since an archive needs each size in advance.
func packInput(ctx context.Context, packer *tarball.Packer, name, input string) error {
	info, err := os.Stat(input)
	if err != nil {
		return err
	}
	// A shell's here-document is a regular file that has no name any more.
	if _, err := filepath.EvalSymlinks(input); err == nil && (info.IsDir() || info.Mode().IsRegular()) {
		return packer.Add(ctx, name, input)
	}
	copied, err := os.CreateTemp("", "input")
	if err != nil {
		return err
	}
	defer os.Remove(copied.Name())
	done := make(chan error, 1)
	go func() {
		stream, err := os.Open(input)
		if err == nil {
			defer stream.Close()
			_, err = io.Copy(copied, stream)
		}
		done <- err
	}()
	select {
	case err = <-done:
	case <-ctx.Done(): // A read from a terminal cannot be interrupted.
		err = ctx.Err()
	}
	if err := errors.Join(err, copied.Close()); err != nil {
		return err
	}
	return packer.Add(ctx, name, copied.Name())
}

// checkInputs finds a mistyped URL at once. The ApplicationMaster would take it for an outage, and wait.
func (p *plan) checkInputs(ctx context.Context, rm *client.Client) error {
	for _, input := range slices.DeleteFunc(slices.Clone(p.Inputs), isLocal) {
		fsys, name, err := hadoopfs.Open(rm.Config(), input, caller.Options(rm.Options()).ForStorage())
		if err == nil {
			_, err = expand(ctx, fsys, name)
			err = errors.Join(err, fsys.Close())
		}
		if err != nil {
			return fmt.Errorf("the input %q: %w", input, err)
		}
	}
	return nil
}

// expand returns name if there is such a file or folder, and otherwise what it matches as a pattern.
func expand(ctx context.Context, fsys hadoopfs.FS, name string) ([]string, error) {
	_, statErr := fsys.Stat(ctx, name)
	if !errors.Is(statErr, fs.ErrNotExist) {
		return []string{name}, statErr
	}
	names, err := hadoopfs.Glob(ctx, fsys, name)
	if errors.Is(err, path.ErrBadPattern) || err == nil && len(names) == 0 {
		return nil, errors.Join(statErr, err)
	}
	return names, err
}

func isLocal(input string) bool { return !hadoopfs.IsURL(input) }

// Splits cuts the files in and below [Options.Inputs] into parts of about maxLength bytes, or of one
// HDFS block each if that is zero. A file of up to 1 MiB is never cut, nor is one in UTF-16.
//
// A task whose input is a Split runs on a host that has its bytes, if one is free soon.
func (j *Job) Splits(ctx context.Context, maxLength int64) ([]Split, error) {
	if maxLength < 0 {
		return nil, fmt.Errorf("a split cannot have %d bytes", maxLength)
	}
	var splits []Split
	for i, input := range j.plan.Inputs {
		l := lister{input: input, maxLength: maxLength, shipped: path.Join(inputDir, strconv.Itoa(i))}
		if err := l.list(ctx, j.container); err != nil {
			return nil, fmt.Errorf("the input %q: %w", input, err)
		}
		splits = append(splits, l.splits...)
	}
	return splits, nil
}

// A lister finds the splits of one input.
type lister struct {
	input     string
	shipped   string // where the input is in a container, if it is local
	maxLength int64

	fsys   hadoopfs.FS
	root   string
	splits []Split
}

func (l *lister) list(ctx context.Context, c *batch.Container) (err error) {
	if isLocal(l.input) {
		l.fsys, l.root = hadoopfs.Local(), path.Join(filepath.ToSlash(c.Dir), l.shipped)
		return l.walk(ctx, l.root)
	}
	if l.fsys, l.root, err = hadoopfs.Open(c.Config, l.input, hadoopfs.Options{}); err != nil {
		return err
	}
	defer l.fsys.Close()
	return c.ThroughOutage(ctx, "listing "+l.fsys.URL(l.root), func(context.Context) error {
		l.splits = nil
		names, err := expand(ctx, l.fsys, l.root)
		if err != nil {
			return err
		}
		for _, name := range names {
			if err := l.walk(ctx, name); err != nil {
				return err
			}
		}
		return nil
	})
}

func (l *lister) walk(ctx context.Context, root string) error {
	return hadoopfs.Walk(ctx, l.fsys, root, func(name string, info hadoopfs.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			return err
		}
		file, location := l.fsys.URL(name), l.fsys.URL(name)
		if below := strings.TrimPrefix(name, l.root); isLocal(l.input) {
			file, location = path.Join(l.input, below), l.shipped+below
		}
		parts, err := l.cut(ctx, name, info.Size)
		for _, part := range parts {
			l.splits = append(l.splits, Split{
				File: strings.ToValidUTF8(file, "\uFFFD"), Offset: part.Offset, Length: part.Length,
				Hosts:    slices.Sorted(slices.Values(part.Hosts)), // A new attempt knows a finished task by its input.
				Location: (&url.URL{Path: location}).EscapedPath(), Last: part.Offset+part.Length >= info.Size,
			})
		}
		return err
	})
}

func (l *lister) cut(ctx context.Context, name string, size int64) ([]hadoopfs.Split, error) {
	whole := []hadoopfs.Split{{Length: size}}
	if size <= smallFile {
		return whole, nil
	}
	if l.maxLength > 0 && size/l.maxLength >= maxSplits {
		return nil, fmt.Errorf("%s would have too many splits of %d bytes: %w", l.fsys.URL(name), l.maxLength, fs.ErrInvalid)
	}
	content, err := l.fsys.Open(ctx, name, 0, 2)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	start, err := io.ReadAll(content)
	if err != nil || string(start) == "\xff\xfe" || string(start) == "\xfe\xff" {
		return whole, err
	}
	return hadoopfs.Splits(ctx, l.fsys, name, l.maxLength)
}
