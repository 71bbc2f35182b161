package hadoopfs

import (
	"context"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func openHDFS(conf *yarnconf.Config, authority string, options Options) (FS, error) {
	service, err := findService(conf, "hdfs", authority)
	if err != nil {
		return nil, err
	}
	fsys, err := hdfs.New(conf, service, caller.FromStorage(options))
	if err != nil {
		return nil, err
	}
	return builtIn{fsys}, nil
}

// HDFSTransport says how a file system that [Open] returned for an hdfs:// location reaches its
// cluster: "native" for HDFS's own protocol, or "webhdfs". Unless yarnkit.hdfs.transport
// picks one, it asks the NameNode. That the DataNodes have only their web ports open shows once a
// file has been read or written with the same configuration. For any other file system it returns "".
func HDFSTransport(ctx context.Context, fsys FS) (string, error) {
	own, _ := fsys.(builtIn)
	if client, ok := own.FS.(*hdfs.FS); ok {
		return client.Transport(ctx)
	}
	return "", nil
}
