package master_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/workerlink"
	"github.com/yarnkit/yarnkit/internal/workerlink/pb"
	"github.com/yarnkit/yarnkit/service/internal/controller"
	"github.com/yarnkit/yarnkit/service/internal/master"
	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/service/internal/store"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

var crowd = flag.Int("instances", 100, "the size of the idle service")

// files is the file system of the test that runs.
var files atomic.Pointer[yarntest.FileSystem]

func init() {
	hadoopfs.Register("memory", func(*yarnconf.Config, string, hadoopfs.Options) (hadoopfs.FS, error) { return files.Load(), nil })
}

// A world is a cluster in memory, whose containers run supervisors that have no process.
type world struct {
	*yarntest.Cluster
	t      *testing.T
	app    yarn.ApplicationID
	files  *yarntest.FileSystem
	folder store.Folder
	// calls counts those to Hadoop's daemons, messages those of supervisors, and starts the containers.
	calls, messages, starts atomic.Int64
	masters                 sync.WaitGroup
}

func inBubble(t *testing.T, count int, test func(*world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{t: t, files: yarntest.NewFileSystem(nil)}
		files.Store(w.files)
		w.folder = store.Folder{FS: w.files, Dir: "/services/shop"}
		nodes := []yarntest.Node{{Count: 2 + count/50, Resource: yarn.Resource{MemoryMB: 64 << 10}}}
		w.Cluster = yarntest.Start(t, yarntest.Options{InMemory: true, Nodes: nodes, Run: w.supervise})
		t.Cleanup(w.masters.Wait)
		w.app = w.NewAttempt(t, yarntest.Application{KeepContainers: true}).ID.App
		w.post(plan.Request{Define: &plan.Service{Name: "shop", Spec: json.RawMessage("{}"), Components: []plan.Component{{
			Name: "web", Count: count, Restart: plan.Always, Drain: time.Second, Update: plan.Update{MaxSurge: 1, Deadline: time.Hour},
		}}}})
		test(w)
	})
}

// start plays the current attempt.
func (w *world) start(ctx context.Context) <-chan error {
	done := make(chan error, 1)
	options := master.Options{
		Config: w.Config(), Listen: w.Listen, Folder: "memory:///services/shop", Supervisor: yarn.Launch{Args: []string{"./supervisor"}},
		Container: &yarnconf.Container{Host: "master", StagingDir: "memory:///staging/" + w.app.String()},
		Caller: caller.Options{Credentials: w.CurrentAttempt(w.t, w.app).Credentials, Dial: w.Dial,
			Trace: func(ctx context.Context, _ yarn.Call) (context.Context, func(error)) {
				w.calls.Add(1)
				return ctx, func(error) {}
			}},
	}
	w.masters.Go(func() { done <- master.Run(ctx, options) })
	return done
}

func (w *world) supervise(ctx context.Context, p *yarntest.Process) int {
	w.starts.Add(1)
	dialer, err := workerlink.NewDialer(p.Credentials, p.Dial)
	if !assert.NoError(w.t, err) {
		return 1
	}
	report, address := &pb.InstanceReport{Container: p.ID.String()}, p.Env[workerlink.EnvAddress]
	for !errors.Is(w.attach(ctx, dialer, address, report), io.EOF) && pace.Sleep(ctx, time.Second) == nil {
		if file, err := w.files.Open(ctx, strings.TrimPrefix(p.Env[workerlink.EnvAddressFile], "memory://"), 0, -1); err == nil {
			text, _ := io.ReadAll(file)
			address, _ = strings.TrimSpace(string(text)), file.Close()
		}
	}
	return 0
}

func (w *world) attach(ctx context.Context, dialer *workerlink.Dialer, address string, report *pb.InstanceReport) error {
	conn, err := dialer.Dial(address)
	if err != nil {
		return err
	}
	defer conn.Close()
	stream, err := pb.NewSupervisionClient(conn).Attach(ctx)
	for err == nil {
		_ = stream.Send(report) // Recv tells why it failed.
		w.messages.Add(1)
		var order *pb.InstanceOrder
		for order.GetAssignment() == nil && (order == nil || order.StopGraceMs == nil) && err == nil {
			order, err = stream.Recv()
			w.messages.Add(1)
		}
		var assignment plan.Assignment
		if json.Unmarshal(order.GetAssignment(), &assignment) == nil {
			report.Identity, _ = json.Marshal(assignment.Identity)
			report.Ready = true
		} else if err == nil {
			report.End = &pb.InstanceEnd{Reason: "was told to stop"}
		}
	}
	return err
}

func (w *world) view() store.View {
	view, err := w.folder.Read(w.t.Context(), store.View{})
	require.NoError(w.t, err)
	return view
}

func (w *world) post(r plan.Request) {
	_, err := w.folder.Post(w.t.Context(), w.view().Listing, r)
	require.NoError(w.t, err)
}

func (w *world) awaitStable(count int) {
	w.t.Helper()
	for range 300 {
		time.Sleep(time.Second)
		view := w.view()
		if web := view.Component("web"); web.State == controller.Stable && len(web.Instances) == count {
			return
		}
	}
	require.FailNow(w.t, "the service is not stable", "%+v", w.view().Components)
}

