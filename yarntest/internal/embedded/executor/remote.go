package executor

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/wire/location"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// clusterSchemes need Hadoop's daemons, which a test on the embedded cluster must not reach by accident.
var clusterSchemes = []string{"file", "hdfs", "webhdfs", "swebhdfs", "viewfs"}

// registeredURL returns the text of a URL whose scheme was added with hadoopfs.Register.
func registeredURL(url *protocol.URL) (text string, ok bool) {
	l := location.Location{Scheme: url.GetScheme(), Authority: url.GetHost(), Path: url.GetFile()}
	if url.GetPort() > 0 {
		l.Authority = net.JoinHostPort(l.Authority, strconv.Itoa(int(url.GetPort())))
	}
	if url.GetUserInfo() != "" {
		l.Authority = url.GetUserInfo() + "@" + l.Authority
	}
	return l.String(), slices.Contains(hadoopfs.Schemes(), l.Scheme) && !slices.Contains(clusterSchemes, l.Scheme)
}

// downloadRegistered copies a file to this machine with its modification time, and goes on as for a local one.
func (p *Processes) downloadRegistered(ctx context.Context, key cacheKey) (string, error) {
	conf, err := yarnconf.LoadDir(p.confDir)
	if err != nil {
		return "", err
	}
	fsys, name, err := hadoopfs.Open(conf, key.source, hadoopfs.Options{})
	if err != nil {
		return "", err
	}
	defer fsys.Close()
	dir, err := os.MkdirTemp(p.dir, "download")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	local := filepath.Join(dir, path.Base(name))
	if err := copyDown(ctx, fsys, name, local); err != nil {
		return "", fmt.Errorf("download failed for %s: %w", key.source, err)
	}
	key.source, key.visibility = local, protocol.LocalResourceVisibility_PRIVATE
	return p.download(key)
}

func copyDown(ctx context.Context, fsys hadoopfs.FS, name, local string) error {
	info, err := fsys.Stat(ctx, name)
	if err != nil {
		return err
	}
	if info.IsDir() {
		err = os.CopyFS(local, hadoopfs.DirFS(ctx, fsys, name))
	} else {
		var content io.ReadCloser
		if content, err = fsys.Open(ctx, name, 0, -1); err != nil {
			return err
		}
		defer content.Close()
		err = hadoopfs.Local().Create(ctx, filepath.ToSlash(local), content, 0o600)
	}
	if err != nil {
		return err
	}
	return os.Chtimes(local, info.ModTime, info.ModTime)
}
