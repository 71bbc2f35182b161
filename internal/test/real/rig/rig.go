//go:build hadoop

// Package rig lets a test play a submitter and an ApplicationMaster against a real cluster, in
// straight-line code. Whatever it starts ends with the test.
package rig

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// patience is long enough for a machine that is busy with other work.
const patience = 90 * time.Second

// Small is the smallest container that a cluster grants by default.
var Small = yarn.Resource{MemoryMB: 1024, VCores: 1}

// Sleep runs for longer than any test.
var Sleep = yarn.Launch{Script: "exec sleep 900"}

// Client connects as the cluster's administrator.
func Client(t *testing.T, c *hadoop.Cluster) *client.Client {
	t.Helper()
	return ClientAs(t, c, nil)
}

// ClientAs connects with the given credentials.
func ClientAs(t *testing.T, c *hadoop.Cluster, creds *auth.Credentials) *client.Client {
	t.Helper()
	conf, err := yarnconf.LoadDir(c.ConfDir)
	require.NoError(t, err)
	rm, err := client.New(conf, client.Options{Credentials: creds})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, rm.Close()) })
	return rm
}

// Submit submits an application that is killed when the test ends.
func Submit(t *testing.T, rm *client.Client, sc yarn.SubmissionContext) yarn.ApplicationID {
	t.Helper()
	if sc.Name == "" {
		sc.Name = t.Name()
	}
	report, err := rm.Submit(patient(t), sc)
	require.NoError(t, err)
	t.Cleanup(func() {
		ctx, cancel := context.WithTimeout(context.Background(), patience)
		defer cancel()
		assert.NoError(t, rm.Kill(ctx, report.ID, "the test is over"))
	})
	return report.ID
}

// patient returns a context for one step that waits on the cluster.
func patient(t *testing.T) context.Context {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return ctx
}

// Until repeats check until its assertions hold.
func Until(t *testing.T, check func(t *assert.CollectT)) {
	t.Helper()
	require.EventuallyWithT(t, check, patience, 50*time.Millisecond)
}

// ReportIn waits until an application is in the state.
func ReportIn(t *testing.T, rm *client.Client, id yarn.ApplicationID, state yarn.AppState) (report yarn.ApplicationReport) {
	t.Helper()
	Until(t, func(c *assert.CollectT) {
		var err error
		report, err = rm.Application(t.Context(), id)
		require.NoError(c, err)
		assert.Equal(c, state, report.State, report.Diagnostics)
	})
	return report
}

// MasterContainer waits until the ApplicationMaster of a managed attempt has been launched.
func MasterContainer(t *testing.T, rm *client.Client, id yarn.AttemptID) (container yarn.ContainerReport) {
	t.Helper()
	Until(t, func(c *assert.CollectT) {
		attempt, err := rm.Attempt(t.Context(), id)
		require.NoError(c, err)
		require.Equal(c, yarn.AttemptLaunched, attempt.State, attempt.Diagnostics)
		container, err = rm.Container(t.Context(), attempt.Master)
		require.NoError(c, err)
	})
	return container
}

// First names an application's first attempt.
func First(id yarn.ApplicationID) yarn.AttemptID { return yarn.AttemptID{App: id, Seq: 1} }

// NodeID returns a NodeManager's id.
func NodeID(nm *hadoop.Daemon) yarn.NodeID {
	id, err := yarn.ParseNodeID(nm.Address)
	if err != nil {
		panic(err)
	}
	return id
}

// Admin runs "yarn rmadmin" with a command that must succeed.
func Admin(t *testing.T, c *hadoop.Cluster, args ...string) {
	t.Helper()
	_, err := c.Admin(args...)
	require.NoError(t, err)
}

// AwaitPartition waits until a node is in the partition, and checks that every query about labels
// then says so.
func AwaitPartition(t *testing.T, rm *client.Client, nm *hadoop.Daemon, want yarn.Partition) {
	t.Helper()
	ctx, id := context.Background(), NodeID(nm) // It also serves a test's clean-up.
	Until(t, func(c *assert.CollectT) {
		nodes, err := rm.Nodes(ctx, yarn.NodeRunning)
		require.NoError(c, err)
		reported := make(map[yarn.NodeID]yarn.Partition)
		for _, node := range nodes {
			reported[node.ID] = node.Partition
		}
		require.Equal(c, want, reported[id])

		byNode, err := rm.NodePartitions(ctx)
		require.NoError(c, err)
		assert.Equal(c, want.Label(), string(byNode[id]))

		byPartition, err := rm.PartitionNodes(ctx)
		require.NoError(c, err)
		listedUnder := ""
		for partition, members := range byPartition {
			if slices.Contains(members, id) {
				listedUnder += string(partition)
			}
		}
		assert.Equal(c, want.Label(), listedUnder)
	})
}

// AwaitLog calls cause, and waits until the daemon has logged text since. It is how a test knows
// that something which has no effect has been tried.
func AwaitLog(t *testing.T, d *hadoop.Daemon, text string, cause func()) {
	t.Helper()
	start := len(d.Log())
	cause()
	Until(t, func(c *assert.CollectT) {
		assert.True(c, strings.Contains(d.Log()[start:], text), "%s has not logged %q", d.Name, text)
	})
}
