//go:build hadoop

// Copier runs in a container. It copies one file of the cluster's to another, and prints
// its Kerberos principal, if it has one, and the hash of the copy.
package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"log"
	"log/slog"
	"os"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func main() {
	if err := run(context.Background(), os.Args[1], os.Args[2]); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, from, to string) error {
	conf, err := yarnconf.Load()
	if err != nil {
		return err
	}
	credentials, err := auth.Load(conf)
	if err != nil {
		return err
	}
	fsys, _, err := hadoopfs.Open(conf, "/", hadoopfs.Options{Credentials: credentials, Logger: slog.Default()})
	if err != nil {
		return err
	}
	defer fsys.Close()
	original, err := fsys.Open(ctx, from, 0, -1)
	if err != nil {
		return err
	}
	if err := errors.Join(fsys.Create(ctx, to, original, 0o600), original.Close()); err != nil {
		return err
	}
	copied, err := fsys.Open(ctx, to, 0, -1)
	if err != nil {
		return err
	}
	defer copied.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, copied); err != nil {
		return err
	}
	fmt.Printf("principal=%q hash=%x\n", credentials.Principal(), hash.Sum(nil))
	return nil
}
