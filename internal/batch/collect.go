package batch

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/files/tarball"
	"github.com/yarnkit/yarnkit/internal/format/result"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// batchTag marks an application whose result a Collector can read.
	batchTag = "yarnkit-batch"
	// detachedTag marks one whose submitter has left its result to "yarnkit wait".
	detachedTag = "yarnkit-detached"
)

// IsBatch reports whether package job or "yarnkit run" submitted the application.
func IsBatch(report yarn.ApplicationReport) bool { return slices.Contains(report.Tags, batchTag) }

// IsDetached reports whether no submitter waits for the application's result.
func IsDetached(report yarn.ApplicationReport) bool { return slices.Contains(report.Tags, detachedTag) }

// A Collector brings an application's output to this machine.
type Collector struct {
	Stdout, Stderr io.Writer
	// OutputDir, if set, receives the output files.
	OutputDir string
	// FailedFile, if set, receives the lines that failed or did not finish.
	FailedFile string
}

// Check finds now what would stop the output from being written later. Folders of an earlier run
// are refused, since the same numbers may stand for other lines.
func (c Collector) Check() error {
	if c.OutputDir != "" {
		if err := os.MkdirAll(c.OutputDir, 0o777); err != nil {
			return fmt.Errorf("the output folder: %w", err)
		}
		entries, err := os.ReadDir(c.OutputDir)
		if err != nil {
			return fmt.Errorf("the output folder: %w", err)
		}
		for _, entry := range entries {
			if _, err := strconv.ParseUint(entry.Name(), 10, 32); err == nil {
				return fmt.Errorf("%s is in the way, and may hold the results of an earlier run; name a new output folder", filepath.Join(c.OutputDir, entry.Name()))
			}
		}
	}
	if c.FailedFile != "" {
		if err := checkWritable(c.FailedFile); err != nil {
			return fmt.Errorf("the file for failed lines: %w", err)
		}
	}
	return nil
}

// checkWritable leaves no new file, since an empty one would say that no line has failed.
func checkWritable(name string) error {
	_, statErr := os.Lstat(name)
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, 0o666)
	if err != nil {
		return err
	}
	if err := file.Close(); err != nil || statErr == nil {
		return err
	}
	return os.Remove(name)
}

// Collect prints and writes the output of an application that has ended, and returns the exit code
// that it asked for, or zero. With remove, it then removes the result, unless files are left in it.
func (c Collector) Collect(ctx context.Context, rm *client.Client, app *appsubmit.App, remove bool) (exitCode int, err error) {
	var s summary
	if err := app.Result(ctx, &s); err != nil {
		return 0, err
	}
	if s.Version != version {
		return 0, fmt.Errorf("the output of %v has version %d, and this release of yarnkit reads version %d", app.ID(), s.Version, version)
	}
	staging, err := app.StagingDir(ctx)
	if err != nil {
		return 0, err
	}
	fsys, dir, err := hadoopfs.Open(rm.Config(), staging, caller.Options(rm.Options()).ForStorage())
	if err != nil {
		return 0, err
	}
	defer fsys.Close()
	outcomes, err := app.OpenOutput(ctx, outcomesFile)
	if err != nil {
		return 0, err
	}
	defer outcomes.Close()

	filesLeft, err := c.deliver(ctx, outcomes, result.Beside(fsys, dir))
	switch {
	case err != nil:
		return 0, err
	case filesLeft && rm.Config().Get(embeddedKey) != "":
		fmt.Fprintln(c.Stderr, "The output files are dropped, as no output folder was named.")
	case filesLeft:
		fmt.Fprintf(c.Stderr, "The output files are kept for 7 days. To fetch them: yarnkit wait --output FOLDER %v\n", app.ID())
	case remove:
		if err := fsys.RemoveAll(ctx, result.Beside(fsys, dir).Dir); err != nil {
			rm.Options().Logger.WarnContext(ctx, "could not remove the result, which will expire", "error", err)
		}
	}
	return s.ExitCode, nil
}

// A delivery is one pass over the outcomes.
type delivery struct {
	Collector
	folder     result.Folder
	stdout     *bufio.Writer
	failed     bytes.Buffer
	unfinished int
	filesLeft  bool
}

func (c Collector) deliver(ctx context.Context, outcomes io.Reader, folder result.Folder) (filesLeft bool, err error) {
	d := &delivery{Collector: c, folder: folder, stdout: bufio.NewWriter(c.Stdout)}
	lines := bufio.NewScanner(outcomes)
	lines.Buffer(nil, 1<<20)
	for lines.Scan() && lines.Err() == nil {
		var o Outcome
		if err = json.Unmarshal(lines.Bytes(), &o); err == nil {
			err = d.add(ctx, o)
		}
		if err != nil {
			break
		}
	}
	if err := errors.Join(err, lines.Err()); err != nil {
		_ = d.stdout.Flush()
		return false, err
	}
	if err := d.stdout.Flush(); err != nil {
		return false, err
	}
	if d.unfinished > 0 {
		fmt.Fprintf(c.Stderr, "%d more did not finish.\n", d.unfinished)
	}
	if c.FailedFile != "" {
		err = os.WriteFile(c.FailedFile, d.failed.Bytes(), 0o666)
	}
	return d.filesLeft, err
}

func (d *delivery) add(ctx context.Context, o Outcome) error {
	if o.Line != nil && d.FailedFile != "" {
		d.failed.Write(append(o.Line, '\n'))
	}
	switch {
	case o.Unfinished:
		d.unfinished++
		return nil
	case o.Failure != "":
		what := fmt.Sprint(text.Line(o.Unit), " ", o.Number)
		if o.Line != nil {
			what += fmt.Sprintf(" (%.200q)", o.Line)
		}
		err := d.stdout.Flush()
		fmt.Fprintln(d.Stderr, what, strings.ReplaceAll(text.Block(strings.TrimSpace(o.Failure)), "\n", "\n\t"))
		return err
	}
	err := d.read(ctx, o.Stdout, func(content io.Reader) error {
		_, err := io.Copy(d.stdout, content)
		return err
	})
	if err != nil {
		return err
	}
	if d.OutputDir == "" {
		d.filesLeft = d.filesLeft || o.Files.Data != nil || o.Files.Part != ""
		return nil
	}
	dir := d.OutputDir
	if o.Unit != "" {
		dir = filepath.Join(dir, strconv.Itoa(o.Number))
	}
	return d.read(ctx, o.Files, func(archive io.Reader) error { return tarball.Unpack(archive, dir) })
}

// read calls use with a blob's bytes, if it has any.
func (d *delivery) read(ctx context.Context, b blob, use func(io.Reader) error) error {
	if b.Data != nil {
		return use(bytes.NewReader(b.Data))
	}
	if b.Part == "" {
		return nil
	}
	content, err := d.folder.FS.Open(ctx, d.folder.Part(b.Part), 0, -1)
	if err != nil {
		return err
	}
	defer content.Close()
	return use(content)
}
