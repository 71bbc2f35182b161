// Package tarball packs local files into tar archives, and unpacks those.
package tarball

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/yarnkit/yarnkit/internal/pace"
)

// A Packer writes an archive. Files that have not changed give the same bytes.
type Packer struct {
	// FollowLinks packs the file that a symbolic link leads to, in place of the link.
	FollowLinks bool
	// Check, if set, may refuse a file.
	Check func(local string, info fs.FileInfo) error

	archive *tar.Writer
}

// NewPacker returns a Packer that writes to w.
func NewPacker(w io.Writer) *Packer { return &Packer{archive: tar.NewWriter(w)} }

// Add packs the local file or folder root under name, which is "." for the top.
func (p *Packer) Add(ctx context.Context, name, root string) error {
	root, err := filepath.EvalSymlinks(root)
	if err != nil {
		return err
	}
	return filepath.WalkDir(root, func(local string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if ctx.Err() != nil {
			return pace.ContextError(ctx)
		}
		relative, err := filepath.Rel(root, local)
		if entry := path.Join(name, filepath.ToSlash(relative)); err == nil && entry != "." {
			err = p.add(entry, local)
		}
		return err
	})
}

func (p *Packer) add(name, local string) error {
	stat := os.Lstat
	if p.FollowLinks {
		stat = os.Stat
	}
	info, err := stat(local)
	if err == nil && p.Check != nil {
		err = p.Check(local, info)
	}
	if err != nil {
		return err
	}
	header := &tar.Header{Name: name, Mode: int64(info.Mode().Perm()), ModTime: info.ModTime().Truncate(time.Second)}
	switch {
	case info.Mode().IsRegular():
		header.Typeflag, header.Size = tar.TypeReg, info.Size()
		return p.addFile(header, local)
	case info.IsDir():
		if _, err := os.Readlink(local); err == nil {
			return fmt.Errorf("%s is a link to a folder, and only links to files are followed", local)
		}
		header.Typeflag, header.Name, header.Mode = tar.TypeDir, name+"/", header.Mode|0o700
	case info.Mode()&fs.ModeSymlink != 0:
		header.Typeflag = tar.TypeSymlink
		if header.Linkname, err = os.Readlink(local); err != nil {
			return err
		}
	default:
		return fmt.Errorf("%s is not a regular file, a folder or a link", local)
	}
	return p.archive.WriteHeader(header)
}

func (p *Packer) addFile(header *tar.Header, local string) error {
	file, err := os.Open(local)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := p.archive.WriteHeader(header); err != nil {
		return err
	}
	if _, err = io.CopyN(p.archive, file, header.Size); errors.Is(err, io.EOF) {
		return fmt.Errorf("%s shrank while it was being packed", local)
	}
	return err
}

// Close ends the archive, and leaves its writer open.
func (p *Packer) Close() error { return p.archive.Close() }

// Unpack writes the files and folders of an archive into dir, which it makes. It
// refuses links, and writes nothing outside dir.
func Unpack(r io.Reader, dir string) error {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for archive := tar.NewReader(r); ; {
		header, err := archive.Next()
		switch {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
		case header.Typeflag == tar.TypeDir:
			err = root.MkdirAll(path.Clean(header.Name), 0o777)
		case header.Typeflag == tar.TypeReg:
			err = unpackFile(root, header, archive)
		default:
			err = fmt.Errorf("%q is not a regular file or a folder", header.Name)
		}
		if err != nil {
			return err
		}
	}
}

func unpackFile(root *os.Root, header *tar.Header, content io.Reader) error {
	file, err := root.OpenFile(header.Name, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, header.FileInfo().Mode().Perm()|0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}
