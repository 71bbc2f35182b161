package appmaster_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

// A lost container is replaced without using up a try. If a failed start were too, a job on a
// cluster that refuses every launch would never end.
func TestAFailedStartIsNoFreeTry(t *testing.T) {
	for name, j := range map[string]job{
		"pool": numbers(5, appmaster.PoolOptions{MaxWorkers: 2}, results{}),
		"gang": func(ctx context.Context, m *appmaster.Master) error {
			return m.RunGang(ctx, appmaster.GangOptions{Size: 2})
		},
	} {
		for _, exception := range []string{"YarnException", "InvalidAuxServiceException"} {
			t.Run(name+" "+exception, func(t *testing.T) {
				inBubble(t, nil, squares(0), func(t *testing.T, w *world) {
					starts := yarntest.Record[*protocol.StartContainersRequest](w.Cluster)
					refusal := &yarn.RemoteError{Class: exception, Message: "not today"}
					require.NoError(t, w.Inject(yarntest.Fault{Method: "startContainers", Times: 20, Err: refusal}))

					assert.ErrorContains(t, w.run(j), "not today")
					assert.Empty(t, starts(), "it gave up before the refusals ran out")
				})
			})
		}
	}
}
