package appsubmit_test

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"log"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/yarnkit/yarnkit/appsubmit"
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
		if err := describeContainer(); err != nil {
			log.Fatal(err)
		}
	})
	goleak.VerifyTestMain(m)
}

// seen is what the test binary finds when it runs as an ApplicationMaster.
type seen struct {
	Args          []string
	User, Setting string
	Container     *yarnconf.Container
	Contents      map[string][]byte
}

// describeContainer succeeds with a seen as its diagnostics.
func describeContainer() error {
	conf, confErr := yarnconf.Load()
	container, containerErr := yarnconf.LoadContainer()
	if err := errors.Join(confErr, containerErr); err != nil {
		return err
	}
	credentials, err := auth.Load(conf)
	if err != nil {
		return err
	}
	s := seen{os.Args, credentials.User(), conf.Get("my.setting"), container, map[string][]byte{}}
	for _, name := range os.Args[1:] {
		if s.Contents[name], err = os.ReadFile(name); err != nil {
			return err
		}
	}
	text, err := json.Marshal(s)
	if err != nil {
		return err
	}
	return finish(context.Background(), conf, credentials, nil, protocol.FinalApplicationStatus_APP_SUCCEEDED, string(text))
}

// finish is the shortest ApplicationMaster. It leaves staging for appsubmit to remove.
func finish(ctx context.Context, conf *yarnconf.Config, credentials *auth.Credentials, dial yarn.Dialer,
	status protocol.FinalApplicationStatus, diagnostics string,
) error {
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
	_, err = rm.FinishApplicationMaster(ctx, &protocol.FinishApplicationMasterRequest{FinalApplicationStatus: &status, Diagnostics: &diagnostics})
	return err
}

// rig is an embedded cluster with a client of the user "ada".
type rig struct {
	*yarntest.Cluster
	t           *testing.T
	rm          *client.Client
	credentials *auth.Credentials
	staging     string
}

func newRig(t *testing.T, options yarntest.Options) *rig {
	t.Helper()
	r := &rig{Cluster: yarntest.Start(t, options), t: t, credentials: auth.New("ada")}
	r.staging = r.Config().Get("yarnkit.staging-dir")
	var err error
	r.rm, err = client.New(r.Config(), client.Options{Credentials: r.credentials, Dial: r.Dial})
	require.NoError(t, err)
	t.Cleanup(func() { r.rm.Close() })
	return r
}

// idle makes every container wait to be killed.
func idle(ctx context.Context, _ *yarntest.Process) int {
	<-ctx.Done()
	return 143
}

func (r *rig) submit(spec appsubmit.Spec) *appsubmit.App {
	r.t.Helper()
	app, err := appsubmit.Submit(r.t.Context(), r.rm, spec)
	require.NoError(r.t, err)
	return app
}

// staged lists the staging folder.
func (r *rig) staged() []string {
	r.t.Helper()
	entries, err := os.ReadDir(r.staging)
	if !errors.Is(err, fs.ErrNotExist) {
		require.NoError(r.t, err)
	}
	var names []string
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// nothingIsLeft checks that no file is staged and no application lives.
func (r *rig) nothingIsLeft() {
	r.t.Helper()
	require.Empty(r.t, r.staged())
	reports, err := r.rm.Applications(r.t.Context(), client.Filter{})
	require.NoError(r.t, err)
	for _, report := range reports {
		require.True(r.t, report.State.Ended(), "%v is %v", report.ID, report.State)
	}
}

// wire submits spec and returns the application submission context as the ResourceManager got it.
func (r *rig) wire(spec appsubmit.Spec) (*appsubmit.App, *protocol.ApplicationSubmissionContext) {
	r.t.Helper()
	submissions := yarntest.Record[*protocol.SubmitApplicationRequest](r.Cluster)
	app := r.submit(spec)
	return app, submissions()[0].GetApplicationSubmissionContext()
}
