package main

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestMain(m *testing.M) {
	yarntest.StandIn(main) // In a container, the test binary is the program.
	m.Run()
}

func TestEveryWorkerSaysHello(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{})

	var out strings.Builder
	if err := submit(t.Context(), cluster.Config(), &out); err != nil {
		t.Fatal(err)
	}
	if got := strings.Count(out.String(), "hello from container_"); got != workers {
		t.Errorf("got %d greetings, want %d:\n%s", got, workers, &out)
	}
}

// runInProcess runs the ApplicationMaster in the test, and returns its verdict.
func runInProcess(t *testing.T, cluster *yarntest.Cluster) (yarn.FinalStatus, string) {
	attempt := cluster.NewAttempt(t, yarntest.Application{})
	err := runMaster(t.Context(), attempt.Config, amrmclient.Options{
		Credentials: attempt.Credentials,
		Dial:        cluster.Dial,
		Container:   &yarnconf.Container{Executable: "./hello"},
	})
	if err != nil {
		t.Fatal(err)
	}
	return cluster.Outcome(attempt.ID.App)
}

func TestAPreemptedWorkerIsReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var cluster *yarntest.Cluster
		var started atomic.Int32
		worker := func(_ context.Context, p *yarntest.Process) (exitCode int) {
			if started.Add(1) == 1 {
				if err := cluster.Preempt(p.ID); err != nil {
					t.Error(err)
				}
			}
			return 0
		}
		cluster = yarntest.Start(t, yarntest.Options{InMemory: true, Run: worker})

		status, why := runInProcess(t, cluster)
		if status != yarn.FinalSucceeded || started.Load() != workers+1 {
			t.Errorf("got %v after %d starts: %s", status, started.Load(), why)
		}
	})
}

func TestAFailedWorkerFailsTheApplication(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		worker := func(context.Context, *yarntest.Process) (exitCode int) { return 7 }
		cluster := yarntest.Start(t, yarntest.Options{InMemory: true, Run: worker})

		status, why := runInProcess(t, cluster)
		if status != yarn.FinalFailed || !strings.Contains(why, "exit code 7") {
			t.Errorf("got %v: %s", status, why)
		}
	})
}

func TestLaunchesThatAlwaysFailEndTheApplication(t *testing.T) {
	for exception, most := range map[string]int{"InvalidAuxServiceException": workers, "YarnException": workers + maxLosses} {
		synctest.Test(t, func(t *testing.T) {
			cluster := yarntest.Start(t, yarntest.Options{InMemory: true, Run: func(context.Context, *yarntest.Process) int { return 0 }})
			starts := yarntest.Record[*protocol.StartContainersRequest](cluster)
			refusal := &yarn.RemoteError{Class: exception, Message: "no"}
			if err := cluster.Inject(yarntest.Fault{Method: "startContainers", Times: most, Err: refusal}); err != nil {
				t.Fatal(err)
			}
			status, why := runInProcess(t, cluster)
			if status != yarn.FinalFailed || len(starts()) > 0 {
				t.Errorf("%s: got %v, or more than %d tries: %s", exception, status, most, why)
			}
		})
	}
}
