package applogs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/wire/location"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	keyAggregation = "yarn.log-aggregation-enable"
	keyFormats     = "yarn.log-aggregation.file-formats"
)

// archive is an application's folder of aggregated files.
type archive struct {
	fs    hadoopfs.FS
	close func()
	files []nodeFile
	// unfinished counts the files that nodes are still writing, or have abandoned.
	unfinished int
}

// nodeFile holds the logs of one node.
type nodeFile struct {
	path string
	size int64
	node yarn.NodeID
}

// nodeFileName is host_port, followed by a time if aggregation is rolling.
var nodeFileName = regexp.MustCompile(`^(.+)_(\d{1,5})(?:_\d{6,})?$`)

// openArchive returns nil if the application has no folder. It looks under every
// configured format, so that one which cannot be read is named rather than missed.
func (s *session) openArchive(ctx context.Context, owner string) (*archive, error) {
	for _, format := range s.conf.Strings(keyFormats) {
		plain := s.conf.Get("yarn.nodemanager.remote-app-log-dir-suffix")
		suffix := cmp.Or(s.conf.Get("yarn.log-aggregation."+format+".remote-app-log-dir-suffix"), plain+"-"+strings.ToLower(format))
		// Older releases have no buckets, and the oldest do not name the format either.
		parents := []string{fmt.Sprintf("bucket-%s/%04d", suffix, s.app.Seq%10000), suffix, plain}

		a, root, err := s.openRoot(format)
		if err != nil {
			return nil, err
		}
		for _, parent := range slices.Compact(parents) {
			err = a.list(ctx, path.Join(root, owner, parent, s.app.String()))
			if !errors.Is(err, fs.ErrNotExist) {
				break
			}
		}
		if err == nil {
			return a, nil
		}
		a.close()
		if !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
	}
	return nil, nil
}

// openRoot returns an empty archive on the file system that holds the logs of a format,
// and the name of their root folder.
func (r *Reader) openRoot(format string) (*archive, string, error) {
	root := cmp.Or(r.conf.Get("yarn.log-aggregation."+format+".remote-app-log-dir"), r.conf.Get("yarn.nodemanager.remote-app-log-dir"))
	if r.fileSystem != nil {
		return &archive{fs: r.fileSystem, close: func() {}}, path.Join("/", location.Parse(root).Path), nil
	}
	fsys, name, err := hadoopfs.Open(r.conf, root, r.fsOptions)
	if err != nil {
		return nil, "", err
	}
	return &archive{fs: fsys, close: func() { _ = fsys.Close() }}, name, nil
}

func (a *archive) list(ctx context.Context, dir string) error {
	entries, err := a.fs.ReadDir(ctx, dir)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name, ".tmp") {
			a.unfinished++
		}
		if parts := nodeFileName.FindStringSubmatch(entry.Name); parts != nil {
			port, _ := strconv.Atoi(parts[2]) // at most five digits
			node := yarn.NodeID{Host: parts[1], Port: port}
			a.files = append(a.files, nodeFile{path.Join(dir, entry.Name), entry.Size, node})
		}
	}
	return err
}
