package hadoopfs

import "github.com/yarnkit/yarnkit/yarnconf"

func openHDFS(conf *yarnconf.Config, authority string, options Options) (FS, error) {
	return webHDFSOpener("hdfs")(conf, authority, options)
}
