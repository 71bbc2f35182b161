//go:build hadoop

package logs

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/internal/test/real/sample"
	"github.com/yarnkit/yarnkit/yarn"
)

// idleClient waits until what earlier tests held is free again.
func idleClient(t *testing.T) *client.Client {
	t.Helper()
	rm := rig.Client(t, cluster(t))
	rig.Until(t, func(c *assert.CollectT) {
		nodes, err := rm.Nodes(t.Context(), yarn.NodeRunning)
		require.NoError(c, err)
		require.Len(c, nodes, 3)
		for _, node := range nodes {
			require.Zero(c, node.Used.MemoryMB)
		}
	})
	return rm
}

// explained waits for an explanation with the cause and the words, and logs how long that took.
func explained(t *testing.T, explain func() (client.Explanation, error), cause client.WaitCause, words string) {
	t.Helper()
	start := time.Now()
	var explanation client.Explanation
	require.EventuallyWithT(t, func(c *assert.CollectT) {
		var err error
		explanation, err = explain()
		require.NoError(c, err)
		require.Equal(c, cause, explanation.Cause, "%s\n%s", explanation, explanation.Diagnostics)
		require.Contains(c, explanation.Sentence, words)
	}, 20*time.Second, 100*time.Millisecond)
	t.Logf("after %v: %s", time.Since(start).Round(time.Millisecond), explanation)
}

func ofApp(t *testing.T, rm *client.Client, app yarn.ApplicationID) func() (client.Explanation, error) {
	return func() (client.Explanation, error) { return rm.Explain(t.Context(), app) }
}

func sleeper(queue string, partition yarn.Partition, memory, vcores int64) yarn.SubmissionContext {
	return yarn.SubmissionContext{
		Queue: queue, Partition: partition, Master: rig.Sleep, MasterResource: yarn.Resource{MemoryMB: memory, VCores: vcores},
	}
}

// startMaster registers an ApplicationMaster, which keeps what it is granted. A managed one has a
// container of 1 GB, which hands its token to this process.
func startMaster(t *testing.T, rm *client.Client, queue string, managed bool) (*amrmclient.Client, yarn.ApplicationID) {
	t.Helper()
	var app yarn.ApplicationID
	creds := auth.New(rm.Options().Credentials.User())
	if managed {
		sc, path := sleeper(queue, "", 1024, 1), filepath.Join(t.TempDir(), "tokens")
		sc.Master = yarn.Launch{Script: `cp "$HADOOP_TOKEN_FILE_LOCATION" "$TO"; exec sleep 900`, Env: map[string]string{"TO": path}}
		app = rig.Submit(t, rm, sc)
		rig.MasterContainer(t, rm, rig.First(app))
		rig.Until(t, func(c *assert.CollectT) {
			tokens, err := auth.ReadTokenFile(path)
			require.NoError(c, err)
			creds.AddTokenFile(tokens)
		})
	} else {
		app = rig.Submit(t, rm, yarn.SubmissionContext{Queue: queue, Unmanaged: true})
		_, token, err := rm.MasterToken(t.Context(), app)
		require.NoError(t, err)
		creds.AddToken(token)
	}
	master, err := amrmclient.New(rm.Config(), amrmclient.HandlerFuncs{}, amrmclient.Options{Credentials: creds})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, master.Close()) })
	_, err = master.Register(t.Context(), amrmclient.RegisterOptions{})
	require.NoError(t, err)
	return master, app
}

// hold has another application take containers of 1 GB.
func hold(t *testing.T, rm *client.Client, queue string, partition yarn.Partition, count int) {
	t.Helper()
	master, app := startMaster(t, rm, queue, false)
	_, err := master.Request(amrmclient.RequestSpec{Count: count, Resource: rig.Small, Partition: partition})
	require.NoError(t, err)
	rig.Until(t, func(c *assert.CollectT) {
		report, err := rm.Application(t.Context(), app)
		require.NoError(c, err)
		require.Equal(c, count, report.Usage.Containers)
	})
}

func TestWhyAnApplicationWaits(t *testing.T) {
	for _, test := range []struct {
		name    string
		prepare func(*testing.T, *client.Client)
		app     yarn.SubmissionContext
		cause   client.WaitCause
		words   string
	}{
		{
			name:    "full queue",
			prepare: func(t *testing.T, rm *client.Client) { hold(t, rm, "small", "", 2) },
			app:     sleeper("small", "", 2048, 1),
			cause:   client.WaitQueueFull, words: "queue root.small is full: it holds 2048 MB, 2 vcores of its limit of 3072 MB",
		},
		{
			name: "share of ApplicationMasters",
			prepare: func(t *testing.T, rm *client.Client) {
				rig.MasterContainer(t, rm, rig.First(rig.Submit(t, rm, sleeper("masters", "", 1024, 1))))
			},
			app:   sleeper("masters", "", 1024, 1),
			cause: client.WaitMasterLimit, words: "already hold 1024 MB of the 1024 MB",
		},
		{
			name: "partition without nodes", app: sleeper("default", "empty", 1024, 1),
			cause: client.WaitEmptyPartition, words: "partition empty has none of the cluster's 3 running nodes",
		},
		{
			name: "partition without capacity", app: sleeper("masters", "indexed", 1024, 1),
			cause: client.WaitNoCapacity, words: "queue root.masters may use 0% of partition indexed",
		},
		{
			name: "size that fits no node", app: sleeper("default", "", 6144, 4),
			cause: client.WaitTooLarge, words: "fits no node that it may use; the nearest of 2, 127.0.0.2, has 8192 MB, 3 vcores",
		},
		{
			name: "size above the queue's limit", app: sleeper("small", "", 4096, 1),
			cause: client.WaitTooLarge, words: "queue root.small may hold only 3072 MB",
		},
		{
			name: "ApplicationMaster that does not register", app: sleeper("default", "", 1024, 1),
			cause: client.WaitStarting, words: "has not registered",
		},
		{
			name: "no healthy nodes", prepare: sicken, app: sleeper("default", "", 1024, 1),
			cause: client.WaitNoHealthyNodes, words: "3 unhealthy (ERROR the disk is failing)",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			rm := idleClient(t)
			if test.prepare != nil {
				test.prepare(t, rm)
			}
			app := rig.Submit(t, rm, test.app)
			explained(t, ofApp(t, rm, app), test.cause, test.words)
		})
	}
}

