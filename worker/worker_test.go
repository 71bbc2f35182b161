package worker_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/worker"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// What workers do together with an ApplicationMaster is tested in package appmaster.
func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func TestAProcessThatNobodyLaunchedIsToldSo(t *testing.T) {
	options := worker.Options{Env: map[string]string{}}
	err := worker.Serve(t.Context(), options, func(context.Context, int) (int, error) { return 0, nil })
	assert.ErrorContains(t, err, "not a worker")
	err = worker.Join(t.Context(), options, func(context.Context, worker.Member) error { return nil })
	assert.ErrorContains(t, err, "not a worker")
}

// runTask returns the error of a pool's only task, or else that of the pool.
func runTask[In any](t *testing.T, input In, serve func(context.Context, worker.Options) error) (err error) {
	synctest.Test(t, func(t *testing.T) {
		var cluster *yarntest.Cluster
		cluster = yarntest.Start(t, yarntest.Options{InMemory: true, Run: func(ctx context.Context, p *yarntest.Process) int {
			if err := serve(ctx, worker.Options{Env: p.Env, Config: p.Config, Credentials: p.Credentials, Dial: p.Dial, Listen: cluster.Listen}); err != nil {
				fmt.Fprintln(p.Stderr, err)
				return 1
			}
			return 0
		}})
		attempt := cluster.NewAttempt(t, yarntest.Application{})
		options := appmaster.Options{Config: attempt.Config, Credentials: attempt.Credentials, Dial: cluster.Dial, Listen: cluster.Listen}
		err = appmaster.Run(t.Context(), options, func(ctx context.Context, m *appmaster.Master) error {
			pool, err := appmaster.NewPool[In, int](ctx, m, appmaster.PoolOptions{Launch: yarn.Launch{Args: []string{"worker"}}})
			require.NoError(t, err)
			_, err = pool.Add(input)
			require.NoError(t, err)
			return pool.Run(ctx, func(r appmaster.Result[In, int]) error { return r.Err })
		})
	})
	return err
}

func TestAFailureCarriesTheEndOfStderr(t *testing.T) {
	logs := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(logs, "stderr"), []byte(strings.Repeat("noise\n", 1000)+"the clue\n"), 0o600))
	err := runTask(t, 1, func(ctx context.Context, options worker.Options) error {
		options.Env["LOG_DIRS"] = logs + ",/another/disk"
		return worker.Serve(ctx, options, func(context.Context, int) (int, error) { return 0, errors.New("exit status 3") })
	})
	f, ok := errors.AsType[*appmaster.FailedError](err)
	require.True(t, ok, err)
	assert.EqualError(t, f.Err, "exit status 3")
	assert.Len(t, f.Stderr, 2048)
	assert.True(t, strings.HasSuffix(f.Error(), "\tnoise\n\tthe clue"), f)
}

func TestTypesThatDisagreeAreNamed(t *testing.T) {
	serve := func(ctx context.Context, options worker.Options) error {
		return worker.Serve(ctx, options, func(context.Context, int) (string, error) { return "text", nil })
	}
	assert.Regexp(t, `task 1 \("one"\) failed on .* cannot read the input`, runTask(t, "one", serve))
	assert.ErrorContains(t, runTask(t, 1, serve), "the result of task 1 (1) does not fit the pool's type int")
}

func TestJoinInAPoolIsNamed(t *testing.T) {
	err := runTask(t, 1, func(ctx context.Context, options worker.Options) error {
		return worker.Join(ctx, options, func(context.Context, worker.Member) error { return nil })
	})
	assert.ErrorContains(t, err, "belongs to a pool, whose workers call worker.Serve")
}
