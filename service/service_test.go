package service_test

import (
	"context"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/yarnkit/yarnkit/service"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestAServiceIsStartedStoppedAndDestroyed(t *testing.T) {
	r := newRig(t, yarntest.Options{})
	web := server(t, "web", 2, "hello")
	web.Dependencies = []string{"db"}
	spec := shop("1", web, server(t, "db", 1, "rows"))
	s := r.start(spec)

	assert.Equal(t, []string{"hello", "hello"}, r.answers(s, "web", "/"))
	assert.Equal(t, []string{"rows", "hello", "hello"}, r.answers(s, "", "/"))
	db, err := s.Endpoints(r.ctx, "db/http")
	require.NoError(t, err)
	assert.Equal(t, db[0]+"<nil>", r.answers(s, "web", "/peers/db")[0])
	_, err = s.Endpoints(r.ctx, "webs")
	assert.ErrorContains(t, err, `did you mean "web"`)

	var shape struct {
		State      string
		Components []struct {
			Name       string
			Containers []map[string]any
		}
	}
	data, err := json.Marshal(r.status(s))
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(data, &shape))
	assert.Equal(t, "STABLE", shape.State)
	assert.Subset(t, shape.Components[1].Containers[1], map[string]any{
		"state": "READY", "component_instance_name": "web-1", "id": r.containers(s)["web-1"].String(),
	})

	_, err = service.Start(r.ctx, r.rm, spec, service.Options{})
	assert.ErrorIs(t, err, service.ErrRunning)
	assert.ErrorIs(t, s.Destroy(r.ctx), service.ErrRunning)

	require.NoError(t, s.Stop(r.ctx))
	require.NoError(t, s.Stop(r.ctx))
	stopped := r.status(s)
	assert.Equal(t, service.StateStopped, stopped.State)
	assert.Contains(t, stopped.Events[len(stopped.Events)-1].Text, "stopping db-0", "dependents stop first")
	final, _ := r.cluster.Outcome(stopped.ID)
	assert.Equal(t, yarn.FinalSucceeded, final)
	_, err = s.Endpoints(r.ctx, "web")
	assert.ErrorIs(t, err, service.ErrNotRunning)
	assert.ErrorIs(t, s.Restart(r.ctx), service.ErrNotRunning)

	require.NoError(t, s.Scale(r.ctx, "web", 1))
	again, err := service.Attach(r.ctx, r.rm, "shop", service.Options{})
	require.NoError(t, err)
	require.NoError(t, again.Start(r.ctx))
	assert.Equal(t, []string{"hello"}, r.answers(again, "web", "/"))

	require.NoError(t, r.rm.Kill(r.ctx, r.status(s).ID, "by an operator"))
	all, err := service.List(r.ctx, r.rm)
	require.NoError(t, err)
	require.Len(t, all, 1)
	assert.Equal(t, service.StateStopped, all[0].State)
	assert.Contains(t, all[0].Reason, "by an operator")
	_, err = s.Endpoints(r.ctx, "web")
	assert.ErrorIs(t, err, service.ErrNotRunning, "the record still lists them")

	_, err = service.Attach(r.ctx, r.rm, "shpo", service.Options{})
	assert.ErrorContains(t, err, `did you mean "shop"`)
	require.NoError(t, s.Destroy(r.ctx))
	_, err = s.Status(r.ctx)
	assert.ErrorIs(t, err, service.ErrNotFound)
}

func TestNoCallFailsThroughUpdatesScalingAndFailovers(t *testing.T) {
	r := newRig(t, yarntest.Options{HA: true, MaxAttempts: 3})
	s := r.start(shop("1", server(t, "web", 3, "one"), server(t, "db", 1, "rows")))
	first := r.containers(s)
	defer r.keepCalling(s, "web", 2)()
	stop := r.keepCalling(s, "web", 3)

	var update errgroup.Group
	update.Go(func() error {
		return s.Update(r.ctx, shop("2", server(t, "web", 3, "two"), server(t, "db", 1, "rows")))
	})
	r.await("the update is under way", func() bool {
		now := r.containers(s)
		return now["web-0"] != first["web-0"]
	})
	halfway := r.containers(s)
	require.NoError(t, r.cluster.CrashMaster(r.status(s).ID))
	require.NoError(t, update.Wait())
	assert.Equal(t, []string{"two", "two", "two"}, r.answers(s, "web", "/"))
	updated := r.containers(s)
	assert.Equal(t, halfway["web-0"], updated["web-0"])
	assert.Equal(t, first["db-0"], updated["db-0"])

	require.NoError(t, r.cluster.FailOver(yarntest.Outage{}))
	require.NoError(t, s.Restart(r.ctx, "web-1"))
	restarted := r.containers(s)
	assert.NotEqual(t, updated["web-1"], restarted["web-1"])
	stop()
	require.NoError(t, s.Scale(r.ctx, "web", 2))
	assert.Equal(t, map[string]yarn.ContainerID{"db-0": first["db-0"], "web-0": updated["web-0"], "web-1": restarted["web-1"]}, r.containers(s))
}

