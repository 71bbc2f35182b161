// Package conformance is one test suite for two clusters: the embedded one and
// real Hadoop. It pins what an application can observe, at the level of the
// protocol and through yarnkit's clients. Where the two differ, Hadoop is right.
//
// This package's own tests run it on the embedded cluster, and those under
// internal/test/real on real daemons. Containers must run on this machine, since
// cases and containers talk through files.
package conformance

import (
	"maps"
	"slices"
	"testing"

	"github.com/yarnkit/yarnkit/yarnconf"
)

// A Cluster is what the suite runs on.
type Cluster struct {
	Config *yarnconf.Config
	// FailOver replaces the active ResourceManager. Only Recovery needs it.
	FailOver func(*testing.T)
}

type cases map[string]func(*session)

// Basic needs two nodes of 8 GB in different racks, and Hadoop's defaults otherwise.
func Basic(t *testing.T, cluster Cluster) {
	for name, group := range map[string]cases{
		"submission": submissionCases,
		"attempts":   attemptCases,
		"heartbeat":  heartbeatCases,
		"placement":  placementCases,
		"start":      startCases,
		"process":    processCases,
		"files":      fileCases,
		"clients":    clientCases,
	} {
		t.Run(name, func(t *testing.T) { group.run(t, cluster, true) })
	}
}

// Features needs three nodes of 8 GB, 8 vcores, 8 of resource2 and 4096 Mi of scratch:
//
//	/east  default partition
//	/west  partition y, which is non-exclusive
//	/west  partition x, and 2 of yarn.io/gpu
//
// Partition z has no nodes. The queue "default" may use x, y and z, "b" none of
// them, and "lab" x, which is its default.
func Features(t *testing.T, cluster Cluster) { featureCases.run(t, cluster, false) }

// Recovery needs two nodes, and a pair of ResourceManagers that store their state.
func Recovery(t *testing.T, cluster Cluster) { recoveryCases.run(t, cluster, false) }

func (c cases) run(t *testing.T, cluster Cluster, parallel bool) {
	for _, name := range slices.Sorted(maps.Keys(c)) {
		t.Run(name, func(t *testing.T) {
			if parallel {
				t.Parallel()
			}
			c[name](newSession(t, cluster))
		})
	}
}
