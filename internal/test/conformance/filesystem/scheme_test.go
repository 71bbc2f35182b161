package filesystem_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/conformance/filesystem"
	"github.com/yarnkit/yarnkit/internal/test/conformance/filesystem/flat"
	"github.com/yarnkit/yarnkit/worker"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestMain(m *testing.M) {
	yarntest.StandIn(func() {
		var err error
		if os.Args[len(os.Args)-1] == "master" {
			err = appmaster.Run(context.Background(), appmaster.Options{}, crashOnce)
		} else {
			err = worker.Serve(context.Background(), worker.Options{}, describeWorker)
		}
		if err != nil {
			log.Fatal(err)
		}
	})
	os.Exit(m.Run())
}

func describeWorker(context.Context, int32) (string, error) {
	content, err := os.ReadFile("input.txt")
	return os.Getenv("CONTAINER_ID") + " " + string(content), err
}

// crashOnce dies in its first attempt. The second succeeds only if the first one's worker finds it.
func crashOnce(ctx context.Context, m *appmaster.Master) error {
	pool, err := appmaster.NewPool[int32, string](ctx, m, appmaster.PoolOptions{MaxWorkers: 1})
	if err != nil {
		return err
	}
	if _, err := pool.Add(m.Attempt().Seq); err != nil {
		return err
	}
	return pool.Run(ctx, func(r appmaster.Result[int32, string]) error {
		if m.Attempt().Seq == 1 {
			os.Exit(1)
		}
		if !strings.HasSuffix(r.Output, "_01_000002 from the store") {
			return fmt.Errorf("the result is %q, %w", r.Output, r.Err)
		}
		return nil
	})
}

type rig struct {
	*testing.T
	rm    *client.Client
	store hadoopfs.FS
}

func newRig(t *testing.T) rig {
	cluster := yarntest.Start(t, yarntest.Options{Settings: map[string]string{flat.KeyDir: t.TempDir()}})
	conf := cluster.Config().With("yarnkit.staging-dir", "flat://store/staging")
	rm, err := client.New(conf, client.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { rm.Close() })
	store, _, err := hadoopfs.Open(conf, "flat://store/", hadoopfs.Options{})
	require.NoError(t, err)
	return rig{t, rm, store}
}

func (r rig) submit(spec appsubmit.Spec) *appsubmit.App {
	r.Helper()
	app, err := appsubmit.Submit(r.Context(), r.rm, spec)
	require.NoError(r, err)
	return app
}

func (r rig) isStaged(id yarn.ApplicationID) bool {
	_, err := r.store.Stat(r.Context(), "/staging/"+id.String())
	return !errors.Is(err, os.ErrNotExist)
}

func TestAStoreWithoutPermissionsOrRenameKeepsTheContract(t *testing.T) {
	store, root, err := hadoopfs.Open(yarnconf.New(map[string]string{flat.KeyDir: t.TempDir()}), "FLAT://store/root", hadoopfs.Options{})
	require.NoError(t, err)
	filesystem.Check(t, store, root)
}

func TestARegisteredSchemeServesEveryRoleAndTheApplicationMasterCleansIt(t *testing.T) {
	r := newRig(t)
	require.NoError(t, r.store.Create(t.Context(), "/data/input.txt", strings.NewReader("from the store"), 0))
	id := r.submit(appsubmit.Spec{
		Master:         appsubmit.Master{Executable: appsubmit.Self, Args: []string{"master"}},
		Files:          []appsubmit.File{{Path: "flat://store/data/input.txt", Visibility: yarn.VisibilityPublic}},
		KeepContainers: true, MaxAttempts: 2,
	}).ID()

	var report yarn.ApplicationReport
	require.Eventually(t, func() bool { // App.Wait would clean up too.
		report, _ = r.rm.Application(t.Context(), id)
		return report.State.Ended()
	}, 2*time.Minute, 20*time.Millisecond)
	require.Equal(t, yarn.FinalSucceeded, report.FinalStatus, report.Diagnostics)
	assert.EqualValues(t, 2, report.Attempt.Seq)
	assert.Eventually(t, func() bool { return !r.isStaged(id) }, time.Minute, 20*time.Millisecond)
}

func TestSubmittersCleanARegisteredScheme(t *testing.T) {
	r := newRig(t)
	idle := appsubmit.Spec{Master: appsubmit.Master{Script: "sleep 600"}, MaxAttempts: 1}

	failing := r.submit(appsubmit.Spec{Master: appsubmit.Master{Script: "exit 1"}, MaxAttempts: 1})
	require.True(t, r.isStaged(failing.ID()))
	_, err := failing.Wait(t.Context())
	require.Error(t, err)
	assert.False(t, r.isStaged(failing.ID()), "after Wait")

	abandoned := r.submit(idle)
	require.NoError(t, r.rm.Kill(t.Context(), abandoned.ID(), ""))
	require.True(t, r.isStaged(abandoned.ID()))
	// The ResourceManager does not know this one yet, and its folder has no time.
	beingStaged := yarn.ApplicationID{Cluster: abandoned.ID().Cluster, Seq: 900}
	require.NoError(t, r.store.Create(t.Context(), "/staging/"+beingStaged.String()+"/file", strings.NewReader(""), 0))
	next := r.submit(idle)
	assert.False(t, r.isStaged(abandoned.ID()), "after the next Submit")
	assert.True(t, r.isStaged(beingStaged))

	attached, err := appsubmit.Attach(t.Context(), r.rm, next.ID())
	require.NoError(t, err)
	require.True(t, r.isStaged(next.ID()))
	require.NoError(t, attached.Kill(t.Context(), ""))
	assert.False(t, r.isStaged(next.ID()), "after Kill")
}
