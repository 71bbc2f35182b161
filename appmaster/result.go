package appmaster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/format/result"
	"github.com/yarnkit/yarnkit/internal/workerlink"
)

// uploads is how many output files are stored at once.
const uploads = 8

var errNoStaging = errors.New("a result needs a staging folder, which only an ApplicationMaster that appsubmit started has")

// pendingResult is what the job has set so far. Master.mu guards it.
type pendingResult struct {
	value  []byte
	output fs.FS
}

// SetResult sets the value that appsubmit's App.Result returns. It travels as encoding/json writes
// it, and may have up to 16 MiB in that form. A later call replaces it.
//
// [Run] stores the result when the job has returned, with an error or without, and waits for that
// through an outage of the file system. If it cannot be stored, the application fails.
func (m *Master) SetResult(value any) error {
	if m.options.Container.StagingDir == "" {
		return errNoStaging
	}
	data, err := workerlink.Encode(value)
	if err != nil {
		return fmt.Errorf("the result cannot be stored: %w", err)
	}
	m.locked(func() { m.result.value = data })
	return nil
}

// SetOutput makes files part of the result, for appsubmit's App.CopyOutput and App.OpenOutput. They
// are read when the job has returned, so [os.DirFS] of a folder that is still empty will do. There
// may be up to 10,000 files of any size, with names in UTF-8. A later call replaces them.
func (m *Master) SetOutput(files fs.FS) error {
	if m.options.Container.StagingDir == "" {
		return errNoStaging
	}
	m.locked(func() { m.result.output = files })
	return nil
}

// storeResult writes the files first and the record last, so that a reader finds all or nothing.
func (m *Master) storeResult(ctx context.Context) error {
	var pending pendingResult
	m.locked(func() { pending = m.result })
	if pending.value == nil && pending.output == nil || m.leaving() {
		return nil
	}
	files, err := listOutput(pending.output)
	if err != nil {
		return fmt.Errorf("the output files: %w", err)
	}
	folder, release, err := m.openResultFolder()
	if err != nil {
		return fmt.Errorf("storing the result: %w", err)
	}
	defer release()
	if err := m.retryStorage(ctx, "storing the result", folder.Prepare); err != nil {
		return err
	}
	attempt := m.Attempt().Seq
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(uploads)
	for _, file := range files {
		group.Go(func() error {
			// A large file may need longer than one try is given. A transfer that stalls ends by itself.
			return m.retryStorage(groupCtx, "storing the output file "+file.Name, func(context.Context) error {
				content, err := pending.output.Open(file.Name)
				if err != nil {
					return fmt.Errorf("%w: %w", fs.ErrInvalid, err) // It is no outage.
				}
				defer content.Close()
				return folder.FS.Create(groupCtx, folder.File(attempt, file.Name), content, 0o600)
			})
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return m.retryStorage(ctx, "storing the result", func(ctx context.Context) error {
		return folder.Commit(ctx, attempt, result.Record{Value: pending.value, Files: files})
	})
}

func (m *Master) openResultFolder() (_ result.Folder, release func(), _ error) {
	o := m.options
	if o.FileSystem != nil {
		if dir, ok := strings.CutPrefix(o.Container.StagingDir, o.FileSystem.URL("/")); ok {
			return result.Beside(o.FileSystem, "/"+dir), func() {}, nil
		}
	}
	fsys, dir, err := hadoopfs.Open(o.Config, o.Container.StagingDir, o.caller().ForStorage())
	return result.Beside(fsys, dir), func() { _ = fsys.Close() }, err
}

func listOutput(output fs.FS) (files []result.File, err error) {
	if output == nil {
		return nil, nil
	}
	err = fs.WalkDir(output, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
			return err
		case !utf8.ValidString(name):
			return fmt.Errorf("the name %q is not UTF-8", name)
		case len(files) == result.MaxFiles:
			return fmt.Errorf("there are more than %d; pack them into an archive", result.MaxFiles)
		}
		info, err := fs.Stat(output, name)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() {
			return fmt.Errorf("%q is not a regular file", name)
		}
		files = append(files, result.File{Name: name, Size: info.Size()})
		return nil
	})
	return files, err
}
