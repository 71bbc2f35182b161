//go:build hadoop

package hosts

import (
	"log"
	"os"
	"slices"
	"testing"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

// roomPerNode is how many containers of 1 GB fit on a node.
const roomPerNode = 3

// shared has three small nodes on hosts of their own. Each resolves its own name to 127.0.1.1, so
// an ApplicationMaster and every member of a gang meet that wherever they land.
var shared = hadoop.Share(hadoop.Options{
	Name:  "hosts",
	Hosts: true,
	Nodes: slices.Repeat([]hadoop.Node{{
		LoopbackName: true,
		Extras:       hadoop.Extras{Settings: hadoop.Settings{"yarn.nodemanager.resource.memory-mb": "3072"}},
	}}, 3),
	Settings: hadoop.Settings{"yarnkit.staging-dir": "file://${test.cluster.dir}/staging"},
})

func TestMain(m *testing.M) {
	if err := hadoop.Isolate(); err != nil {
		log.Fatal(err)
	}
	os.Exit(shared.Run(m))
}
