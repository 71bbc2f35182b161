package applogs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/applogs/internal/logfile"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/wire/location"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	keyAggregation = "yarn.log-aggregation-enable"
	// listTimeout is how long the store may take to list a folder when a history server could stand in.
	listTimeout = 15 * time.Second
)

// archive is an application's aggregated files in one format.
type archive struct {
	fs    hadoopfs.FS
	close func()
	files []nodeFile
}

// nodeFile is an aggregated file, which holds logs of one node.
type nodeFile struct {
	logfile.Upload
	url    string
	format format
	node   yarn.NodeID
	// rolling is true if the node is set to upload while applications run. Its files then
	// have in their names the time when they were begun.
	rolling bool
	begun   time.Time
}

// nodeFileName is host_port, followed by a time if aggregation is rolling.
var nodeFileName = regexp.MustCompile(`^(.+)_(\d{1,5})(?:_(\d{6,18}))?$`)

// openArchive lists the application's files in one format. It may return some along with an error.
func (s *session) openArchive(ctx context.Context, f format) (*archive, error) {
	a, root, err := s.openRoot(f.configuredName)
	if err != nil {
		return nil, err
	}
	// Formats often share a file system, and one wait for it is enough.
	if s.pass.unreachable == a.fs.URL(root) {
		return a, nil
	}
	for _, folder := range f.folders(s.conf, s.app) {
		dir := path.Join(root, s.owner(), folder)
		if slices.Contains(s.pass.listed, a.fs.URL(dir)) {
			continue
		}
		s.pass.listed = append(s.pass.listed, a.fs.URL(dir))
		entries, err := s.list(ctx, a.fs, dir)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		}
		if err == nil {
			s.pass.found = true
			err = s.addFiles(ctx, a, f, dir, entries)
		}
		if err != nil {
			if reasonFor(err) == ReasonUnreachable {
				s.pass.unreachable = a.fs.URL(root)
			}
			return a, err
		}
	}
	return a, nil
}

func (r *Reader) list(ctx context.Context, fsys hadoopfs.FS, dir string) ([]hadoopfs.FileInfo, error) {
	if server, _ := r.logServer(); server != nil { // A wrong address is reported when it is needed.
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, listTimeout, fmt.Errorf("no answer in %v", listTimeout))
		defer cancel()
	}
	return fsys.ReadDir(ctx, dir)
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

func (s *session) addFiles(ctx context.Context, a *archive, f format, dir string, entries []hadoopfs.FileInfo) (err error) {
	folder := map[string]logfile.File{}
	for _, entry := range entries {
		name := path.Join(dir, entry.Name)
		file := logfile.File{Name: entry.Name, Size: entry.Size, Open: func(offset, length int64) (io.ReadCloser, error) {
			return a.fs.Open(ctx, name, offset, length)
		}}
		folder[entry.Name] = file

		switch parts := nodeFileName.FindStringSubmatch(entry.Name); {
		case parts != nil:
			port, _ := strconv.Atoi(parts[2])               // at most five digits
			millis, _ := strconv.ParseInt(parts[3], 10, 64) // 0 if absent
			a.files = append(a.files, nodeFile{
				Upload: logfile.Upload{File: file, App: s.app, Folder: folder},
				url:    a.fs.URL(name), format: f, node: yarn.NodeID{Host: parts[1], Port: port},
				rolling: parts[3] != "", begun: time.UnixMilli(millis),
			})
		case strings.HasSuffix(entry.Name, ".tmp"):
			s.pass.unfinished = append(s.pass.unfinished, a.fs.URL(name))
		case strings.HasSuffix(entry.Name, ".har"):
			err = fmt.Errorf("they were packed into the Hadoop archive %s: %w", a.fs.URL(name), errors.ErrUnsupported)
		}
	}
	return err
}
