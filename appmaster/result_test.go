package appmaster_test

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

// resultRig runs each attempt of a submitted application as a call of one function.
type resultRig struct {
	*yarntest.Cluster
	t  *testing.T
	rm *client.Client
}

func newResultRig(t *testing.T, j job) *resultRig {
	r := &resultRig{t: t}
	r.Cluster = yarntest.Start(t, yarntest.Options{Run: func(ctx context.Context, p *yarntest.Process) int {
		staging := p.Config.Get("yarnkit.staging-dir") + "/" + p.ID.Attempt.App.String()
		container := &yarnconf.Container{Host: "localhost", StagingDir: staging}
		return exitCode(p, appmaster.Run(ctx, appmaster.Options{Config: p.Config, Credentials: p.Credentials, Container: container}, j))
	}})
	var err error
	r.rm, err = client.New(r.Config(), client.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { r.rm.Close() })
	return r
}

func (r *resultRig) submit(key string) *appsubmit.App {
	app, err := appsubmit.Submit(r.t.Context(), r.rm, appsubmit.Spec{Key: key, Master: appsubmit.Master{Args: []string{"master"}}})
	require.NoError(r.t, err)
	return app
}

type answer struct{ Sum int }

func TestAResultOutlivesStagingUntilItIsRemoved(t *testing.T) {
	release := make(chan struct{})
	r := newResultRig(t, func(_ context.Context, m *appmaster.Master) error {
		<-release
		files := fstest.MapFS{"model/a b.bin": {Data: []byte("weights")}}
		return errors.Join(m.SetResult(answer{42}), m.SetOutput(files), errors.New("one input was bad"))
	})
	ctx, submitted := t.Context(), r.submit("nightly")
	var got answer
	require.ErrorIs(t, submitted.Result(ctx, &got), appsubmit.ErrNoResult)
	close(release)
	_, err := submitted.Wait(ctx)
	require.ErrorContains(t, err, "one input was bad")

	app, err := appsubmit.Find(ctx, r.rm, "nightly")
	require.NoError(t, err)
	staging, err := app.StagingDir(ctx)
	require.NoError(t, err)
	require.NoDirExists(t, strings.TrimPrefix(staging, "file://"))
	require.NoError(t, app.Result(ctx, &got))
	require.Equal(t, answer{42}, got)
	require.ErrorContains(t, app.Result(ctx, new(string)), "does not fit *string")

	dir := t.TempDir()
	require.NoError(t, app.CopyOutput(ctx, dir))
	require.FileExists(t, filepath.Join(dir, "model", "a b.bin"))
	file, err := app.OpenOutput(ctx, "model/a b.bin")
	require.NoError(t, err)
	content, err := io.ReadAll(file)
	require.NoError(t, errors.Join(err, file.Close()))
	require.Equal(t, "weights", string(content))
	_, err = app.OpenOutput(ctx, "../attempt-1.json")
	require.ErrorIs(t, err, fs.ErrNotExist)

	require.NoError(t, app.RemoveResult(ctx))
	require.ErrorIs(t, app.Result(ctx, &got), appsubmit.ErrNoResult)
}

func TestAnEarlierAttemptsResultIsNotReturned(t *testing.T) {
	r := newResultRig(t, func(_ context.Context, m *appmaster.Master) error {
		if m.Attempt().Seq == 1 {
			return m.SetResult(answer{1})
		}
		return nil
	})
	require.NoError(t, r.Inject(yarntest.Fault{Method: "finishApplicationMaster", Delay: time.Minute}))
	app := r.submit("")
	staging, err := app.StagingDir(t.Context())
	require.NoError(t, err)
	require.Eventually(t, func() bool {
		_, err := os.Stat(strings.TrimPrefix(staging, "file://") + ".result/attempt-1.json")
		return err == nil
	}, time.Minute, 5*time.Millisecond)
	require.NoError(t, r.CrashMaster(app.ID()))
	r.ClearFaults()

	report, err := app.Wait(t.Context())
	require.NoError(t, err)
	require.EqualValues(t, 2, report.Attempt.Seq)
	require.ErrorIs(t, app.Result(t.Context(), new(answer)), appsubmit.ErrNoResult)
}

func TestOutputThatCannotBeStoredFailsTheApplication(t *testing.T) {
	r := newResultRig(t, func(_ context.Context, m *appmaster.Master) error {
		return errors.Join(m.SetResult(answer{1}), m.SetOutput(os.DirFS("absent")))
	})
	app := r.submit("")
	_, err := app.Wait(t.Context())
	require.ErrorContains(t, err, "the output files")
	require.ErrorIs(t, app.Result(t.Context(), new(answer)), appsubmit.ErrNoResult)
}

func TestASubmitRemovesOnlyExpiredResults(t *testing.T) {
	r := newResultRig(t, func(_ context.Context, m *appmaster.Master) error { return m.SetResult(answer{1}) })
	var apps []*appsubmit.App
	for _, days := range []time.Duration{8, 6, 0} {
		app := r.submit("")
		_, err := app.Wait(t.Context())
		require.NoError(t, err)
		staging, err := app.StagingDir(t.Context())
		require.NoError(t, err)
		require.NoError(t, os.Chtimes(strings.TrimPrefix(staging, "file://")+".result", time.Time{}, time.Now().Add(-days*24*time.Hour)))
		apps = append(apps, app)
	}
	require.ErrorIs(t, apps[0].Result(t.Context(), new(answer)), appsubmit.ErrNoResult)
	require.NoError(t, apps[1].Result(t.Context(), new(answer)))
}
