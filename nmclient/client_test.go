package nmclient_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/test/master"
	"github.com/yarnkit/yarnkit/nmclient"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type (
	setup = master.Setup
	spec  = amrmclient.RequestSpec
)

var (
	ranToItsEnd   = []string{"allocated", "started", "completed"}
	failedToStart = []string{"allocated", "error", "completed"}
)

func TestEachAsyncCallHasItsCallback(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		c := m.Obtain(spec{})[0]
		require.NoError(t, m.NM.StartAsync(c, master.Linger))
		m.NM.StatusAsync(c)
		m.NM.StopAsync(c)
		m.Settle()

		assert.Equal(t, []string{"allocated", "started", "stopped", "completed"}, m.Stories[c.ID])
		require.Len(t, m.Statuses, 1)
		assert.Equal(t, yarn.ContainerRunning, m.Statuses[0].Status.State)
		assert.Equal(t, yarn.ExitStopped, m.Completions[0].Status.Cause)

		m.RunFor(time.Minute)
		m.NM.StatusAsync(c)
		m.Settle()
		require.Len(t, m.Errors, 1)
		assert.Equal(t, nmclient.OpStatus, m.Errors[0].Op)
		assert.ErrorIs(t, m.Errors[0], yarn.ErrContainerNotFound)
		assert.Equal(t, 1, strings.Count(m.Errors[0].Error(), yarn.ErrContainerNotFound.Error()), m.Errors[0])
	})
}

func TestBlockingFormsFireNoCallback(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		c := m.Launch(spec{}, master.Linger)[0]
		status, err := m.NM.Status(t.Context(), c)
		require.NoError(t, err)
		assert.Equal(t, yarn.ContainerRunning, status.State)
		assert.False(t, status.Succeeded())
		require.NoError(t, m.NM.Stop(t.Context(), c))
		m.Settle()
		assert.Equal(t, []string{"allocated", "completed"}, m.Stories[c.ID])
		assert.Empty(t, m.Statuses)
	})
}

func TestAStartThatCannotBeMadeIsAnErrorWithNoCallback(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		c := m.Obtain(spec{})[0]
		assert.ErrorIs(t, m.NM.StartAsync(c, yarn.Launch{}), yarn.ErrInvalidRequest)
		require.NoError(t, m.NM.StartAsync(c, master.Succeed))
		assert.ErrorContains(t, m.NM.StartAsync(c, master.Succeed), "only once")
		m.Settle()
		assert.ErrorIs(t, m.NM.StartAsync(c, master.Succeed), yarn.ErrContainerNotFound)
		assert.Equal(t, ranToItsEnd, m.Stories[c.ID])
	})
}

func TestTheStoredNodeTokenServesLaterContainersAndFollowsKeyRolls(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		replies := yarntest.Record[*protocol.AllocateResponse](m.Cluster)
		tokensSent := func() (n int) {
			for _, reply := range replies() {
				n += len(reply.GetNmTokens())
			}
			return n
		}
		m.Launch(m.On(0), master.Succeed)
		m.Launch(m.On(0), master.Succeed)
		assert.Equal(t, 1, tokensSent())
		for range 3 {
			m.Cluster.RollKeys(2 * time.Second)
			m.Settle()
			m.Launch(m.On(0), master.Succeed)
		}
		assert.Equal(t, 4, tokensSent())
	})
}

func TestATokenThatDiedUnusedGivesWayToTheOneThatLastStartedAContainer(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		running := m.Launch(m.On(0), master.Linger)[0]
		for i := range 4 {
			m.Cluster.RollKeys(2 * time.Second)
			m.RunFor(time.Minute)
			if i == 0 {
				m.RM.Release(m.Obtain(m.On(0))[0].ID)
			}
		}
		assert.NoError(t, m.NM.Stop(t.Context(), running))
	})
}