func TestABadUpdateIsRolledBack(t *testing.T) {
	r := newRig(t, yarntest.Options{})
	s := r.start(shop("1", server(t, "web", 2, "one")))
	before := r.containers(s)
	defer r.keepCalling(s, "web", 2)()

	crashing, hanging, huge := server(t, "web", 2, "two"), server(t, "web", 2, "two"), server(t, "web", 2, "two")
	crashing.Command = "echo no such table >&2; exit 3"
	hanging.Command, hanging.Update.Deadline = "sleep 600", service.Duration(2*time.Second)
	huge.Resource.MemoryMB = 1 << 20
	for reason, bad := range map[string]service.Component{
		"exited with 3\nno such table": crashing, "web-0 was not ready within 2s": hanging, "was refused a container": huge,
	} {
		err := s.Update(r.ctx, shop("2", bad))
		assert.ErrorIs(t, err, service.ErrRolledBack)
		assert.ErrorContains(t, err, reason)
		status := r.status(s)
		assert.Equal(t, service.StateStable, status.State)
		assert.Equal(t, "1", status.Version)
		assert.Contains(t, status.Reason, reason)
		assert.Equal(t, before, r.containers(s))
	}
}

func TestACrashLoopFailsTheStartAndAnUpdateMendsIt(t *testing.T) {
	r := newRig(t, yarntest.Options{})
	broken := server(t, "web", 1, "")
	broken.Command = `printf 'bad \033[2Jkey\n' >&2; exit 1`
	s, err := service.Start(r.ctx, r.rm, shop("1", broken), service.Options{})
	require.ErrorIs(t, err, service.ErrUnhealthy)
	assert.ErrorContains(t, err, "times in a row")
	web := r.status(s).Components[0]
	assert.Contains(t, web.Reason, "key")
	assert.NotContains(t, web.Reason+err.Error(), "\033")
	assert.GreaterOrEqual(t, web.Instances[0].Failures, 3)

	require.NoError(t, s.Update(r.ctx, shop("2", server(t, "web", 1, "mended"))))
	assert.Equal(t, []string{"mended"}, r.answers(s, "web", "/"))
}

func TestLostInstancesAreReplacedUnderTheirNames(t *testing.T) {
	r := newRig(t, yarntest.Options{})
	s := r.start(shop("1", server(t, "web", 2, "hello")))
	before := r.containers(s)
	require.NoError(t, r.cluster.Preempt(before["web-1"]))
	r.await("web-1 is back", func() bool {
		id, ready := r.containers(s)["web-1"]
		return ready && id != before["web-1"]
	})
	assert.Equal(t, before["web-0"], r.containers(s)["web-0"])
}

func TestChangesMadeAtOnceAllCount(t *testing.T) {
	r := newRig(t, yarntest.Options{})
	idle := func(name string) service.Component { return service.Component{Name: name, Command: "sleep 600"} }
	s := r.start(shop("1", idle("a"), idle("b")))
	var changes errgroup.Group
	for range 4 {
		changes.Go(func() error { return s.ScaleBy(r.ctx, "a", 1) })
	}
	changes.Go(func() error { return s.Scale(r.ctx, "b", 2) })
	require.NoError(t, changes.Wait())
	assert.Len(t, r.containers(s), 6)

	assert.ErrorContains(t, s.ScaleBy(r.ctx, "b", -3), "b cannot have -1 instances")
	assert.ErrorContains(t, s.Restart(r.ctx, "b-2"), "has no instance b-2")

	// A change that cannot finish is overridden by the next, and its caller is told.
	release := r.cluster.HoldGrants()
	defer release()
	changes.Go(func() error { return s.Scale(r.ctx, "b", 3) })
	r.await("it is applied", func() bool { return r.status(s).Components[1].Count == 3 })
	require.NoError(t, s.Scale(r.ctx, "b", 1))
	assert.ErrorIs(t, changes.Wait(), service.ErrSuperseded)
}

func TestAServiceEndsWithItsComponents(t *testing.T) {
	r := newRig(t, yarntest.Options{})
	marker := filepath.Join(t.TempDir(), "tried")
	// Start returns once the instances are ready or have ended, whichever it sees first.
	run := func(c service.Component) service.Status {
		s, err := service.Start(r.ctx, r.rm, shop("1", c), service.Options{NoWait: true})
		require.NoError(t, err)
		r.await("it ends", func() bool { return r.status(s).TrackingURL == "" && r.status(s).State != service.StateAccepted })
		r.await("its application ends", func() bool {
			report, err := r.rm.Application(r.ctx, r.status(s).ID)
			return err == nil && report.State.Ended()
		})
		return r.status(s)
	}
	status := run(service.Component{Name: "job", Count: 1, Restart: service.RestartOnFailure, Command: "test -e " + marker + " || { touch " + marker + "; exit 1; }"})
	assert.Equal(t, service.StateSucceeded, status.State)

	status = run(service.Component{Name: "job", Count: 1, Restart: service.RestartNever, Command: "echo disk full >&2; exit 4"})
	assert.Equal(t, service.StateFailed, status.State)
	final, diagnostics := r.cluster.Outcome(status.ID)
	assert.Equal(t, yarn.FinalFailed, final)
	assert.Contains(t, diagnostics, "exited with 4\ndisk full")
}

