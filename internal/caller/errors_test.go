package caller_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/master"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestEveryClientReportsACancelledContextAlike(t *testing.T) {
	master.Test(t, master.Setup{}, func(t *testing.T, m *master.Master) {
		conf, user := m.Cluster.Config(), auth.New("alice")
		rm, err := client.New(conf, client.Options{Credentials: user, Dial: m.Cluster.Dial})
		require.NoError(t, err)
		defer rm.Close()
		app, err := appsubmit.Attach(t.Context(), rm, m.App)
		require.NoError(t, err)
		logs, err := applogs.New(rm, applogs.Options{})
		require.NoError(t, err)
		defer logs.Close()
		container := m.Launch(amrmclient.RequestSpec{}, master.Linger)[0]
		for _, method := range []string{"getClusterNodes", "getNewApplication", "getContainerStatuses", "finishApplicationMaster"} {
			require.NoError(t, m.Cluster.Inject(yarntest.Fault{Method: method, Delay: time.Minute}))
		}

		check := func(name string, after time.Duration, call func(context.Context) error) {
			cause := errors.New("no longer wanted")
			ctx, cancel := context.WithCancelCause(t.Context())
			if after == 0 {
				cancel(cause)
			}
			time.AfterFunc(max(after, time.Second), func() { cancel(cause) })
			err := call(ctx)
			assert.ErrorIs(t, err, context.Canceled, name)
			assert.ErrorIs(t, err, cause, name)
			assert.NotErrorIs(t, err, yarn.ErrUnreachable, name)
		}
		for _, after := range []time.Duration{0, time.Second} {
			check("Nodes", after, func(ctx context.Context) error { return errorOf(rm.Nodes(ctx)) })
			check("Submit", after, func(ctx context.Context) error {
				return errorOf(appsubmit.Submit(ctx, rm, appsubmit.Spec{Name: "a", Unmanaged: true}))
			})
			check("Wait", after, func(ctx context.Context) error { return errorOf(app.Wait(ctx)) })
			check("Follow", after, func(ctx context.Context) error {
				return errorOf(logs.Follow(ctx, m.App, applogs.Query{}, func(applogs.Chunk) error { return nil }))
			})
			check("Status", after, func(ctx context.Context) error { return errorOf(m.NM.Status(ctx, container)) })
			check("Run", after, m.RM.Run)
		}
		check("Unregister", time.Second, func(ctx context.Context) error {
			return m.RM.Unregister(ctx, amrmclient.Result{Status: yarn.FinalSucceeded})
		})
		for _, location := range []string{"file://" + t.TempDir() + "/a", "webhdfs://absent:9870/a", "hdfs://absent:8020/a"} {
			fsys, name, err := hadoopfs.Open(conf, location, hadoopfs.Options{Credentials: user, Dial: m.Cluster.Dial})
			require.NoError(t, err)
			check(location, 0, func(ctx context.Context) error { return fsys.Create(ctx, name, strings.NewReader("a"), 0o600) })
			require.NoError(t, fsys.Close())
		}
	})
}

func errorOf[T any](_ T, err error) error { return err }
