package yarntest_test

import (
	"context"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/rpc/failover"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestMain(m *testing.M) {
	yarntest.StandIn(func() {
		conf, err := yarnconf.Load()
		if err == nil {
			var credentials *auth.Credentials
			if credentials, err = auth.Load(conf); err == nil {
				err = succeed(context.Background(), conf, credentials, nil)
			}
		}
		if err != nil {
			fmt.Fprintln(os.Stderr, err)
			os.Exit(1)
		}
	})
	goleak.VerifyTestMain(m)
}

// succeed is the shortest ApplicationMaster.
func succeed(ctx context.Context, conf *yarnconf.Config, credentials *auth.Credentials, dial yarn.Dialer) error {
	token, _ := credentials.Token(yarn.TokenAMRM)
	channel, err := failover.Scheduler(conf, func() yarn.Token { return token }, caller.Options{Dial: dial})
	if err != nil {
		return err
	}
	defer channel.Close()
	rm := protocol.NewApplicationMasterProtocolClient(channel)
	if _, err := rm.RegisterApplicationMaster(ctx, &protocol.RegisterApplicationMasterRequest{}); err != nil {
		return err
	}
	_, err = rm.FinishApplicationMaster(ctx, &protocol.FinishApplicationMasterRequest{
		FinalApplicationStatus: protocol.FinalApplicationStatus_APP_SUCCEEDED.Enum(),
	})
	return err
}

func newClient(t *testing.T, cluster *yarntest.Cluster) *client.Client {
	t.Helper()
	rm, err := client.New(cluster.Config(), client.Options{Credentials: auth.New("ada"), Dial: cluster.Dial})
	require.NoError(t, err)
	t.Cleanup(func() { rm.Close() })
	return rm
}

func submit(t *testing.T, cluster *yarntest.Cluster, master yarn.Launch) yarn.ApplicationID {
	t.Helper()
	report, err := newClient(t, cluster).Submit(t.Context(), yarn.SubmissionContext{Master: master})
	require.NoError(t, err)
	return report.ID
}

func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !done(); time.Sleep(10 * time.Millisecond) {
		require.True(t, time.Now().Before(deadline), "gave up waiting for %s", what)
	}
}

func outcome(t *testing.T, cluster *yarntest.Cluster, app yarn.ApplicationID) (status yarn.FinalStatus, diagnostics string) {
	t.Helper()
	eventually(t, "the application to end", func() bool {
		status, diagnostics = cluster.Outcome(app)
		return status != yarn.FinalUndefined
	})
	return status, diagnostics
}
