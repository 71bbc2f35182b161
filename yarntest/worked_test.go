package yarntest_test

// docs/testing.md quotes this file.

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/nmclient"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

// trainer runs each shard on a GPU, and runs it again if the cluster takes it away, up to a limit.
type trainer struct {
	rm     *amrmclient.Client
	nm     *nmclient.Client
	left   int
	losses int
	err    error
}

func train(ctx context.Context, conf *yarnconf.Config, options amrmclient.Options, shards int) (err error) {
	m := &trainer{left: shards}
	if m.rm, err = amrmclient.New(conf, m, options); err != nil {
		return err
	}
	defer m.rm.Close()
	if m.nm, err = nmclient.New(m.rm, nil, nmclient.Options{}); err != nil {
		return err
	}
	defer m.nm.Close()
	if _, err := m.rm.Register(ctx, amrmclient.RegisterOptions{}); err != nil {
		return err
	}
	for shard := range shards {
		m.request(ctx, shard)
	}
	err = m.rm.Run(ctx)
	return errors.Join(err, m.err)
}

func (m *trainer) request(ctx context.Context, shard int) {
	gpu := yarn.Resource{}.With(yarn.ResourceGPU, 1)
	if _, err := m.rm.Request(amrmclient.RequestSpec{Resource: gpu, Partition: "gpu", Value: shard}); err != nil {
		m.fail(ctx, err)
	}
}

func (m *trainer) OnContainersAllocated(ctx context.Context, allocations []amrmclient.Allocation) {
	for _, a := range allocations {
		launch := yarn.Launch{Args: []string{"./train", strconv.Itoa(a.Value.(int))}}
		if err := m.nm.StartAsync(a.Container, launch); err != nil {
			m.fail(ctx, err)
		}
	}
}

func (m *trainer) OnContainersCompleted(ctx context.Context, completions []amrmclient.Completion) {
	for _, c := range completions {
		switch {
		case c.Status.Cause == yarn.ExitSucceeded:
			m.left--
		case c.Status.Cause.Blame() == yarn.BlameCluster && m.losses < 20:
			m.losses++
			m.request(ctx, c.Value.(int))
		default:
			m.fail(ctx, errors.New(c.Status.Summary()))
		}
	}
	if m.left == 0 {
		m.err = m.rm.Unregister(ctx, amrmclient.Result{Status: yarn.FinalSucceeded})
	}
}

func (m *trainer) fail(ctx context.Context, err error) {
	m.err = errors.Join(err, m.rm.Unregister(ctx, amrmclient.Result{Status: yarn.FinalFailed, Diagnostics: err.Error()}))
}

func TestTrainingSurvivesFaults(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var finished sync.Map // the shards that ran to their end
		cluster := yarntest.Start(t, yarntest.Options{
			InMemory: true,
			HA:       true,
			Nodes: []yarntest.Node{
				{Count: 3, Partition: "gpu", Resource: yarn.Resource{}.With(yarn.ResourceGPU, 2)},
				{Count: 2},
			},
			Run: func(ctx context.Context, p *yarntest.Process) int {
				select {
				case <-time.After(10 * time.Minute):
					if _, again := finished.Swap(p.Args[1], true); again {
						t.Errorf("shard %s finished twice", p.Args[1])
					}
					return 0
				case <-ctx.Done():
					return 143
				}
			},
		})
		attempt := cluster.NewAttempt(t, yarntest.Application{})
		app := attempt.ID.App

		done := make(chan error, 1)
		go func() {
			options := amrmclient.Options{Credentials: attempt.Credentials, Dial: cluster.Dial}
			done <- train(t.Context(), attempt.Config, options, 8)
		}()

		time.Sleep(time.Minute)
		held := cluster.Held(app)
		if len(held) != 6 {
			t.Fatalf("%d containers on 6 GPUs", len(held))
		}
		if err := errors.Join(
			cluster.Preempt(held[0].ID),
			cluster.LoseNode(held[1].Node),
			cluster.Inject(yarntest.Fault{Method: "allocate", After: true, Drop: true}),
		); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Minute)
		if err := cluster.FailOver(yarntest.Outage{Down: 20 * time.Second}); err != nil {
			t.Fatal(err)
		}

		if err := <-done; err != nil {
			t.Fatal(err)
		}
		for shard := range 8 {
			if _, ok := finished.Load(strconv.Itoa(shard)); !ok {
				t.Errorf("shard %d never finished", shard)
			}
		}
		if status, why := cluster.Outcome(app); status != yarn.FinalSucceeded {
			t.Errorf("the application ended as %v: %s", status, why)
		}
	})
}
