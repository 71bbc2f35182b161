package main

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// inputArchive has an entry for each file to count. A local file's holds its content, since the
// nodes cannot see this machine's disk. That of a file on the cluster is empty, and its name is a URL.
const inputArchive = "input.zip"

func isURL(name string) bool { return strings.Contains(name, "://") }

// packInput writes the archive, and returns the inputs that are read in place.
func packInput(ctx context.Context, conf *yarnconf.Config, inputs []string, archive string) (urls []string, err error) {
	file, err := os.Create(archive)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	w := zip.NewWriter(file)
	for _, arg := range inputs {
		fsys, name := hadoopfs.Local(), ""
		if isURL(arg) {
			urls = append(urls, arg)
			fsys, name, err = hadoopfs.Open(conf, arg, hadoopfs.Options{})
		} else {
			name, err = filepath.Abs(arg)
		}
		if err != nil {
			return nil, err
		}
		defer fsys.Close()
		info, err := fsys.Stat(ctx, name)
		if err == nil {
			err = pack(ctx, w, fsys, filepath.ToSlash(name), info, isURL(arg))
		}
		if err != nil {
			return nil, err
		}
	}
	return urls, errors.Join(w.Close(), file.Close())
}

// pack adds a file, or all the files in and beneath a folder.
func pack(ctx context.Context, w *zip.Writer, fsys hadoopfs.FS, name string, info hadoopfs.FileInfo, inPlace bool) error {
	if info.IsDir() {
		entries, err := fsys.ReadDir(ctx, name)
		for i := 0; err == nil && i < len(entries); i++ {
			err = pack(ctx, w, fsys, path.Join(name, entries[i].Name), entries[i], inPlace)
		}
		return err
	}
	if inPlace {
		_, err := w.Create(fsys.URL(name))
		return err
	}
	from, err := os.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := w.Create(name)
	if err == nil {
		_, err = io.Copy(to, from)
	}
	return err
}

// A container reads these once.
var (
	loadConfig  = sync.OnceValues(yarnconf.Load)
	openArchive = sync.OnceValues(func() (*zip.ReadCloser, error) { return zip.OpenReader(inputArchive) })
)

// An input is a task: an entry of the archive. Its name also shows in failures and on the status page.
type input struct {
	Entry int
	Name  string
}

func listInput() (inputs []input, err error) {
	archive, err := openArchive()
	if err != nil {
		return nil, err
	}
	for i, entry := range archive.File {
		inputs = append(inputs, input{i, strings.ToValidUTF8(entry.Name, "?")})
	}
	return inputs, nil
}

// read calls use with the input's content.
func (in input) read(ctx context.Context, use func(io.Reader) error) error {
	archive, err := openArchive()
	if err != nil {
		return err
	}
	entry := archive.File[in.Entry]
	open := entry.Open
	if isURL(entry.Name) {
		conf, err := loadConfig()
		if err != nil {
			return err
		}
		fsys, name, err := hadoopfs.Open(conf, entry.Name, hadoopfs.Options{})
		if err != nil {
			return err
		}
		defer fsys.Close()
		open = func() (io.ReadCloser, error) { return fsys.Open(ctx, name, 0, -1) }
	}
	content, err := open()
	if err != nil {
		return err
	}
	defer content.Close()
	return use(content)
}
