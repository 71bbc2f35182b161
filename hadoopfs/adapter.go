package hadoopfs

import (
	"context"
	"fmt"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/nameservice"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/store"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/webhdfs"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// findService returns the NameNodes behind the authority of a URL of this scheme.
func findService(conf *yarnconf.Config, scheme, authority string) (*nameservice.Service, error) {
	if authority == "" {
		return nil, fmt.Errorf("it names no NameNode, and fs.defaultFS is not %s", scheme)
	}
	return nameservice.Find(conf, authority)
}

func webHDFSOpener(scheme string) Opener {
	return func(conf *yarnconf.Config, authority string, options Options) (FS, error) {
		service, err := findService(conf, scheme, authority)
		if err != nil {
			return nil, err
		}
		fsys, err := webhdfs.New(conf, scheme, service, caller.FromStorage(options))
		if err != nil {
			return nil, err
		}
		return builtIn{fsys}, nil
	}
}

// builtIn gives a client of HDFS the types of this package.
type builtIn struct{ store.FS }

var _ interface {
	RenameFS
	BlockFS
	TokensFS
	TokenIssuer
} = builtIn{}

func (b builtIn) Stat(ctx context.Context, name string) (FileInfo, error) {
	info, err := b.FS.Stat(ctx, name)
	return FileInfo(info), err
}

func (b builtIn) ReadDir(ctx context.Context, name string) ([]FileInfo, error) {
	entries, err := b.FS.ReadDir(ctx, name)
	if err != nil {
		return nil, err
	}
	infos := make([]FileInfo, len(entries))
	for i, entry := range entries {
		infos[i] = FileInfo(entry)
	}
	return infos, nil
}

func (b builtIn) Blocks(ctx context.Context, name string) ([]Block, error) {
	found, err := b.FS.Blocks(ctx, name)
	var blocks []Block
	for _, block := range found {
		blocks = append(blocks, Block(block))
	}
	return blocks, err
}

func (b builtIn) TokenIssuers(ctx context.Context) (map[string]TokenIssuer, error) {
	found, err := b.FS.TokenIssuers(ctx)
	issuers := map[string]TokenIssuer{}
	for url, issuer := range found {
		issuers[url] = issuer
	}
	return issuers, err
}
