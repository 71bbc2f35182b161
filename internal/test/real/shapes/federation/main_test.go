//go:build hadoop

package federation

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// roomPerNode is how many containers of 1 GB fit on a node.
const roomPerNode = 4

var (
	smallNode = hadoop.Node{Extras: hadoop.Extras{Settings: hadoop.Settings{"yarn.nodemanager.resource.memory-mb": "4096"}}}
	staging   = hadoop.Settings{"yarnkit.staging-dir": "file://${test.cluster.dir}/staging"}
)

// shared has a Router and two sub-clusters of one small node each. By Hadoop's default policy an
// application gets a random home, and each of its requests goes to both.
var shared = hadoop.Share(hadoop.Options{
	Name:       "federation",
	Version:    hadoop.ShellVersion,
	Hosts:      true,
	Federation: true,
	Nodes:      slices.Repeat([]hadoop.Node{smallNode}, 2),
	Settings:   staging,
	Setup:      awaitSubClusters,
})

func TestMain(m *testing.M) {
	if err := hadoop.Isolate(); err != nil {
		log.Fatal(err)
	}
	os.Exit(shared.Run(m))
}

// awaitSubClusters waits until the Router knows of both nodes.
func awaitSubClusters(c *hadoop.Cluster) error {
	conf, err := yarnconf.LoadDir(c.ConfDir)
	if err != nil {
		return err
	}
	router, err := client.New(conf, client.Options{})
	if err != nil {
		return err
	}
	defer router.Close()
	ctx, cancel := context.WithTimeout(context.Background(), 90*time.Second)
	defer cancel()
	for {
		nodes, err := router.Nodes(ctx, yarn.NodeRunning)
		if len(nodes) == len(c.NodeManagers) {
			return nil
		}
		if pace.Sleep(ctx, 500*time.Millisecond) != nil {
			return errors.Join(fmt.Errorf("the Router knows of %d nodes", len(nodes)), err)
		}
	}
}
