package appsubmit

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/files/staging"
	"github.com/yarnkit/yarnkit/internal/format/result"
	"github.com/yarnkit/yarnkit/yarn"
)

// ErrNoResult matches the error for an application that has no result: it has
// not ended, its last attempt set none, or the result was removed or has expired.
var ErrNoResult = errors.New("no result")

// StagingDir returns the URL of the application's staging folder, which exists
// until the application ends. If staging is turned off, the error matches
// [errors.ErrUnsupported].
func (a *App) StagingDir(ctx context.Context) (string, error) {
	root, dir, err := a.openStaging(ctx)
	if err != nil {
		return "", err
	}
	defer root.Close()
	return root.URL(dir), nil
}

func (a *App) openStaging(ctx context.Context) (root *stagingRoot, dir string, err error) {
	if a.area.disabled() {
		return nil, "", fmt.Errorf("%s is %q: %w", staging.Key, staging.Off, errors.ErrUnsupported)
	}
	if root, err = a.area.open(ctx, a.rm); err != nil {
		return nil, "", err
	}
	return root, path.Join(root.dir, a.ID().String()), nil
}

// Result stores in value, as [json.Unmarshal] does, what the ApplicationMaster
// gave to appmaster's Master.SetResult. Call it once the application has ended,
// with success or without, in any process. It needs only the ResourceManager and
// the staging file system.
//
// A result is whole, and is the last attempt's. It stays until
// [App.RemoveResult], or until a Submit finds it more than 7 days old.
func (a *App) Result(ctx context.Context, value any) error {
	stored, err := a.openResult(ctx)
	if err != nil {
		return err
	}
	defer stored.FS.Close()
	if stored.Value == nil {
		return fmt.Errorf("%v has %w but its output files", a.ID(), ErrNoResult)
	}
	if err := json.Unmarshal(stored.Value, value); err != nil {
		return fmt.Errorf("the result of %v does not fit %T: %w", a.ID(), value, err)
	}
	return nil
}

// OpenOutput reads one of the files that the ApplicationMaster gave to
// appmaster's Master.SetOutput. They are part of the result; see [App.Result].
// The context governs the reads too.
func (a *App) OpenOutput(ctx context.Context, name string) (io.ReadCloser, error) {
	stored, err := a.openResult(ctx)
	if err != nil {
		return nil, err
	}
	var content io.ReadCloser
	if slices.ContainsFunc(stored.Files, func(f result.File) bool { return f.Name == name }) {
		content, err = stored.FS.Open(ctx, stored.File(stored.attempt, name), 0, -1)
	} else {
		err = &fs.PathError{Op: "open output", Path: name, Err: fs.ErrNotExist}
	}
	if err != nil {
		return nil, errors.Join(err, stored.FS.Close())
	}
	return outputReader{content, stored.FS}, nil
}

// outputReader closes its file system with its file.
type outputReader struct {
	io.ReadCloser
	fsys hadoopfs.FS
}

func (r outputReader) Close() error { return errors.Join(r.ReadCloser.Close(), r.fsys.Close()) }

// CopyOutput copies all output files into the local folder dir, and replaces
// files of the same names. Each appears whole or not at all.
func (a *App) CopyOutput(ctx context.Context, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	stored, err := a.openResult(ctx)
	if err != nil {
		return err
	}
	defer stored.FS.Close()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(parallelism)
	for _, file := range stored.Files {
		group.Go(func() error {
			local, err := filepath.Localize(file.Name)
			if err != nil {
				return fmt.Errorf("the output file %q: %w", file.Name, err)
			}
			content, err := stored.FS.Open(ctx, stored.File(stored.attempt, file.Name), 0, -1)
			if err != nil {
				return err
			}
			defer content.Close()
			return hadoopfs.Local().Create(ctx, filepath.ToSlash(filepath.Join(dir, local)), content, 0o644)
		})
	}
	return group.Wait()
}

// RemoveResult removes the result and output files of an application that has
// ended. It is no error if there are none.
func (a *App) RemoveResult(ctx context.Context) error {
	_, folder, err := a.locateResult(ctx)
	if err != nil {
		return err
	}
	defer folder.FS.Close()
	return folder.FS.RemoveAll(ctx, folder.Dir)
}

// storedResult is what an application's last attempt has left. Its user closes FS.
type storedResult struct {
	result.Folder
	*result.Record
	attempt int32
}

func (a *App) locateResult(ctx context.Context) (last yarn.AttemptID, _ result.Folder, _ error) {
	report, err := a.rm.FindApplication(ctx, a.ID())
	switch {
	case err != nil:
		return last, result.Folder{}, err
	case a.follow(ctx, report):
		return a.locateResult(ctx)
	case !report.State.Ended():
		return last, result.Folder{}, fmt.Errorf("%v has %w yet: it is %v", report.ID, ErrNoResult, report.State)
	}
	root, dir, err := a.openStaging(ctx)
	if err != nil {
		return last, result.Folder{}, err
	}
	return report.Attempt, result.Beside(root.FS, dir), nil
}

func (a *App) openResult(ctx context.Context) (*storedResult, error) {
	last, folder, err := a.locateResult(ctx)
	if err != nil {
		return nil, err
	}
	record, err := folder.Read(ctx, last.Seq)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%v has %w in %s: its last attempt set none, or it was collected or has expired", a.ID(), ErrNoResult, folder.FS.URL(folder.Dir))
	}
	if err != nil {
		return nil, errors.Join(err, folder.FS.Close())
	}
	return &storedResult{folder, record, last.Seq}, nil
}

// isExpiredResult is false when in doubt. An application that the ResourceManager does not know may
// be running on another cluster, and then still has its staging folder.
func (r *stagingRoot) isExpiredResult(ctx context.Context, rm *client.Client, entry hadoopfs.FileInfo) bool {
	name, isResult := strings.CutSuffix(entry.Name, result.Suffix)
	id, err := yarn.ParseApplicationID(name)
	if !isResult || err != nil || !r.isOlder(ctx, entry, result.Retention) {
		return false
	}
	report, err := rm.Application(ctx, id)
	if errors.Is(err, yarn.ErrApplicationNotFound) {
		_, err := r.Stat(ctx, path.Join(r.dir, name))
		return errors.Is(err, fs.ErrNotExist)
	}
	return err == nil && report.State.Ended()
}
