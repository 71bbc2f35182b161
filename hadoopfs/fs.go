package hadoopfs

import (
	"context"
	"io"
	"io/fs"
	"time"
)

// FS is a file system that a cluster's nodes can read too.
//
// Names are absolute, slash-separated paths, with no escaping. Errors match
// [fs.ErrNotExist], [fs.ErrPermission] and [fs.ErrExist] where those apply. An
// implementation must be safe for concurrent use.
//
// These methods are all that an implementation needs. It can offer more through
// [RenameFS], [BlockFS], [PermissionsFS], [TokenIssuer] and [TokensFS].
type FS interface {
	// URL returns the address by which Hadoop knows name, such as
	// "hdfs://ns1/user/alice/a b.txt". As in Hadoop, the path is not
	// percent-encoded.
	URL(name string) string

	// Home returns the caller's home folder, which need not exist yet.
	Home(ctx context.Context) (string, error)

	// Stat describes a file or folder.
	Stat(ctx context.Context, name string) (FileInfo, error)

	// ReadDir lists a folder, sorted by name. It leaves out what Create has not
	// finished, also if the writer was killed. The error for a file matches
	// [syscall.ENOTDIR].
	ReadDir(ctx context.Context, name string) ([]FileInfo, error)

	// Open reads up to length bytes of a file, starting at offset. A negative
	// length reads to the end, and beyond the end there is nothing to read. The
	// context governs the reads too.
	Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error)

	// Create stores content as a file, making missing parents and replacing any
	// file of that name. It is atomic: a reader finds the old file or the whole
	// new one, and a failure leaves no part behind. It does not close content,
	// and may still be reading from it for a moment after a failure.
	Create(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error

	// MkdirAll makes a folder and its missing parents, with permissions perm.
	// Folders that exist are left as they are.
	MkdirAll(ctx context.Context, name string, perm fs.FileMode) error

	// RemoveAll removes a file, or a folder and all that it holds. A name that
	// does not exist is no error.
	RemoveAll(ctx context.Context, name string) error

	// Close releases connections. Close the readers from Open first.
	Close() error
}

// FileInfo describes a file or folder.
type FileInfo struct {
	Name string // the last element of the path
	Size int64
	// ModTime must be exact to the millisecond: a NodeManager refuses to
	// download a file whose time differs from the one that it was given. It is
	// zero for a folder on a store that keeps no time for folders.
	ModTime time.Time
	Mode    fs.FileMode // permission bits, and fs.ModeDir for a folder
	Owner   string      // empty if the file system does not say
}

// IsDir reports whether the entry is a folder.
func (i FileInfo) IsDir() bool { return i.Mode.IsDir() }
