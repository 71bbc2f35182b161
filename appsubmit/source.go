package appsubmit

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/wire/launch"
	"github.com/yarnkit/yarnkit/internal/wire/location"
	"github.com/yarnkit/yarnkit/yarn"
)

// source is a file on its way to the containers.
type source struct {
	File
	info       fs.FileInfo // of a local file
	runsOn     *platform   // set for the executable: what the nodes run
	stripped   *stripped   // set if only a part of the executable is uploaded
	masterOnly bool
	digest     *digest // set if it is Cached
	meter      meter

	staged yarn.LocalFile // set by upload or useInPlace
}

func newSource(file File) (*source, error) {
	s := &source{File: file}
	s.Name = cmp.Or(s.Name, s.base())
	switch {
	case file.Path == "" && file.Name == "":
		return nil, invalid("a file needs a Path, or Content and a Name")
	case s.Path != "" && s.Content != nil:
		return nil, invalid("it has both a Path and Content")
	case s.Cached && s.inPlace():
		return nil, invalid("a file that is used in place needs no cache; give it private Visibility instead")
	case s.Unpack && !launch.IsArchive(s.base()):
		return nil, invalid("only .zip, .jar, .tar, .tar.gz and .tgz files can be unpacked")
	case s.Visibility == yarn.VisibilityPublic && !s.inPlace():
		return nil, invalid("an uploaded file cannot be public, as the staging folder is private; put it in a public folder and give its URL")
	}
	if err := launch.CheckName(s.Name); err != nil {
		return nil, invalid("%v; set Name to something other than %q", err, s.Name)
	}
	if s.Path == "" || s.inPlace() {
		return s, nil
	}
	return s, s.checkLocal()
}

func (s *source) checkLocal() (err error) {
	if s.info, err = os.Stat(s.Path); err != nil {
		return err
	}
	if s.info.IsDir() {
		return invalid("it is a folder")
	}
	if !s.info.Mode().IsRegular() {
		return invalid("it is not a regular file")
	}
	f, err := os.Open(s.Path)
	if err != nil {
		return err
	}
	return f.Close()
}

func (s *source) inPlace() bool { return location.IsURL(s.Path) }

func (s *source) base() string {
	return path.Base(filepath.ToSlash(cmp.Or(s.Path, s.Name)))
}

func (s *source) size() int64 {
	if s.stripped != nil {
		return s.stripped.size
	}
	if s.info != nil {
		return s.info.Size()
	}
	return int64(len(s.Content))
}

func (s *source) open() (io.ReadCloser, error) {
	if s.Path == "" {
		return io.NopCloser(bytes.NewReader(s.Content)), nil
	}
	if s.stripped != nil {
		return s.stripped.open(s.Path)
	}
	return os.Open(s.Path)
}

// record notes the file as a NodeManager will find it. Its time must be the
// file system's own, read after the last write.
func (s *source) record(url string, info hadoopfs.FileInfo) {
	s.staged = yarn.LocalFile{Name: s.Name, URL: url, ModTime: info.ModTime, Size: info.Size, Unpack: s.Unpack, Visibility: s.Visibility}
}

// useInPlace checks now what would otherwise fail on a node.
func (s *source) useInPlace(ctx context.Context, fsys hadoopfs.FS, name string) error {
	info, err := fsys.Stat(ctx, name)
	if err != nil {
		return err
	}
	s.record(fsys.URL(name), info)
	if s.Visibility == yarn.VisibilityPublic && hadoopfs.HasPermissions(fsys, name) {
		if err := checkPublic(ctx, fsys, name, info); err != nil {
			return err
		}
	}
	if s.runsOn == nil {
		return nil
	}
	content, err := fsys.Open(ctx, name, 0, min(headerSize, info.Size))
	if err != nil {
		return err
	}
	defer content.Close()
	return checkRunnable(content, *s.runsOn, ".")
}

func checkPublic(ctx context.Context, fsys hadoopfs.FS, name string, info hadoopfs.FileInfo) (err error) {
	const othersRead, othersEnter fs.FileMode = 0o004, 0o001
	need := othersRead
	if info.IsDir() {
		need |= othersEnter
	}
	for info.Mode&need == need {
		if name == "/" {
			return nil
		}
		name, need = path.Dir(name), othersEnter
		if info, err = fsys.Stat(ctx, name); err != nil {
			return fmt.Errorf("check that it is public: %w", err)
		}
	}
	return invalid("a public file must be open to everyone, but %q has the permissions %v", name, info.Mode)
}

// checkInPlace refuses sources that a launch would, also those for workers only.
func checkInPlace(sources []*source) error {
	var files []yarn.LocalFile
	for _, s := range sources {
		if s.inPlace() {
			files = append(files, s.staged)
		}
	}
	_, err := launch.Files(files)
	return err
}