func (w *world) storageCalls() (n int) {
	for _, method := range []string{"Home", "Stat", "ReadDir", "Open", "Create", "MkdirAll", "RemoveAll"} {
		n += w.files.Calls(method)
	}
	return n
}

func TestAnIdleServiceMakesFewCallsWhateverItsSize(t *testing.T) {
	inBubble(t, *crowd, func(w *world) {
		w.start(w.t.Context())
		w.awaitStable(*crowd)
		time.Sleep(70 * time.Second) // The request is removed.
		const seconds = 30
		daemons, storage, messages := w.calls.Load(), w.storageCalls(), w.messages.Load()
		time.Sleep(seconds * time.Second)
		daemons, storage = w.calls.Load()-daemons, w.storageCalls()-storage
		t.Logf("%d instances, in %d s: %d calls to YARN, %d to the file system", *crowd, seconds, daemons, storage)
		assert.Positive(t, daemons)
		assert.LessOrEqual(t, int(daemons)+storage, 4*seconds)
		assert.Equal(t, messages, w.messages.Load())
		assert.Len(t, w.view().Records, 2)
		assert.Empty(t, w.view().Requests)
	})
}

func TestInstancesOutliveAnApplicationMasterThatDiesInAnOutage(t *testing.T) {
	inBubble(t, 3, func(w *world) {
		ctx, kill := context.WithCancel(w.t.Context())
		first := w.start(ctx)
		w.awaitStable(3)

		w.files.Stop(time.Hour)
		require.NoError(t, w.Preempt(w.Held(w.app)[0].ID))
		time.Sleep(time.Minute)
		assert.EqualValues(t, 4, w.starts.Load(), "an instance is replaced without the file system")
		kill()
		require.ErrorIs(t, <-first, context.Canceled)
		require.NoError(t, w.CrashMaster(w.app))
		second := w.start(w.t.Context())

		time.Sleep(time.Hour)
		w.post(plan.Request{Scale: &plan.Scale{Component: "web", Count: 2}})
		w.awaitStable(2)
		assert.EqualValues(t, 4, w.starts.Load())

		w.post(plan.Request{Stop: w.app})
		require.NoError(t, <-second)
		assert.Equal(t, controller.Stopped, w.view().Ending.State)
	})
}

func TestNoInstanceIsStoppedWhileClientsCanStillFindIt(t *testing.T) {
	inBubble(t, 2, func(w *world) {
		w.start(w.t.Context())
		w.awaitStable(2)
		w.post(plan.Request{Scale: &plan.Scale{Component: "web", Count: 1}})
		require.NoError(t, w.files.Inject(yarntest.FileFault{Method: "Create", Times: -1, Err: errors.New("no DataNode is left")}))
		time.Sleep(5 * time.Minute)
		assert.Len(t, w.Held(w.app), 2)
		w.files.ClearFaults()
		w.awaitStable(1)
	})
}

func TestAnApplicationMasterThatHasBeenReplacedLeaves(t *testing.T) {
	inBubble(t, 1, func(w *world) {
		done := w.start(w.t.Context())
		w.awaitStable(1)
		view := w.view()
		name := store.RecordName(view.NextGeneration(), 1, yarn.AttemptID{App: w.app, Seq: 2})
		require.NoError(t, w.folder.WriteRecord(w.t.Context(), name, view.Record))
		assert.ErrorContains(t, <-done, "a later ApplicationMaster")
		assert.Equal(t, name, w.view().Latest())
	})
}

func TestARunningServiceTakesNoSecondDefinition(t *testing.T) {
	inBubble(t, 1, func(w *world) {
		w.start(w.t.Context())
		w.awaitStable(1)
		w.post(plan.Request{Define: &plan.Service{Name: "shop", Spec: json.RawMessage("{}")}})
		w.awaitStable(1)
		view := w.view()
		assert.Contains(t, view.Answers[view.Requests[1]].Refusal, "another definition")
	})
}

func TestABadRequestIsRefusedAndABadRecordEndsTheApplication(t *testing.T) {
	inBubble(t, 1, func(w *world) {
		const request = "request-000000000002-x.json"
		require.NoError(t, w.files.Create(w.t.Context(), "/services/shop/"+request, strings.NewReader(`{"version": 2}`), 0o600))
		ctx, kill := context.WithCancel(w.t.Context())
		first := w.start(ctx)
		w.awaitStable(1)
		assert.Contains(t, w.view().Answers[request].Refusal, "needs a later release")

		kill()
		require.ErrorIs(t, <-first, context.Canceled)
		require.NoError(t, w.CrashMaster(w.app))
		require.NoError(t, w.files.Create(w.t.Context(), "/services/shop/"+w.view().Latest(), strings.NewReader("{"), 0o600))
		require.NoError(t, <-w.start(w.t.Context()))
		status, diagnostics := w.Outcome(w.app)
		assert.Equal(t, yarn.FinalFailed, status)
		assert.Contains(t, diagnostics, "unreadable service file")
	})
}
