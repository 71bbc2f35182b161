package conformance

import (
	"context"
	"os"
	"strconv"
	"strings"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/test/faultnet"
	"github.com/yarnkit/yarnkit/nmclient"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

var clientCases = cases{
	"each container's exit code comes back": func(s *session) {
		a := s.newApp()
		a.register()
		for i, status := range a.runAll(3, func(i int) yarn.Launch {
			return yarn.Launch{Script: "exit $N", Env: map[string]string{"N": strconv.Itoa(i)}}
		}) {
			assert.Equal(s, i, status.ExitCode)
		}
		a.unregister()
	},

	"logs outlive their application": func(s *session) {
		spec := s.newManaged("echo to stdout > <LOG_DIR>/stdout; echo to stderr > <LOG_DIR>/stderr")
		spec.MaxAppAttempts = new(int32(1))
		id := s.submit(spec)
		s.awaitState(id, protocol.YarnApplicationState_FAILED)

		reader := must(applogs.New(s.client, applogs.Options{}))(s)
		defer reader.Close()
		read := func(tail int64) map[string]string {
			logs := map[string]string{}
			must(reader.Read(s.ctx, id, applogs.Query{Files: []string{"stdout", "stderr"}, Tail: tail}, func(chunk applogs.Chunk) error {
				logs[chunk.File] += string(chunk.Data)
				return nil
			}))(s)
			return logs
		}
		assert.Equal(s, map[string]string{"stdout": "to stdout\n", "stderr": "to stderr\n"}, read(0))
		assert.Equal(s, map[string]string{"stdout": "out\n", "stderr": "err\n"}, read(4))
	},

	"a lost register reply is made up for": func(s *session) {
		a := s.newApp()
		a.network.LoseReply("registerApplicationMaster")
		a.register()
		a.runOnceEach(1)
		a.unregister()
	},

	"lost allocate replies lose no ask and no grant": func(s *session) {
		a := s.newApp()
		a.register()
		for range 6 {
			a.network.LoseReply("allocate")
		}
		a.onStart = func() { a.network.LoseReply("allocate") }
		a.runOnceEach(3)
		a.unregister()
	},

	"a lost start reply does not run the container twice": func(s *session) {
		a := s.newApp()
		a.register()
		a.onStart = func() { a.network.LoseReply("startContainers") }
		a.runOnceEach(1)
		a.unregister()
	},

	"a lost finish reply still ends the application": func(s *session) {
		a := s.newApp()
		a.register()
		a.network.LoseReply("finishApplicationMaster")
		a.unregister()
	},

	"a strict request for a rack is served": func(s *session) {
		a := s.newApp()
		a.register()
		a.spec = amrmclient.RequestSpec{Racks: []string{"/east"}, StrictLocality: true}
		a.runOnceEach(2)
		east := s.nodes()["/east"].GetNodeId().Value()
		assert.Equal(s, []yarn.NodeID{east, east}, a.placed)
		a.unregister()
	},

	"a launch that no node can accept is the task's fault": func(s *session) {
		a := s.newApp()
		a.register()
		a.nm = must(nmclient.New(a.rm, nil, nmclient.Options{}))(s) // one that expects errors
		defer a.nm.Close()
		status := a.runAll(1, func(int) yarn.Launch {
			return yarn.Launch{Script: "true", ServiceData: map[string][]byte{"shuffle": {1}}}
		})[0]
		assert.Equal(s, yarn.ExitLaunchInvalid, status.Cause)
		assert.Contains(s, status.Diagnostics, "shuffle")
		a.unregister()
	},

	"a failed ApplicationMaster's traceback comes back once, and intact": func(s *session) {
		const traceback = "Traceback:\n  File a\n    f()\n  File a\n    f()\n\nRecursionError"
		file := s.scratch("traceback")
		require.NoError(s, os.WriteFile(file, []byte(traceback+"\n"), 0o600))
		spec := s.newManaged("cat " + file + " > <LOG_DIR>/stderr; exit 1")
		spec.MaxAppAttempts = new(int32(1))
		id := s.submit(spec)
		s.awaitState(id, protocol.YarnApplicationState_FAILED)

		err := &appsubmit.FailedError{Report: must(s.client.Application(s.ctx, id))(s)}
		assert.Equal(s, id.String()+" failed: its ApplicationMaster failed (exit code 1):\n"+traceback,
			strings.ReplaceAll(err.Error(), "\n\t", "\n"), err.Report.Diagnostics)
	},

	"a bad request fails alone": func(s *session) {
		a := s.newApp()
		a.register()
		must(a.rm.Request(amrmclient.RequestSpec{Count: 2, Partition: "nowhere"}))(s)
		a.runOnceEach(1)
		require.Len(s, a.rejections, 1)
		assert.ErrorIs(s, a.rejections[0].Err, yarn.ErrInvalidPartition)
		assert.Equal(s, 2, a.rejections[0].Count)
		a.unregister()
	},
}

// An app is an unmanaged ApplicationMaster on the public clients, behind a faulty network.
type app struct {
	*session
	amrmclient.HandlerFuncs
	network    *faultnet.Network
	rm         *amrmclient.Client
	nm         *nmclient.Client
	spec       amrmclient.RequestSpec
	onStart    func()
	placed     []yarn.NodeID
	rejections []amrmclient.Rejection
}

func (s *session) newApp() *app {
	a := &app{session: s, network: faultnet.New(nil), onStart: func() {}}
	credentials := auth.New(user)
	credentials.AddToken(s.unmanaged(s.newSubmission()).token)
	a.rm = must(amrmclient.New(s.Config, a, amrmclient.Options{
		Credentials: credentials, Dial: a.network.Dial,
		OnRejected: func(_ context.Context, r amrmclient.Rejection) { a.rejections = append(a.rejections, r) },
	}))(s)
	s.Cleanup(func() { _ = a.rm.Close() })
	a.nm = must(nmclient.New(a.rm, nmclient.HandlerFuncs{Error: func(_ context.Context, err *nmclient.Error) { s.Error(err) }}, nmclient.Options{}))(s)
	s.Cleanup(func() { _ = a.nm.Close() })
	return a
}

func (a *app) register() { must(a.rm.Register(a.ctx, amrmclient.RegisterOptions{}))(a.session) }

// runAll runs n containers, and returns their statuses in the order of their launches.
func (a *app) runAll(n int, launch func(i int) yarn.Launch) []yarn.ContainerStatus {
	ctx, stop := context.WithCancel(a.ctx)
	defer stop()
	index, statuses, ended := map[yarn.ContainerID]int{}, make([]yarn.ContainerStatus, n), 0
	a.Allocated = func(_ context.Context, allocations []amrmclient.Allocation) {
		for _, allocation := range allocations {
			i := len(index)
			index[allocation.Container.ID] = i
			a.placed = append(a.placed, allocation.Container.Node)
			a.onStart()
			assert.NoError(a, a.nm.StartAsync(allocation.Container, launch(i)))
		}
	}
	a.Completed = func(_ context.Context, completions []amrmclient.Completion) {
		for _, completion := range completions {
			statuses[index[completion.Container.ID]] = completion.Status
			if ended++; ended == n {
				stop()
			}
		}
	}
	a.spec.Count = n
	must(a.rm.Request(a.spec))(a.session)
	require.ErrorIs(a, a.rm.Run(ctx), context.Canceled)
	require.Len(a, index, n)
	a.until("nothing to be held", func() bool {
		return a.report(a.rm.Attempt().App).GetAppResourceUsage().GetNumUsedContainers() == 0
	})
	return statuses
}

// runOnceEach counts the runs from a file that the containers write.
func (a *app) runOnceEach(n int) {
	runs := a.scratch("runs")
	for _, status := range a.runAll(n, func(int) yarn.Launch { return yarn.Launch{Script: "echo >> " + runs} }) {
		assert.Equal(a, yarn.ExitSucceeded, status.Cause, status.Diagnostics)
	}
	assert.Len(a, must(os.ReadFile(runs))(a.session), n)
}

func (a *app) unregister() {
	require.NoError(a, a.rm.Unregister(a.ctx, amrmclient.Result{Status: yarn.FinalSucceeded}))
	a.until("the application to succeed", func() bool {
		return must(a.client.Application(a.ctx, a.rm.Attempt().App))(a.session).Succeeded()
	})
	assert.Zero(a, a.network.PendingLosses(), "a reply that was to be lost never came")
}
