// Package webhdfs reaches HDFS through its REST API: on NameNodes and DataNodes,
// on a Router, or on a gateway such as HttpFS.
package webhdfs

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/nameservice"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/store"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	schemeHDFS          = "hdfs"
	schemeWebHDFS       = "webhdfs"
	schemeSecureWebHDFS = "swebhdfs"
)

// These settings encrypt blocks on HDFS's own protocol, but not on WebHDFS.
const (
	keyEncryptTransfer    = "dfs.encrypt.data.transfer"
	keyTransferProtection = "dfs.data.transfer.protection"
)

// FS is a [store.FS].
type FS struct {
	conf      *yarnconf.Config
	scheme    string
	service   *nameservice.Service
	nameNodes []nameNode
	web       *web.Client
	dead      deadNodes
	own       ownToken
}

// New returns a file system whose URLs and tokens are those of scheme, which is
// webhdfs, swebhdfs or hdfs. It does no network I/O.
func New(conf *yarnconf.Config, scheme string, service *nameservice.Service, options caller.Options) (*FS, error) {
	nameNodes, err := webAddresses(conf, scheme, service)
	if err != nil {
		return nil, err
	}
	client, err := web.New(conf, options)
	if err != nil {
		return nil, err
	}
	if conf.Bool(keyEncryptTransfer, false) {
		client.ExpectPrivacy(keyEncryptTransfer)
	} else if web.AsksForPrivacy(conf, keyTransferProtection) {
		client.ExpectPrivacy(keyTransferProtection)
	}
	return &FS{conf: conf, scheme: scheme, service: service, nameNodes: nameNodes, web: client, own: ownToken{fetching: make(chan struct{}, 1)}}, nil
}

// URL implements [store.FS].
func (h *FS) URL(name string) string { return h.scheme + "://" + h.service.Authority + name }

// Home implements [store.FS].
func (h *FS) Home(context.Context) (string, error) {
	prefix := cmp.Or(h.conf.Get("dfs.user.home.dir.prefix"), "/user")
	return path.Join(prefix, h.web.Credentials().User()), nil
}

// fileStatus is WebHDFS's description of a file.
type fileStatus struct {
	FileID           int64
	PathSuffix       string
	Type             string
	Length           int64
	ModificationTime int64
	Owner            string
	Permission       string
}

func (s fileStatus) info(name string) store.Info {
	bits, _ := strconv.ParseUint(s.Permission, 8, 16) // Unreadable permissions grant nothing.
	mode := fs.FileMode(bits).Perm()
	if s.Type == "DIRECTORY" {
		mode |= fs.ModeDir
	}
	return store.Info{Name: name, Size: s.Length, ModTime: time.UnixMilli(s.ModificationTime), Mode: mode, Owner: s.Owner}
}

// Stat implements [store.FS].
func (h *FS) Stat(ctx context.Context, name string) (store.Info, error) {
	status, err := h.status(ctx, name)
	if err != nil {
		return store.Info{}, h.pathError("stat", name, err)
	}
	return status.info(path.Base(name)), nil
}

func (h *FS) status(ctx context.Context, name string) (fileStatus, error) {
	var reply struct{ FileStatus fileStatus }
	err := h.callJSON(ctx, newOperation(http.MethodGet, "GETFILESTATUS", name, nil), &reply)
	return reply.FileStatus, err
}

// ReadDir implements [store.FS].
func (h *FS) ReadDir(ctx context.Context, name string) ([]store.Info, error) {
	var reply struct {
		FileStatuses struct{ FileStatus []fileStatus }
	}
	if err := h.callJSON(ctx, newOperation(http.MethodGet, "LISTSTATUS", name, nil), &reply); err != nil {
		return nil, h.pathError("list", name, err)
	}
	infos := make([]store.Info, 0, len(reply.FileStatuses.FileStatus))
	for _, status := range reply.FileStatuses.FileStatus {
		if status.PathSuffix == "" { // A file lists as itself, without a name.
			return nil, h.pathError("list", name, syscall.ENOTDIR)
		}
		if !store.IsTemporary(status.PathSuffix) {
			infos = append(infos, status.info(status.PathSuffix))
		}
	}
	// HDFS compares signed bytes, which puts ASCII last.
	slices.SortFunc(infos, func(a, b store.Info) int { return strings.Compare(a.Name, b.Name) })
	return infos, nil
}

// MkdirAll implements [store.FS].
func (h *FS) MkdirAll(ctx context.Context, name string, perm fs.FileMode) error {
	op := newOperation(http.MethodPut, "MKDIRS", name, url.Values{"permission": {octal(perm)}})
	return h.pathError("mkdir", name, h.callJSON(ctx, op, &struct{}{}))
}

// RemoveAll implements [store.FS].
func (h *FS) RemoveAll(ctx context.Context, name string) error {
	if path.Clean(name) == "/" { // The NameNode would answer as it does for a name that is not there.
		return h.pathError("remove", name, fmt.Errorf("%w: the root cannot be removed", fs.ErrInvalid))
	}
	op := newOperation(http.MethodDelete, "DELETE", name, url.Values{"recursive": {"true"}})
	return h.pathError("remove", name, h.callJSON(ctx, op, &struct{}{}))
}

// Blocks uses the operation that every release has, although only later ones document another.
func (h *FS) Blocks(ctx context.Context, name string) ([]store.Block, error) {
	var reply struct {
		LocatedBlocks struct {
			LocatedBlocks []struct {
				StartOffset int64
				Block       struct{ NumBytes int64 }
				Locations   []struct{ HostName string }
			}
		}
	}
	if err := h.callJSON(ctx, newOperation(http.MethodGet, "GET_BLOCK_LOCATIONS", name, nil), &reply); err != nil {
		if hasClass(err, "IllegalArgumentException", "QueryParamException") { // A gateway that lacks the operation.
			err = errors.ErrUnsupported
		}
		return nil, h.pathError("find the blocks of", name, err)
	}
	var blocks []store.Block
	for _, located := range reply.LocatedBlocks.LocatedBlocks {
		block := store.Block{Offset: located.StartOffset, Length: located.Block.NumBytes}
		for _, node := range located.Locations {
			block.Hosts = append(block.Hosts, node.HostName)
		}
		blocks = append(blocks, block)
	}
	return blocks, nil
}

// Close implements [store.FS].
func (h *FS) Close() error {
	h.cancelOwnToken()
	h.web.Close()
	return nil
}

func octal(perm fs.FileMode) string { return strconv.FormatUint(uint64(perm.Perm()), 8) }

// ExpectEncryption turns on the warning of plain HTTP, for a cluster whose NameNode says that it encrypts blocks.
func (h *FS) ExpectEncryption() { h.web.ExpectPrivacy(keyEncryptTransfer) }
