package amrmclient_test

import (
	"testing"

	"go.uber.org/goleak"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/internal/test/master"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	setup = master.Setup
	spec  = amrmclient.RequestSpec
)

func causes(m *master.Master) []yarn.ExitCause {
	var causes []yarn.ExitCause
	for _, c := range m.Completions {
		causes = append(causes, c.Status.Cause)
	}
	return causes
}

// totals lists the count under each allocation id that the ResourceManager still holds.
func totals(m *master.Master) []int {
	var counts []int
	for _, ask := range m.Cluster.Pending(m.App) {
		if ask.Location == "*" {
			counts = append(counts, ask.Count)
		}
	}
	return counts
}
