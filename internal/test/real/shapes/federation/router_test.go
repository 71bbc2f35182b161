//go:build hadoop

package federation

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/programs"
	"github.com/yarnkit/yarnkit/internal/test/real/sample"
)

const schedulerKey = "yarn.resourcemanager.scheduler.address"

func TestAGangSpansBothSubClusters(t *testing.T) {
	programs.User{Cluster: shared.Cluster(t)}.Gang(t, roomPerNode+2)
}

func TestTheSampleSpansBothSubClustersAndTheCommandLineSeesIt(t *testing.T) {
	c := shared.Cluster(t)
	user, gates := programs.User{Cluster: c}, sample.NewGates(t)
	run := sample.Start(t, c, "-num_containers", "12", "-shell_command", gates.Command())
	gates.AwaitStarted(run, 2*roomPerNode-1)
	app := run.App().String()
	assert.Regexp(t, `State +RUNNING`, user.Yarnkit(t, "status", app))
	assert.Contains(t, user.Yarnkit(t, "apps"), app)
	assert.Regexp(t, `(?s)node1.*node2`, user.Yarnkit(t, "nodes"))
	assert.Contains(t, user.Yarnkit(t, "why", app), "queue root.default is full")

	gates.Finish(run, 12)
	gates.RequireNoReruns()
	assert.NotContains(t, run.Stderr(), "missing")
	assert.Len(t, strings.Fields(user.Yarnkit(t, "logs", "--workers", "--file", "stdout", "--raw", app)), 12)
	assert.NotContains(t, user.Yarnkit(t, "doctor"), "failed")
}

// Only an application that came through the Router gets the AMRMProxy's token, whichever
// scheduler its submitter named.
func TestTheApplicationMasterFindsWhoeverIssuedItsToken(t *testing.T) {
	c := shared.Cluster(t)
	rm := c.ResourceManagers[0]
	direct := func(scheduler string) hadoop.Settings {
		return hadoop.Settings{
			"yarn.resourcemanager.address": rm.Address, "yarn.resourcemanager.webapp.address": rm.WebAddress, schedulerKey: scheduler,
		}
	}
	for _, way := range []struct {
		name     string
		settings hadoop.Settings
		proxied  bool
	}{
		{"Router, and no scheduler", hadoop.Settings{schedulerKey: ""}, true},
		{"Router, and one sub-cluster's scheduler", hadoop.Settings{schedulerKey: rm.Settings[schedulerKey]}, true},
		{"ResourceManager, and its scheduler", direct(rm.Settings[schedulerKey]), false},
		{"ResourceManager, and the proxy as scheduler", direct(c.Settings[schedulerKey]), false},
	} {
		t.Run(way.name, func(t *testing.T) {
			before := proxyRegistrations(c)
			programs.User{Cluster: c, Env: []string{"HADOOP_CONF_DIR=" + c.ConfDirWith(t, way.settings)}}.Sample(t, 2)
			assert.Equal(t, way.proxied, proxyRegistrations(c) > before, "whether it registered through an AMRMProxy")
		})
	}
}

// Java's sample cannot get past a Router unless resource profiles are on. The other tests keep
// Hadoop's default, so this one comes after them.
func TestJavaRunsThroughTheRouter(t *testing.T) {
	c := shared.Cluster(t)
	for _, rm := range c.ResourceManagers {
		rm.WriteFile(t, "resource-profiles.json", `{"default": {"memory-mb": 1024, "vcores": 1}}`)
		rm.Set(t, hadoop.Settings{"yarn.resourcemanager.resource-profiles.enabled": "true"})
		rm.Restart(t)
	}
	require.NoError(t, awaitSubClusters(c))
	before := proxyRegistrations(c)
	c.RunJavaShell(t, 2)
	assert.Greater(t, proxyRegistrations(c), before)
}

func TestAMRMProxyWithoutFederation(t *testing.T) {
	node := hadoop.Node{LoopbackName: true, Extras: hadoop.Extras{Settings: hadoop.Settings{
		"yarn.nodemanager.amrmproxy.enabled": "true",
		"yarn.nodemanager.amrmproxy.address": "0.0.0.0:9049",
	}}}
	c := hadoop.Start(t, hadoop.Options{Name: "amrmproxy", Hosts: true, HA: true, Nodes: []hadoop.Node{node}, Settings: staging})
	programs.User{Cluster: c}.Gang(t, 3)
	assert.Equal(t, 1, proxyRegistrations(c))

	gates := sample.NewGates(t)
	run := sample.Start(t, c, "-num_containers", "10", "-shell_command", gates.Command())
	gates.AwaitStarted(run, 7)
	c.Active(t).Kill(t)
	rm := c.Active(t)
	gates.Finish(run, 10)
	gates.RequireNoReruns()
	assert.Equal(t, 3, proxyRegistrations(c), "the sample registers again after the failover")

	// Java has to be told where the proxy is, and so cannot be told of two ResourceManagers.
	c.Settings["yarn.resourcemanager.ha.enabled"] = "false"
	c.Settings["yarn.resourcemanager.address"], c.Settings[schedulerKey] = rm.Address, "localhost:9049"
	c.RunJavaShell(t, 1)
	assert.Equal(t, 4, proxyRegistrations(c))
}

func proxyRegistrations(c *hadoop.Cluster) (count int) {
	for _, nm := range c.NodeManagers {
		count += strings.Count(nm.Log(), "RegisterAM processing finished")
	}
	return count
}
