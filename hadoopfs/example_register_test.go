package hadoopfs_test

import (
	"fmt"
	"log"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// mount is this machine's file system under another scheme. A real store would implement each method of FS.
type mount struct {
	hadoopfs.FS
	server string
}

func (m mount) URL(name string) string { return "nas://" + m.server + name }

func init() {
	hadoopfs.Register("nas", func(_ *yarnconf.Config, server string, _ hadoopfs.Options) (hadoopfs.FS, error) {
		return mount{hadoopfs.Local(), server}, nil
	})
}

func ExampleRegister() {
	fsys, name, err := hadoopfs.Open(yarnconf.New(nil), "nas://filer/data/../results", hadoopfs.Options{})
	if err != nil {
		log.Panic(err)
	}
	defer fsys.Close()
	fmt.Println(fsys.URL(name))
	// Output: nas://filer/results
}
