// Package store is what hadoopfs and its clients of HDFS have in common. They
// cannot use hadoopfs's own types, because hadoopfs imports them.
package store

import (
	"context"
	"io"
	"io/fs"
	"time"

	"github.com/yarnkit/yarnkit/yarn"
)

// FS is a client of HDFS. Each method keeps the contract of the method of that
// name in hadoopfs: in FS, TokenIssuer, RenameFS, BlockFS or TokensFS.
type FS interface {
	Issuer
	URL(name string) string
	Home(ctx context.Context) (string, error)
	Stat(ctx context.Context, name string) (Info, error)
	ReadDir(ctx context.Context, name string) ([]Info, error)
	Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error)
	Create(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error
	MkdirAll(ctx context.Context, name string, perm fs.FileMode) error
	RemoveAll(ctx context.Context, name string) error
	Rename(ctx context.Context, from, to string) error
	Blocks(ctx context.Context, name string) ([]Block, error)
	TokenIssuers(ctx context.Context) (map[string]Issuer, error)
	// HasTrash reports whether the NameNode's own fs.trash.interval turns the trash on.
	// It is for "yarnkit fs rm", and no part of hadoopfs's interfaces.
	HasTrash(ctx context.Context, name string) (bool, error)
	Close() error
}

// Issuer is hadoopfs.TokenIssuer.
type Issuer interface {
	DelegationToken(ctx context.Context, renewer string) (yarn.Token, error)
	RenewToken(ctx context.Context, token yarn.Token) (time.Time, error)
	CancelToken(ctx context.Context, token yarn.Token) error
}

// Info converts to hadoopfs.FileInfo.
type Info struct {
	Name    string
	Size    int64
	ModTime time.Time
	Mode    fs.FileMode
	Owner   string
}

// IsDir reports whether the entry is a folder.
func (i Info) IsDir() bool { return i.Mode.IsDir() }

// Block converts to hadoopfs.Block.
type Block struct {
	Offset, Length int64
	Hosts          []string
}
