// Package result is the format in which an ApplicationMaster leaves its result
// for the submitter. It lies beside the staging folder, which it outlives:
//
//	APPLICATION.result/
//		attempt-N.json   the record of attempt N, written after all its files
//		attempt-N/       that attempt's output files
//		parts/           files that workers wrote, which an output file names
package result

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strconv"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs"
)

const (
	// Version changes only when an older reader would misread a result.
	Version = 1
	// Suffix turns the location of a staging folder into that of the result.
	Suffix = ".result"
	// Retention is how long a result that nobody removes is kept.
	Retention = 7 * 24 * time.Hour
	// MaxFiles is the most output files that a result may have.
	MaxFiles = 10_000
	// maxRecord has room for a value of 16 MiB, and for the names of MaxFiles files.
	maxRecord = 64 << 20
)

// A Record says what one attempt has left.
type Record struct {
	Version int             `json:"version"`
	Value   json.RawMessage `json:"value,omitempty"`
	Files   []File          `json:"files,omitempty"`
}

// A File is an output file. Its name is relative, as [fs.ValidPath] describes.
type File struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
}

// Decode reads a record, and refuses one of another version.
func Decode(r io.Reader) (*Record, error) {
	var record Record
	if err := json.NewDecoder(io.LimitReader(r, maxRecord)).Decode(&record); err != nil {
		return nil, err
	}
	if record.Version != Version {
		return nil, fmt.Errorf("it has version %d, and this release of yarnkit reads version %d", record.Version, Version)
	}
	for _, file := range record.Files {
		if !fs.ValidPath(file.Name) || file.Size < 0 {
			return nil, fmt.Errorf("it lists an impossible file, %.200q", file.Name)
		}
	}
	return &record, nil
}

// A Folder holds the result of one application.
type Folder struct {
	FS  hadoopfs.FS
	Dir string
}

// Beside returns the folder for the application that is staged in stagingDir.
func Beside(fsys hadoopfs.FS, stagingDir string) Folder {
	return Folder{fsys, path.Clean(stagingDir) + Suffix}
}

// File returns where an attempt's output file is.
func (f Folder) File(attempt int32, name string) string {
	return path.Join(f.attemptDir(attempt), name)
}

// Part returns where a worker's file is. All attempts share these, so each needs a random name.
func (f Folder) Part(name string) string { return path.Join(f.Dir, "parts", path.Base(name)) }

func (f Folder) attemptDir(attempt int32) string {
	return path.Join(f.Dir, "attempt-"+strconv.Itoa(int(attempt)))
}

// Prepare makes the folder, for its owner alone.
func (f Folder) Prepare(ctx context.Context) error {
	if err := f.FS.MkdirAll(ctx, f.Dir, 0o700); err != nil {
		return err
	}
	return f.checkPrivate(ctx)
}

// checkPrivate matters in a shared staging area, where someone else may have made the folder first.
func (f Folder) checkPrivate(ctx context.Context) error {
	if !hadoopfs.HasPermissions(f.FS, f.Dir) {
		return nil
	}
	info, err := f.FS.Stat(ctx, f.Dir)
	if err == nil && info.Mode.Perm()&0o077 != 0 {
		return fmt.Errorf("%s has the permissions %v, and must be open to its owner alone: %w", f.FS.URL(f.Dir), info.Mode, fs.ErrPermission)
	}
	return err
}

// Commit stores an attempt's record. Its files must be in place.
func (f Folder) Commit(ctx context.Context, attempt int32, record Record) error {
	record.Version = Version
	var content bytes.Buffer
	encoder := json.NewEncoder(&content)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(record); err != nil {
		return errors.Join(err, fs.ErrInvalid)
	}
	return f.FS.Create(ctx, f.attemptDir(attempt)+".json", &content, 0o600)
}

// Read returns an attempt's record. If there is none, the error matches [fs.ErrNotExist].
func (f Folder) Read(ctx context.Context, attempt int32) (*Record, error) {
	if err := f.checkPrivate(ctx); err != nil {
		return nil, err
	}
	name := f.attemptDir(attempt) + ".json"
	content, err := f.FS.Open(ctx, name, 0, -1)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	record, err := Decode(content)
	if err != nil {
		return nil, fmt.Errorf("read %s: %w", f.FS.URL(name), err)
	}
	return record, nil
}