func TestLaunchesRunInParallelWithinABound(t *testing.T) {
	var inFlight, most atomic.Int32
	count := func(o *amrmclient.Options) {
		o.Trace = func(ctx context.Context, call yarn.Call) (context.Context, func(error)) {
			if call.Method != "startContainers" {
				return ctx, func(error) {}
			}
			for n := inFlight.Add(1); ; {
				if seen := most.Load(); seen >= n || most.CompareAndSwap(seen, n) {
					return ctx, func(error) { inFlight.Add(-1) }
				}
			}
		}
	}
	master.Test(t, setup{Cluster: yarntest.Options{Nodes: []yarntest.Node{{Count: 125}}}, Options: count}, func(t *testing.T, m *master.Master) {
		require.NoError(t, m.Cluster.Inject(yarntest.Fault{Method: "startContainers", Delay: time.Second, Times: -1}))
		m.OnAllocated = func(a amrmclient.Allocation) { assert.NoError(t, m.NM.StartAsync(a.Container, master.Succeed)) }
		m.Request(spec{Count: 1000})
		m.RunFor(10 * time.Second)
		assert.Len(t, m.Completions, 1000)
		assert.Empty(t, m.Errors)
		assert.EqualValues(t, 256, most.Load())
	})
}

func TestADeadNodeDelaysNoOtherAndGetsOneRetryBudget(t *testing.T) {
	roomy := yarntest.Options{Nodes: []yarntest.Node{{Count: 2, Resource: yarn.Resource{MemoryMB: 512 << 10}}}}
	master.Test(t, setup{Cluster: roomy}, func(t *testing.T, m *master.Master) {
		many := m.On(0)
		many.Count = 500
		stranded, healthy := m.Obtain(many), m.Obtain(m.On(1))[0]
		require.NoError(t, m.Cluster.RestartNode(stranded[0].Node, time.Hour))
		for _, c := range append(stranded, healthy) {
			require.NoError(t, m.NM.StartAsync(c, master.Succeed))
		}
		m.RunFor(time.Second)
		assert.Equal(t, ranToItsEnd, m.Stories[healthy.ID])

		m.RunFor(4 * time.Minute)
		for _, c := range stranded {
			require.Equal(t, failedToStart, m.Stories[c.ID])
		}
		assert.Empty(t, m.Cluster.Held(m.App))
	})
}

func TestAStartWaitsOutANodeManagerRestart(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		c := m.Obtain(spec{})[0]
		require.NoError(t, m.Cluster.RestartNode(c.Node, 30*time.Second))
		require.NoError(t, m.NM.StartAsync(c, master.Succeed))
		m.RunFor(time.Minute)
		assert.Equal(t, ranToItsEnd, m.Stories[c.ID])
	})
}

func TestAStartOnANodeThatIsDeclaredLostEndsAtOnce(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		c := m.Obtain(spec{})[0]
		require.NoError(t, m.Cluster.LoseNode(c.Node))
		require.NoError(t, m.NM.StartAsync(c, master.Succeed))
		m.Settle()
		assert.Equal(t, failedToStart, m.Stories[c.ID])
		assert.Equal(t, yarn.ExitNodeLost, m.Completions[0].Status.Cause)
	})
}

func TestARefusalInsideASuccessfulReplyFailsTheStartAndReleases(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		replies := yarntest.Record[*protocol.StartContainersResponse](m.Cluster)
		c := m.Obtain(spec{})[0]
		require.NoError(t, m.NM.StartAsync(c, yarn.Launch{Args: []string{"true"}, ServiceData: map[string][]byte{"no_such_service": nil}}))
		m.Settle()

		require.Len(t, replies()[0].GetFailedRequests(), 1)
		assert.Equal(t, failedToStart, m.Stories[c.ID])
		assert.ErrorContains(t, m.Errors[0], "no_such_service")
		assert.ErrorContains(t, m.Errors[0], c.ID.String())
		assert.Equal(t, yarn.ExitLaunchInvalid, m.Completions[0].Status.Cause)
		assert.Equal(t, yarn.BlameTask, m.Completions[0].Status.Cause.Blame())
		assert.ErrorIs(t, m.Errors[0], yarn.ErrInvalidRequest)
		assert.Empty(t, m.Cluster.Held(m.App))
	})
}

