package batch

import (
	"bufio"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/yarnkit/yarnkit/internal/files/tarball"
)

// maxInline is the most bytes that go through the ApplicationMaster. More go straight to the file system.
const maxInline = 32 << 10

// A Capture holds what one try prints and writes, on the node's disk.
type Capture struct {
	Stdout *os.File
	// OutputDir is the folder for its files.
	OutputDir string

	container *Container
	dir       string
	resets    int
}

// NewCapture returns an empty capture, which the caller closes.
func (c *Container) NewCapture() (*Capture, error) {
	dir, err := os.MkdirTemp(c.Dir, "yarnkit-try")
	if err != nil {
		return nil, err
	}
	capture := &Capture{OutputDir: filepath.Join(dir, "output"), container: c, dir: dir}
	if err = os.Mkdir(capture.OutputDir, 0o700); err == nil {
		capture.Stdout, err = os.Create(filepath.Join(dir, "stdout"))
	}
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	return capture, nil
}

// Reset empties the capture for the next try, which is cheaper than a new one. The folder is a new
// one with a new name, so a process that has outlived the last try cannot write to it.
func (c *Capture) Reset() error {
	_ = os.RemoveAll(c.OutputDir) // The node removes what is left with the container.
	c.resets++
	c.OutputDir = filepath.Join(c.dir, fmt.Sprint("output", c.resets))
	if err := os.Mkdir(c.OutputDir, 0o700); err != nil {
		return err
	}
	if size, err := c.Stdout.Seek(0, io.SeekCurrent); err != nil || size == 0 {
		return err
	}
	_, err := c.Stdout.Seek(0, io.SeekStart)
	return errors.Join(err, c.Stdout.Truncate(0))
}

// Close frees the disk.
func (c *Capture) Close() {
	_ = c.Stdout.Close()
	_ = os.RemoveAll(c.dir) // The node removes what is left with the container.
}

// Store makes what was captured outlive the container.
func (c *Capture) Store(ctx context.Context) (output Output, err error) {
	if output.Stdout, err = c.store(ctx, c.Stdout); err != nil {
		return Output{}, fmt.Errorf("storing the standard output: %w", err)
	}
	if output.Files, err = c.storeFiles(ctx); err != nil {
		return Output{}, fmt.Errorf("storing the output files: %w", err)
	}
	return output, nil
}

func (c *Capture) storeFiles(ctx context.Context) (blob, error) {
	if entries, err := os.ReadDir(c.OutputDir); err != nil || len(entries) == 0 {
		return blob{}, err
	}
	archive, err := os.Create(filepath.Join(c.dir, "output.tar"))
	if err != nil {
		return blob{}, err
	}
	defer os.Remove(archive.Name())
	defer archive.Close()
	buffered := bufio.NewWriter(archive)
	packer := tarball.NewPacker(buffered)
	packer.FollowLinks = true // What they lead to is not on the submitter's machine.
	if err := errors.Join(packer.Add(ctx, ".", c.OutputDir), packer.Close(), buffered.Flush()); err != nil {
		return blob{}, err
	}
	return c.store(ctx, archive)
}

func (c *Capture) store(ctx context.Context, file *os.File) (blob, error) {
	info, err := file.Stat()
	if err != nil || info.Size() == 0 {
		return blob{}, err
	}
	if info.Size() <= maxInline {
		data, err := io.ReadAll(io.NewSectionReader(file, 0, info.Size()))
		return blob{Data: data}, err
	}
	folder, name := c.container.results(), rand.Text()
	return blob{Part: name}, c.container.ThroughOutage(ctx, "uploading output", func(context.Context) error {
		return folder.FS.Create(ctx, folder.Part(name), io.NewSectionReader(file, 0, info.Size()), 0o600)
	})
}
