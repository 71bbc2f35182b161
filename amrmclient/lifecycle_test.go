package amrmclient_test

import (
	"context"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/format/containerlist"
	"github.com/yarnkit/yarnkit/internal/test/master"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

var (
	succeeded    = amrmclient.Result{Status: yarn.FinalSucceeded, Diagnostics: "all done"}
	lostRegister = yarntest.Fault{Method: "registerApplicationMaster", After: true, Drop: true}
	keeping      = yarntest.Application{KeepContainers: true}
)

func assertSucceeded(t *testing.T, m *master.Master) {
	t.Helper()
	status, diagnostics := m.Cluster.Outcome(m.App)
	assert.Equal(t, yarn.FinalSucceeded, status)
	assert.Contains(t, diagnostics, "all done")
}

func TestAProcessWithoutTheAttemptsTokenIsTold(t *testing.T) {
	_, err := amrmclient.New(yarnconf.New(nil), amrmclient.HandlerFuncs{}, amrmclient.Options{Credentials: auth.New("alice")})
	assert.ErrorContains(t, err, "not an ApplicationMaster")
}

func TestALostRegisterReplyCountsAsRegisteredAndTheTypesAreLookedUp(t *testing.T) {
	gpu := yarn.Resource{}.With(yarn.ResourceGPU, 1)
	master.Test(t, setup{Cluster: yarntest.Options{Nodes: []yarntest.Node{{Resource: gpu}}}, Unregistered: true}, func(t *testing.T, m *master.Master) {
		require.NoError(t, m.Cluster.Inject(lostRegister))
		require.NoError(t, m.Register())
		assert.Equal(t, "root.default", m.RM.Cluster().Queue)
		assert.EqualValues(t, 1, m.Obtain(spec{Resource: gpu})[0].Resource.Get(yarn.ResourceGPU))
	})
}

func TestUnregisterInsideACallbackPollsUntilConfirmed(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		replies := yarntest.Record[*protocol.FinishApplicationMasterResponse](m.Cluster)
		assert.ErrorIs(t, m.RM.Unregister(t.Context(), amrmclient.Result{}), yarn.ErrInvalidRequest)
		m.RM.Post(func(ctx context.Context) { assert.NoError(t, m.RM.Unregister(ctx, succeeded)) })
		require.NoError(t, m.RM.Run(t.Context()))

		assert.False(t, replies()[0].GetIsUnregistered())
		assert.True(t, replies()[len(replies())-1].GetIsUnregistered())
		assertSucceeded(t, m)
		_, err := m.RM.Request(spec{})
		assert.ErrorIs(t, err, amrmclient.ErrClosed)
		assert.NoError(t, m.RM.Unregister(t.Context(), succeeded))
	})
}

func TestUnregisterRegistersAgainWithARestartedResourceManager(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		m.RunFor(time.Minute)
		m.Cluster.Restart(yarntest.Outage{})
		require.NoError(t, m.RM.Unregister(t.Context(), succeeded))
		assertSucceeded(t, m)
	})
}

func TestUnregisterSurvivesItsLostReply(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		require.NoError(t, m.Cluster.Inject(yarntest.Fault{Method: "finishApplicationMaster", After: true, Drop: true, Times: 2}))
		require.NoError(t, m.RM.Unregister(t.Context(), succeeded))
		assertSucceeded(t, m)
	})
}

func TestContainersAreListedAndStagingGoesOnlyWithUnregister(t *testing.T) {
	logs, staging := t.TempDir(), t.TempDir()
	inContainer := func(o *amrmclient.Options) {
		o.Container = &yarnconf.Container{LogDir: logs, StagingDir: "file://" + filepath.ToSlash(staging)}
	}
	master.Test(t, setup{Options: inContainer}, func(t *testing.T, m *master.Master) {
		container := m.Launch(spec{}, master.Succeed)[0]
		m.Settle()
		list, err := os.ReadFile(filepath.Join(logs, containerlist.FileName))
		require.NoError(t, err)
		assert.Contains(t, string(list), container.ID.String()+" "+container.Node.String())

		next := m.Next()
		assert.DirExists(t, staging, "the next attempt needs it")
		require.NoError(t, next.Register())
		require.NoError(t, next.RM.Unregister(t.Context(), succeeded))
		assert.NoDirExists(t, staging)
	})
}

