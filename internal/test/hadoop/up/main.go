//go:build hadoop

// Up runs the basic cluster until it is interrupted, so that tests and
// programs can be tried against warm daemons. Tests that need any other
// cluster wait until it has ended.
//
//	go run -tags hadoop ./internal/test/hadoop/up
package main

import (
	"context"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

func main() {
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	opts := hadoop.Basic()
	opts.Setup = (*hadoop.Cluster).Publish
	cluster, err := hadoop.New(opts)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	fmt.Printf("export YARNKIT_HADOOP_ATTACH=%s HADOOP_CONF_DIR=%s\n", cluster.Dir, cluster.ConfDir)
	<-ctx.Done()
	return cluster.Close()
}