func sicken(t *testing.T, rm *client.Client) {
	path := filepath.Join(cluster(t).Dir, sickFile)
	require.NoError(t, os.WriteFile(path, nil, 0o644))
	t.Cleanup(func() { assert.NoError(t, os.Remove(path)) })
	rig.Until(t, func(c *assert.CollectT) {
		nodes, err := rm.Nodes(t.Context(), yarn.NodeUnhealthy)
		require.NoError(c, err)
		require.Len(c, nodes, 3)
	})
}

// Each request is explained both from inside its ApplicationMaster and from outside.
func TestWhyARequestWaits(t *testing.T) {
	type spec = amrmclient.RequestSpec
	on := func(host string) spec {
		return spec{Count: 1, Resource: rig.Small, Hosts: []string{host}, StrictLocality: true}
	}
	for _, test := range []struct {
		name, queue string
		request     spec
		blacklist   []string
		cause       client.WaitCause
		words       string
	}{
		{
			name: "full queue", queue: "small", request: spec{Count: 5, Resource: rig.Small},
			cause: client.WaitQueueFull, words: "queue root.small is full: it holds",
		},
		{
			name: "full queue in a partition", queue: "small", request: spec{Count: 3, Resource: rig.Small, Partition: "indexed"},
			cause: client.WaitQueueFull, words: "is full in partition indexed: it holds 2048 MB, 2 vcores of its limit of 2048 MB",
		},
		{
			name: "user limit", queue: "solo", request: spec{Count: 6, Resource: rig.Small},
			cause: client.WaitUserLimit, words: "that one user may",
		},
		{
			name: "full nodes", queue: "default", request: spec{Count: 2, Resource: yarn.Resource{MemoryMB: 5120, VCores: 1}},
			cause: client.WaitNodesFull, words: "127.0.0.2, has 3072 MB, 2 vcores free",
		},
		{
			name: "partition without nodes", queue: "default", request: spec{Count: 1, Resource: rig.Small, Partition: "empty"},
			cause: client.WaitEmptyPartition, words: "partition empty has none",
		},
		{
			name: "partition without capacity", queue: "masters", request: spec{Count: 1, Resource: rig.Small, Partition: "indexed"},
			cause: client.WaitNoCapacity, words: "may use 0% of partition indexed",
		},
		{
			name: "size that fits no node", queue: "default", request: spec{Count: 1, Resource: yarn.Resource{MemoryMB: 6144, VCores: 4}},
			cause: client.WaitTooLarge, words: "(6144 MB, 4 vcores) waits because that size fits no node",
		},
		{
			name: "unknown host", queue: "default", request: on("127.0.0.9"),
			cause: client.WaitLocality, words: "only on 127.0.0.9, which is unknown to the cluster",
		},
		{
			name: "blacklisted host", queue: "default", request: on("127.0.0.2"), blacklist: []string{"127.0.0.2"},
			cause: client.WaitLocality, words: "only on 127.0.0.2, which the application has blacklisted",
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			rm := idleClient(t)
			// The ResourceManager shows only a managed ApplicationMaster's blacklist.
			master, app := startMaster(t, rm, test.queue, test.blacklist != nil)
			require.NoError(t, master.Blacklist(test.blacklist...))
			request, err := master.Request(test.request)
			require.NoError(t, err)
			explained(t, ofApp(t, rm, app), test.cause, test.words)
			explained(t, func() (client.Explanation, error) { return request.Explain(t.Context()) }, test.cause, test.words)
			require.Positive(t, request.Pending())

			request.Cancel()
			explained(t, ofApp(t, rm, app), client.WaitNone, "no request pending")
		})
	}
}

func TestSampleSaysWhyItWaits(t *testing.T) {
	idleClient(t)
	run := sample.Start(t, cluster(t), "-container_memory", "6144", "-container_vcores", "4", "--", "true")
	run.App()
	start := time.Now()
	run.Await("the explanation", func() bool { return strings.Contains(run.Stderr(), "waits because that size fits no node") })
	t.Logf("%v after the submission:\n%s", time.Since(start).Round(time.Millisecond), run.Stderr())
}
