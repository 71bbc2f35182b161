package main

import (
	"archive/zip"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/yarnkit/yarnkit/hadoopfs"
	_ "github.com/yarnkit/yarnkit/hadoopfs/s3" // for input and staging on s3a://
	"github.com/yarnkit/yarnkit/yarnconf"
)

// inputArchive has an entry for each file to count. A local file's holds its content, since the
// nodes cannot see this machine's disk. That of a file on the cluster is empty, and its name is a URL.
const inputArchive = "input.zip"

// findFiles lists a file, or all the files in and beneath a folder.
func findFiles(ctx context.Context, conf *yarnconf.Config, arg string) (files []string, err error) {
	fsys := hadoopfs.Local()
	var root string
	if hadoopfs.IsURL(arg) {
		fsys, root, err = hadoopfs.Open(conf, arg, hadoopfs.Options{})
	} else {
		root, err = filepath.Abs(arg)
	}
	if err != nil {
		return nil, err
	}
	defer fsys.Close()

	err = hadoopfs.Walk(ctx, fsys, root, func(name string, info hadoopfs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			if hadoopfs.IsURL(arg) {
				name = fsys.URL(name)
			}
			files = append(files, name)
		}
		return err
	})
	return files, err
}

func writeArchive(archive string, files []string) error {
	out, err := os.Create(archive)
	if err != nil {
		return err
	}
	defer out.Close()
	w := zip.NewWriter(out)
	for _, name := range files {
		entry, err := w.Create(name)
		if err == nil && !hadoopfs.IsURL(name) {
			err = copyFile(entry, name)
		}
		if err != nil {
			return err
		}
	}
	return errors.Join(w.Close(), out.Close())
}

func copyFile(to io.Writer, name string) error {
	from, err := os.Open(name)
	if err != nil {
		return err
	}
	defer from.Close()
	_, err = io.Copy(to, from)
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
	if hadoopfs.IsURL(entry.Name) {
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
