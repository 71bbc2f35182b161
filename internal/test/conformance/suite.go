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

	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// A Cluster is what the suite runs on.
type Cluster struct {
	Config *yarnconf.Config
	// FailOver replaces the active ResourceManager. Only Recovery needs it.
	FailOver func(*testing.T)
	// LoseNode kills a node and its containers. Only NodeLoss needs it.
	LoseNode func(*testing.T, yarn.NodeID)

	// A real cluster does these by itself when the time comes, and leaves them nil.
	AnnouncePreemption, Preempt func(yarn.ContainerID) error
	// RollKeys completes the last roll, and begins one whose old keys stay good until the next call.
	RollKeys func()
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

// Preemption needs the cluster of [Features], with preemption on, and with "default" and "lab"
// each guaranteed half of x.
func Preemption(t *testing.T, cluster Cluster) { preemptionCases.run(t, cluster, false) }

// KeyRolls needs the nodes of [Basic], and master keys that roll every few seconds.
func KeyRolls(t *testing.T, cluster Cluster) { keyRollCases.run(t, cluster, false) }

// NodeLoss needs the nodes of [Basic], and a ResourceManager that soon gives up a silent node.
func NodeLoss(t *testing.T, cluster Cluster) { nodeLossCases.run(t, cluster, false) }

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