func TestRunEndsWhenTheAttemptIsOver(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		require.NoError(t, m.Cluster.CrashMaster(m.App))
		assert.ErrorIs(t, m.RM.Run(t.Context()), yarn.ErrAttemptNotFound)
		assert.ErrorIs(t, m.RM.Unregister(t.Context(), succeeded), yarn.ErrAttemptNotFound)
	})
}

func TestCloseNeitherUnregistersNorStopsContainers(t *testing.T) {
	master.Test(t, setup{Application: keeping}, func(t *testing.T, m *master.Master) {
		m.Launch(spec{Count: 2}, master.Linger)
		m.RM.Post(func(context.Context) {
			assert.NoError(t, m.NM.Close())
			assert.NoError(t, m.RM.Close())
		})
		assert.ErrorIs(t, m.RM.Run(t.Context()), amrmclient.ErrClosed)
		time.Sleep(time.Minute)
		status, _ := m.Cluster.Outcome(m.App)
		assert.Equal(t, yarn.FinalUndefined, status)
		assert.Len(t, m.Cluster.Held(m.App), 2)
	})
}

func TestTheNextAttemptAdoptsSurvivorsAndHearsOfThoseThatEndedMeanwhile(t *testing.T) {
	master.Test(t, setup{Application: keeping}, func(t *testing.T, m *master.Master) {
		survivor := m.Launch(spec{}, master.Linger)[0]
		brief := m.Launch(spec{}, master.Nap)[0]
		next := m.Next()
		time.Sleep(2 * master.NapTime)
		require.NoError(t, next.Register())
		next.Settle()
		m.Cluster.Restart(yarntest.Outage{})
		next.Settle()

		require.Len(t, next.Survivors, 1, "listed again after the restart, but reported once")
		assert.Equal(t, survivor.ID, next.Survivors[0].ID)
		require.Len(t, next.Missed, 1)
		assert.Equal(t, brief.ID, next.Missed[0].ID)
		assert.True(t, next.Missed[0].Succeeded())

		require.NoError(t, next.NM.Stop(t.Context(), next.Survivors[0]))
		next.Settle()
		assert.Equal(t, []yarn.ExitCause{yarn.ExitStopped}, causes(next))
		assert.Nil(t, next.Completions[0].Request)
	})
}

func TestLateSurvivorsAreDeliveredOrIfUnheardReleased(t *testing.T) {
	for name, heard := range map[string]bool{"heard": true, "unheard": false} {
		listen := func(o *amrmclient.Options) {
			if !heard {
				o.OnSurvivors = nil
			}
		}
		t.Run(name, func(t *testing.T) {
			master.Test(t, setup{Application: keeping, Options: listen}, func(t *testing.T, m *master.Master) {
				m.Launch(spec{}, master.Linger)
				next := m.Next()
				m.Cluster.Restart(yarntest.Outage{Rejoin: time.Minute})
				require.NoError(t, next.Register())
				require.Empty(t, next.Survivors)
				next.RunFor(2 * time.Minute)

				want := map[bool]int{true: 1}[heard]
				assert.Len(t, next.Survivors, want)
				assert.Len(t, m.Cluster.Held(m.App), want)
				assert.Empty(t, next.Completions)
				assert.Empty(t, next.Missed)
			})
		})
	}
}

func TestALostListOfSurvivorsLeavesThemToTheNextAttempt(t *testing.T) {
	master.Test(t, setup{Application: keeping}, func(t *testing.T, m *master.Master) {
		m.Launch(spec{Count: 2}, master.Linger)
		second := m.Next()
		require.NoError(t, m.Cluster.Inject(lostRegister))
		require.ErrorIs(t, second.Register(), amrmclient.ErrSurvivorsLost)

		third := second.Next()
		require.NoError(t, third.Register())
		assert.Len(t, third.Survivors, 2)
	})
}

func TestALostRegisterReplyIsHarmlessToALaterAttemptThatKeepsNothing(t *testing.T) {
	master.Test(t, setup{}, func(t *testing.T, m *master.Master) {
		second := m.Next()
		require.NoError(t, m.Cluster.Inject(lostRegister))
		require.NoError(t, second.Register())
		assert.Len(t, second.Obtain(spec{}), 1)
	})
}
