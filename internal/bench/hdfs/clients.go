//go:build hadoop

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/colinmarc/hdfs/v2"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// A library is one of the two Go clients. Both find the cluster through HADOOP_CONF_DIR.
type library interface {
	mkdir(name string) error
	write(name string, content io.Reader) error
	list(dir string) ([]string, error)
	open(name string) (io.ReadCloser, error)
}

var libraries = map[string]func() (library, error){yarnkit: newOurs, colinmarc: newTheirs, renaming: newRenaming}

// runClient does what "hadoop fs -put LOCAL REMOTE" or "hadoop fs -cat REMOTE/*" does, one file at a time.
func runClient(name, verb string, args []string) error {
	lib, err := libraries[name]()
	if err != nil {
		return err
	}
	if verb == "put" {
		return put(lib, args[0], args[1])
	}
	return cat(lib, args[0])
}

func put(lib library, local, remote string) error {
	entries, err := os.ReadDir(local)
	if err := errors.Join(err, lib.mkdir(remote)); err != nil {
		return err
	}
	for _, entry := range entries {
		file, err := os.Open(filepath.Join(local, entry.Name()))
		if err != nil {
			return err
		}
		if err := errors.Join(lib.write(path.Join(remote, entry.Name()), file), file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// buffer is larger than that of [io.Copy], which suits colinmarc/hdfs better.
var buffer = make([]byte, 256<<10)

func cat(lib library, remote string) error {
	names, err := lib.list(remote)
	if err != nil {
		return err
	}
	for _, name := range names {
		file, err := lib.open(path.Join(remote, name))
		if err != nil {
			return err
		}
		// Both are read with Read alone, though yarnkit's reader also has a WriteTo that saves a copy.
		_, err = io.CopyBuffer(struct{ io.Writer }{os.Stdout}, struct{ io.Reader }{file}, buffer)
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

type ours struct{ fsys hadoopfs.FS }

func newOurs() (library, error) {
	conf, err := yarnconf.Load()
	if err != nil {
		return nil, err
	}
	fsys, _, err := hadoopfs.Open(conf, "/", hadoopfs.Options{})
	return ours{fsys}, err
}

func (o ours) mkdir(name string) error { return o.fsys.MkdirAll(context.Background(), name, 0o755) }

func (o ours) write(name string, content io.Reader) error {
	return o.fsys.Create(context.Background(), name, content, 0o644)
}

func (o ours) list(dir string) (names []string, err error) {
	entries, err := o.fsys.ReadDir(context.Background(), dir)
	for _, entry := range entries {
		names = append(names, entry.Name)
	}
	return names, err
}

func (o ours) open(name string) (io.ReadCloser, error) {
	return o.fsys.Open(context.Background(), name, 0, -1)
}

type theirs struct{ client *hdfs.Client }

func newTheirs() (library, error) {
	client, err := hdfs.New("")
	return theirs{client}, err
}

func (t theirs) mkdir(name string) error { return t.client.MkdirAll(name, 0o755) }

// write goes straight to the final name, so it has one call less to make than yarnkit and "hadoop fs".
func (t theirs) write(name string, content io.Reader) error {
	file, err := t.client.CreateFile(name, *dataNodes, blockSize, 0o644)
	if err != nil {
		return err
	}
	if _, err := io.CopyBuffer(file, struct{ io.Reader }{content}, buffer); err != nil {
		return err
	}
	// The library leaves it to its caller to wait until the NameNode has closed the file.
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(time.Millisecond) {
		if err := file.Close(); !hdfs.IsErrReplicating(err) {
			return err
		}
	}
	return fmt.Errorf("%s could not be closed", name)
}

// atomic makes a file appear whole or not at all, as the other two clients do.
type atomic struct{ theirs }

func newRenaming() (library, error) {
	client, err := hdfs.New("")
	return atomic{theirs{client}}, err
}

func (a atomic) write(name string, content io.Reader) error {
	if err := a.theirs.write(name+".tmp", content); err != nil {
		return err
	}
	return a.client.Rename(name+".tmp", name)
}

func (t theirs) list(dir string) (names []string, err error) {
	entries, err := t.client.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

func (t theirs) open(name string) (io.ReadCloser, error) { return t.client.Open(name) }
