package amrmclient_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/internal/test/master"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

// Until the ResourceManager confirms that it has stored the result, it may start another attempt,
// which needs the staged files.
func TestStagingStaysUntilUnregisterIsConfirmed(t *testing.T) {
	const finish = "finishApplicationMaster"
	for name, c := range map[string]struct {
		faults          []yarntest.Fault
		succeeds, stays bool
	}{
		"a slow confirmation": {faults: []yarntest.Fault{{Method: finish, Delay: time.Minute}}, succeeds: true},
		"a refusal": {
			faults: []yarntest.Fault{{Method: finish, Delay: time.Minute, Err: &yarn.RemoteError{Class: "AccessControlException", Message: "no"}}},
			stays:  true,
		},
		"a lost reply, and then the attempt is over": {
			faults: []yarntest.Fault{
				{Method: finish, Delay: time.Minute, Drop: true},
				{Method: finish, Err: &yarn.RemoteError{Class: "InvalidToken", Message: "not found"}},
			},
			succeeds: true, stays: true,
		},
	} {
		t.Run(name, func(t *testing.T) {
			staging := t.TempDir()
			staged := func(o *amrmclient.Options) {
				o.Container = &yarnconf.Container{StagingDir: "file://" + filepath.ToSlash(staging)}
			}
			master.Test(t, setup{Options: staged}, func(t *testing.T, m *master.Master) {
				for _, fault := range c.faults {
					require.NoError(t, m.Cluster.Inject(fault))
				}
				done := make(chan error, 1)
				go func() { done <- m.RM.Unregister(t.Context(), amrmclient.Result{Status: yarn.FinalSucceeded}) }()
				time.Sleep(30 * time.Second)
				assert.DirExists(t, staging)

				err := <-done
				assert.Equal(t, c.succeeds, err == nil, err)
				if c.stays {
					assert.DirExists(t, staging)
				} else {
					assert.NoDirExists(t, staging)
				}
			})
		})
	}
}