func TestLocalFilesAreUploadedAndAChangedOneRolls(t *testing.T) {
	r := newRig(t, yarntest.Options{})
	self, err := os.Executable()
	require.NoError(t, err)
	spec := shop("1", server(t, "web", 1, ""))
	spec.Dir = t.TempDir()
	// The file has the name of the shipped program, which must give way.
	name := filepath.Base(self)
	spec.Components[0].Command = "export GREETING=$(cat " + name + "); " + spec.Components[0].Command
	spec.Components[0].Configuration.Files = []service.File{{Type: service.FileStatic, Name: name, Source: "./my greeting.txt"}}

	_, err = service.Start(r.ctx, r.rm, spec, service.Options{})
	assert.ErrorContains(t, err, "my greeting.txt")
	all, err := service.List(r.ctx, r.rm)
	require.NoError(t, err)
	assert.Empty(t, all)

	require.NoError(t, os.WriteFile(filepath.Join(spec.Dir, "my greeting.txt"), []byte("hello"), 0o600))
	s := r.start(spec)
	assert.Equal(t, []string{"hello"}, r.answers(s, "web", "/"))
	require.NoError(t, os.WriteFile(filepath.Join(spec.Dir, "my greeting.txt"), []byte("salut"), 0o600))
	require.NoError(t, s.Update(r.ctx, spec))
	assert.Equal(t, []string{"salut"}, r.answers(s, "web", "/"))
}

func TestAServiceWaitsForThoseItDependsOn(t *testing.T) {
	r := newRig(t, yarntest.Options{})
	idle := service.Component{Name: "idle", Count: 1, Command: "sleep 600"}
	spec := shop("1", idle)
	spec.Dependencies = []string{"base"}
	ctx, cancel := context.WithCancel(r.ctx)
	s, err := service.Start(ctx, r.rm, spec, service.Options{OnProgress: func(status service.Status) {
		if strings.Contains(status.Waiting, "waits for the service base") {
			cancel()
		}
	}})
	cancel()
	require.ErrorIs(t, err, context.Canceled)
	assert.Zero(t, r.status(s).Running)

	r.start(service.Spec{Name: "base", Components: []service.Component{idle}})
	r.await("it has started", func() bool { return r.status(s).State == service.StateStable })
}

func TestAServiceThatWaitsForItsApplicationMasterCanBeStopped(t *testing.T) {
	r := newRig(t, yarntest.Options{Nodes: []yarntest.Node{{Resource: yarn.Resource{MemoryMB: 1024}}}})
	r.start(service.Spec{Name: "first", Components: []service.Component{{Name: "none", Command: "true"}}})
	s, err := service.Start(r.ctx, r.rm, shop("1", server(t, "web", 1, "")), service.Options{NoWait: true})
	require.NoError(t, err)
	assert.Equal(t, service.StateAccepted, r.status(s).State)
	assert.Empty(t, r.answers(s, "web", "/"))
	require.NoError(t, s.Stop(r.ctx))
	assert.Equal(t, service.StateStopped, r.status(s).State)
}

func TestAStartWhoseApplicationMasterKeepsFailingGivesUp(t *testing.T) {
	r := newRig(t, yarntest.Options{MaxAttempts: 100})
	broken := filepath.Join(t.TempDir(), "broken")
	require.NoError(t, os.WriteFile(broken, []byte("#!/bin/sh\necho no such library >&2; exit 127\n"), 0o700))
	s, err := service.Start(r.ctx, r.rm, shop("1", server(t, "web", 1, "")), service.Options{Executable: broken})
	assert.ErrorIs(t, err, service.ErrNotRunning)
	assert.ErrorContains(t, err, "no such library")
	assert.Equal(t, service.StateStopped, r.status(s).State)
}

func TestAFolderThatOthersCanEnterIsRefused(t *testing.T) {
	dir := t.TempDir()
	r := newRig(t, yarntest.Options{Settings: map[string]string{"yarnkit.service-dir": dir}})
	spec := shop("1", service.Component{Name: "none", Command: "true"})
	s := r.start(spec)
	own := filepath.Join(dir, "services-"+r.rm.Options().Credentials.User())
	info, err := os.Stat(own)
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o700), info.Mode().Perm())

	require.NoError(t, s.Stop(r.ctx))
	require.NoError(t, os.Chmod(own, 0o777))
	assert.ErrorContains(t, s.Start(r.ctx), "open to its owner alone")
	_, err = service.Start(r.ctx, r.rm, spec, service.Options{})
	assert.ErrorContains(t, err, "open to its owner alone")
}
