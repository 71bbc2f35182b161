package hadoopfs

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	schemeHDFS          = "hdfs"
	schemeWebHDFS       = "webhdfs"
	schemeSecureWebHDFS = "swebhdfs"
)

// webHDFS reaches HDFS through its REST API, whatever scheme its URLs have.
type webHDFS struct {
	conf      *yarnconf.Config
	scheme    string
	authority string
	web       *web.Client
	nameNodes []nameNode
	active    atomic.Int32 // index of the NameNode that answered last
}

func newWebHDFS(conf *yarnconf.Config, scheme, authority string, options Options) (*webHDFS, error) {
	nameNodes, err := findNameNodes(conf, scheme, authority)
	if err != nil {
		return nil, err
	}
	client, err := web.New(conf, caller.FromStorage(options))
	if err != nil {
		return nil, err
	}
	return &webHDFS{conf: conf, scheme: scheme, authority: authority, web: client, nameNodes: nameNodes}, nil
}

func (h *webHDFS) URL(name string) string { return h.scheme + "://" + h.authority + name }

func (h *webHDFS) Home(context.Context) (string, error) {
	prefix := cmp.Or(h.conf.Get("dfs.user.home.dir.prefix"), "/user")
	return path.Join(prefix, h.web.Credentials().User()), nil
}

// fileStatus is WebHDFS's description of a file.
type fileStatus struct {
	PathSuffix       string
	Type             string
	Length           int64
	ModificationTime int64
	Owner            string
	Permission       string
}

func (s fileStatus) info(name string) FileInfo {
	bits, _ := strconv.ParseUint(s.Permission, 8, 16) // Unreadable permissions grant nothing.
	mode := fs.FileMode(bits).Perm()
	if s.Type == "DIRECTORY" {
		mode |= fs.ModeDir
	}
	return FileInfo{Name: name, Size: s.Length, ModTime: time.UnixMilli(s.ModificationTime), Mode: mode, Owner: s.Owner}
}

func (h *webHDFS) Stat(ctx context.Context, name string) (FileInfo, error) {
	var reply struct{ FileStatus fileStatus }
	if err := h.callJSON(ctx, operation{http.MethodGet, "GETFILESTATUS", name, nil}, &reply); err != nil {
		return FileInfo{}, h.pathError("stat", name, err)
	}
	return reply.FileStatus.info(path.Base(name)), nil
}

func (h *webHDFS) ReadDir(ctx context.Context, name string) ([]FileInfo, error) {
	var reply struct {
		FileStatuses struct{ FileStatus []fileStatus }
	}
	if err := h.callJSON(ctx, operation{http.MethodGet, "LISTSTATUS", name, nil}, &reply); err != nil {
		return nil, h.pathError("list", name, err)
	}
	infos := make([]FileInfo, 0, len(reply.FileStatuses.FileStatus))
	for _, status := range reply.FileStatuses.FileStatus {
		if status.PathSuffix == "" { // A file lists as itself, without a name.
			return nil, h.pathError("list", name, syscall.ENOTDIR)
		}
		infos = append(infos, status.info(status.PathSuffix))
	}
	// HDFS compares signed bytes, which puts ASCII last.
	slices.SortFunc(infos, func(a, b FileInfo) int { return strings.Compare(a.Name, b.Name) })
	return infos, nil
}

func (h *webHDFS) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	query := url.Values{"offset": {strconv.FormatInt(offset, 10)}}
	if length >= 0 {
		query.Set("length", strconv.FormatInt(length, 10))
	}
	resp, err := h.call(ctx, operation{http.MethodGet, "OPEN", name, query})
	if err == nil && resp.StatusCode != http.StatusOK {
		resp, err = h.web.Follow(ctx, resp, nil)
	}
	if err == nil && resp.StatusCode != http.StatusOK {
		err = unexpectedStatus(resp)
	}
	if err != nil {
		// HDFS refuses to read at the end of a file, and has no class for that.
		if hasClass(err, "IOException") && h.endsBy(ctx, name, offset) {
			return http.NoBody, nil
		}
		return nil, h.pathError("open", name, err)
	}
	return resp.Body, nil
}

func (h *webHDFS) endsBy(ctx context.Context, name string, offset int64) bool {
	info, err := h.Stat(ctx, name)
	return err == nil && !info.IsDir() && info.Size <= offset
}

func (h *webHDFS) MkdirAll(ctx context.Context, name string, perm fs.FileMode) error {
	op := operation{http.MethodPut, "MKDIRS", name, url.Values{"permission": {octal(perm)}}}
	return h.pathError("mkdir", name, h.callJSON(ctx, op, &struct{}{}))
}

func (h *webHDFS) RemoveAll(ctx context.Context, name string) error {
	op := operation{http.MethodDelete, "DELETE", name, url.Values{"recursive": {"true"}}}
	return h.pathError("remove", name, h.callJSON(ctx, op, &struct{}{}))
}

func (h *webHDFS) Close() error {
	h.web.Close()
	return nil
}

func octal(perm fs.FileMode) string { return strconv.FormatUint(uint64(perm.Perm()), 8) }
