package master

import (
	"context"
	"errors"
	"io/fs"
	"sync"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/files/outage"
	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// fileTimes finds the modification times that a launch must state. It asks at each launch, since a
// file may have been replaced. In an outage it gives the last answer, as the node may have a copy.
type fileTimes struct {
	conf    *yarnconf.Config
	options hadoopfs.Options

	mu   sync.Mutex
	last map[string]hadoopfs.FileInfo
}

func newFileTimes(conf *yarnconf.Config, options hadoopfs.Options) *fileTimes {
	return &fileTimes{conf: conf, options: options, last: map[string]hadoopfs.FileInfo{}}
}

// A fileBatch asks about each file once, for launches that are made together.
type fileBatch map[string]func() (hadoopfs.FileInfo, error)

func (t *fileTimes) stat(ctx context.Context, url string) (hadoopfs.FileInfo, error) {
	fsys, name, err := hadoopfs.Open(t.conf, url, t.options)
	if err != nil {
		return hadoopfs.FileInfo{}, err
	}
	defer fsys.Close()
	ctx, cancel := context.WithTimeout(ctx, storageTimeout)
	defer cancel()
	info, err := fsys.Stat(ctx, name)

	t.mu.Lock()
	defer t.mu.Unlock()
	if err == nil {
		t.last[url] = info
	} else if last, known := t.last[url]; known && isOutage(err) {
		return last, nil
	}
	return info, err
}

// describe returns files as a launch needs them.
func (t *fileTimes) describe(ctx context.Context, batch fileBatch, files []plan.File) (described []yarn.LocalFile, err error) {
	for _, f := range files {
		if batch[f.URL] == nil {
			batch[f.URL] = sync.OnceValues(func() (hadoopfs.FileInfo, error) { return t.stat(ctx, f.URL) })
		}
		info, err := batch[f.URL]()
		if err != nil {
			return nil, err
		}
		described = append(described, yarn.LocalFile{
			Name: f.Name, URL: f.URL, ModTime: info.ModTime, Size: info.Size, Unpack: f.Unpack, Visibility: f.Visibility,
		})
	}
	return described, nil
}

func isOutage(err error) bool {
	return err != nil && !outage.IsRefusal(err) && !errors.Is(err, fs.ErrNotExist)
}
