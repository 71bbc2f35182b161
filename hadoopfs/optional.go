package hadoopfs

import "context"

// RenameFS is an [FS] that can move a file or folder without copying it. Call it
// through [Rename].
type RenameFS interface {
	FS
	// Rename moves a file or folder in one step. The caller has made sure that the
	// parent of to exists, and that to is either free or, like from, a file, which
	// is then replaced.
	Rename(ctx context.Context, from, to string) error
}

// BlockFS is an [FS] that knows which hosts hold the parts of a file. [Splits] uses it.
type BlockFS interface {
	FS
	// Blocks returns the blocks of a file, in order. If the file system cannot tell
	// for this file, the error matches [errors.ErrUnsupported].
	Blocks(ctx context.Context, name string) ([]Block, error)
}

// Block is a range of a file's bytes that is stored in one piece.
type Block struct {
	Offset, Length int64
	// Hosts names the machines that have a copy.
	Hosts []string
}

// PermissionsFS is an [FS] that may lack permissions, as object stores do. One
// that does not implement it is taken to have them.
type PermissionsFS interface {
	FS
	// HasPermissions reports whether the permission bits of name are stored and
	// enforced. It does no I/O.
	HasPermissions(name string) bool
}

// HasPermissions reports whether the permission bits of name mean anything. Where
// they do not, appsubmit cannot check that a staging folder is private, and relies
// on the store's own access rules.
func HasPermissions(fsys FS, name string) bool {
	p, ok := fsys.(PermissionsFS)
	return !ok || p.HasPermissions(name)
}