func TestAStartWhoseReplyIsLostHasStartedAndItsCompletionWaits(t *testing.T) {
	for name, c := range map[string]struct {
		launch yarn.Launch
		delay  time.Duration
	}{
		"running":          {master.Nap, time.Millisecond},
		"complete":         {master.Succeed, time.Millisecond},
		"recently stopped": {master.Succeed, 30 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
				container := m.Obtain(spec{})[0]
				require.NoError(t, m.Cluster.Inject(yarntest.Fault{Method: "startContainers", After: true, Delay: c.delay, Drop: true}))
				require.NoError(t, m.NM.StartAsync(container, c.launch))
				m.RunFor(time.Minute)
				assert.Equal(t, ranToItsEnd, m.Stories[container.ID])
				assert.True(t, m.Completions[0].Status.Succeeded())
			})
		})
	}
}

func TestAStartIssuedAheadOfAQueuedCompletionKeepsTheStoryInOrder(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		c := m.Obtain(spec{})[0]
		require.NoError(t, m.Cluster.Preempt(c.ID))
		time.Sleep(3 * time.Second)
		require.NoError(t, m.NM.StartAsync(c, master.Succeed))
		m.Settle()
		assert.Equal(t, failedToStart, m.Stories[c.ID])
		assert.Equal(t, yarn.ExitPreempted, m.Completions[0].Status.Cause)
	})
}

func TestABlockingCallEndsWithItsContextEvenWhileItWaitsItsTurn(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		c := m.Obtain(spec{})[0]
		require.NoError(t, m.Cluster.RestartNode(c.Node, time.Minute))
		require.NoError(t, m.NM.StartAsync(c, master.Linger))
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		before := time.Now()
		assert.ErrorIs(t, m.NM.Stop(ctx, c), context.DeadlineExceeded)
		assert.Equal(t, time.Second, time.Since(before))
	})
}

func TestWorkersGetTheMastersCredentialsLessItsOwnTokens(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		calls := yarntest.Record[*protocol.StartContainersRequest](m.Cluster)
		for _, kind := range []string{yarn.TokenHDFSDelegation, yarn.TokenRMDelegation} {
			m.Attempt.Credentials.AddToken(yarn.Token{Kind: kind, Service: kind, Identifier: []byte("id")})
		}
		m.Launch(spec{}, master.Succeed)

		file, err := auth.ParseTokenFile(calls()[0].GetStartContainerRequest()[0].GetContainerLaunchContext().GetTokens())
		require.NoError(t, err)
		require.Len(t, file.Tokens, 1)
		for _, token := range file.Tokens {
			assert.Equal(t, yarn.TokenHDFSDelegation, token.Kind)
		}
	})
}

func TestAContainerStartedThroughTheRawStubSurvivesAFailover(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		calls := yarntest.Record[*protocol.StartContainersRequest](m.Cluster)
		m.Launch(spec{}, master.Linger)
		c := m.Obtain(spec{})[0]
		_, err := m.NM.Raw(c.Node).StartContainers(t.Context(), &protocol.StartContainersRequest{
			StartContainerRequest: []*protocol.StartContainerRequest{{
				ContainerToken:         protocol.FromToken(c.Token),
				ContainerLaunchContext: calls()[0].GetStartContainerRequest()[0].GetContainerLaunchContext(),
			}},
		})
		require.NoError(t, err)
		m.Cluster.Restart(yarntest.Outage{})
		m.RunFor(time.Minute)
		assert.Empty(t, m.Completions)
		assert.Len(t, m.Cluster.Held(m.App), 2)
	})
}
