package appsubmit_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func keyed(key string) appsubmit.Spec {
	spec := withFiles()
	spec.Key = key
	return spec
}

func (r *rig) live() []yarn.ApplicationID {
	r.t.Helper()
	reports, err := r.rm.Applications(r.t.Context(), client.Filter{States: []yarn.AppState{yarn.AppAccepted, yarn.AppRunning}})
	require.NoError(r.t, err)
	var ids []yarn.ApplicationID
	for _, report := range reports {
		ids = append(ids, report.ID)
	}
	return ids
}

func TestAKeyFindsTheUsersLiveApplication(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	first, again := r.submit(keyed("Nightly")), r.submit(keyed("Nightly"))
	assert.Equal(t, first.ID(), again.ID())
	assert.Equal(t, []bool{false, true}, []bool{first.Existing(), again.Existing()})
	assert.Len(t, r.staged(), 1)
	assert.False(t, r.submit(keyed("nightly")).Existing())

	bob, err := client.New(r.Config(), client.Options{Credentials: auth.New("bob")})
	require.NoError(t, err)
	defer bob.Close()
	bobs, err := appsubmit.Submit(t.Context(), bob, keyed("Nightly"))
	require.NoError(t, err)
	assert.False(t, bobs.Existing())

	require.NoError(t, again.Kill(t.Context(), ""))
	assert.False(t, r.submit(keyed("Nightly")).Existing())
}

func TestASlowSubmitterYieldsToOneThatOvertookIt(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	var quick *appsubmit.App
	slow := r.hooked(func(string) (err error) {
		quick, err = appsubmit.Submit(t.Context(), r.rm, keyed("k"))
		return err
	})
	slow.Key, slow.Files = "k", nil
	assert.Equal(t, r.submit(slow).ID(), quick.ID())
	assert.Equal(t, []yarn.ApplicationID{quick.ID()}, r.live())
	assert.Equal(t, []string{quick.ID().String()}, r.staged())
}

func TestTheHigherIDWithdrawsFromARace(t *testing.T) {
	for name, delays := range map[string][2]time.Duration{
		"the higher id arrives last and sees the lower":  {2 * time.Second, 5 * time.Second},
		"the higher id arrives first and sees no rivals": {5 * time.Second, 2 * time.Second},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := newRig(t, yarntest.Options{InMemory: true, Run: idle})
				var apps [2]*appsubmit.App
				for i, delay := range delays {
					require.NoError(t, r.Inject(yarntest.Fault{Method: "submitApplication", Delay: delay}))
					go func() {
						var err error
						apps[i], err = appsubmit.Submit(t.Context(), r.rm, keyed("k"))
						assert.NoError(t, err)
					}()
					time.Sleep(time.Second)
				}
				time.Sleep(time.Minute)
				synctest.Wait()
				lower := apps[0].ID()
				assert.Equal(t, []yarn.ApplicationID{lower}, r.live())

				time.AfterFunc(time.Minute, func() { assert.NoError(t, apps[0].Kill(t.Context(), "the end")) })
				report, err := apps[1].Wait(t.Context())
				require.ErrorContains(t, err, "the end")
				assert.Equal(t, lower, report.ID)
				assert.Equal(t, lower, apps[1].ID())
				assert.True(t, apps[1].Existing())
			})
		})
	}
}
