//go:build hadoop

package ha

import (
	"context"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func TestSubmissionSurvivesAFailoverUnderTheSameID(t *testing.T) {
	c := cluster(t)
	conf, err := yarnconf.LoadDir(c.ConfDir)
	require.NoError(t, err)
	active := c.Active(t)
	defer active.Start(t)

	// The active ResourceManager issues the id, and dies as the submission sets out.
	var kill sync.Once
	var addresses []string
	rm, err := client.New(conf, client.Options{Trace: func(ctx context.Context, call yarn.Call) (context.Context, func(error)) {
		if call.Method == "submitApplication" {
			kill.Do(func() { active.Kill(t) })
			addresses = append(addresses, call.Address)
		}
		return ctx, func(error) {}
	}})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, rm.Close()) })
	issued, err := rm.NewApplication(t.Context())
	require.NoError(t, err)

	sc := yarn.SubmissionContext{ID: issued.ID, Type: "failover-submission", Master: rig.Sleep}
	rig.Submit(t, rm, sc)
	assert.Equal(t, active.Address, addresses[0])
	assert.NotEqual(t, active.Address, addresses[len(addresses)-1])
	rig.Submit(t, rm, sc)

	rig.MasterContainer(t, rm, rig.First(issued.ID))
	reports, err := rm.Applications(t.Context(), client.Filter{Types: []string{sc.Type}})
	require.NoError(t, err)
	require.Len(t, reports, 1, "a repeat starts no second application")
	assert.Equal(t, issued.ID, reports[0].ID)
}

func TestFeaturesThatAreOffSaySo(t *testing.T) {
	rm := rig.Client(t, cluster(t))
	_, err := rm.ResourceProfiles(t.Context())
	assert.ErrorIs(t, err, yarn.ErrNotSupported)
	_, err = rm.Reservations(t.Context(), "default", client.ReservationFilter{})
	assert.ErrorContains(t, err, "Reservation is not enabled")
}
