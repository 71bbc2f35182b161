package timeline

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

var app = yarn.ApplicationID{Cluster: 1700000000000, Seq: 1}

// oneConnection is a listener for a connection that is already open.
type oneConnection struct{ net.Conn }

func (l *oneConnection) Accept() (conn net.Conn, _ error) {
	if conn, l.Conn = l.Conn, nil; conn == nil {
		return nil, net.ErrClosed
	}
	return conn, nil
}

func (*oneConnection) Close() error   { return nil }
func (*oneConnection) Addr() net.Addr { return &net.TCPAddr{} }

// withServer runs test against a server on pipes, in a bubble of time.
func withServer(t *testing.T, handler http.HandlerFunc, test func(*testing.T, *Client)) {
	synctest.Test(t, func(t *testing.T) {
		conf := yarnconf.New(map[string]string{"yarn.timeline-service.enabled": "true", "yarn.timeline-service.hostname": "history"})
		pages, err := web.New(conf, caller.Options{Credentials: auth.New("alice"), Dial: func(context.Context, string, string) (net.Conn, error) {
			near, far := net.Pipe()
			_ = http.Serve(&oneConnection{far}, handler) // It returns at once, and serves the connection on.
			return near, nil
		}})
		require.NoError(t, err)
		defer pages.Close()
		test(t, New(conf, pages))
	})
}

func reply(text string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) }
}

const record = `{"name":2026,"user":"alice","appState":"FINISHED","finalAppStatus":"FAILED","host":"N/A","rpcPort":-1,"progress":100.0,
	"currentAppAttemptId":"appattempt_1700000000000_0001_-00001","applicationTags":"b,a","diagnosticsInfo":null,"finishedTime":"5"}`

func TestReportInEveryVersionsShape(t *testing.T) {
	for _, text := range []string{record, `{"app":` + record + `}`} {
		withServer(t, reply(text), func(t *testing.T, c *Client) {
			got, err := c.Recall(t.Context(), app, yarn.ErrApplicationNotFound)
			require.NoError(t, err)
			require.Equal(t, yarn.ApplicationReport{
				ID: app, Name: "2026", User: "alice", Tags: []string{"a", "b"},
				State: yarn.AppFinished, FinalStatus: yarn.FinalFailed, Progress: 1, Finished: time.UnixMilli(5),
			}, got)
		})
	}
}

func TestOnlyAnAnswerMeansNotFound(t *testing.T) {
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	for name, test := range map[string]struct {
		handler http.HandlerFunc
		kind    error
		words   string
	}{
		"unknown":     {status(http.StatusNotFound), yarn.ErrApplicationNotFound, "no record of it either"},
		"never ended": {reply(`{"appState":"RUNNING"}`), yarn.ErrApplicationNotFound, "last saw it RUNNING"},
		"refused":     {status(http.StatusForbidden), yarn.ErrAccessDenied, "403"},
		"frozen":      {func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, yarn.ErrUnreachable, "history:8188: waited for 30s"},
		"broken":      {status(http.StatusInternalServerError), nil, "500"},
		"no report":   {reply(`{}`), nil, "is no report"},
	} {
		t.Run(name, func(t *testing.T) {
			withServer(t, test.handler, func(t *testing.T, c *Client) {
				_, err := c.Recall(t.Context(), app, yarn.ErrApplicationNotFound)
				require.ErrorContains(t, err, test.words)
				for _, kind := range []error{yarn.ErrApplicationNotFound, yarn.ErrAccessDenied, yarn.ErrUnreachable, context.DeadlineExceeded} {
					if kind == test.kind { //nolint:errorlint // these are the sentinels themselves
						require.ErrorIs(t, err, kind)
					} else {
						require.NotErrorIs(t, err, kind)
					}
				}
			})
		})
	}
}

func TestServerThatHearsOfTheEndLate(t *testing.T) {
	var heard time.Time
	handler := func(w http.ResponseWriter, r *http.Request) {
		if time.Now().Before(heard) {
			reply(`{"appState":"RUNNING"}`)(w, r)
		} else {
			reply(record)(w, r)
		}
	}
	withServer(t, handler, func(t *testing.T, c *Client) {
		heard = time.Now().Add(3 * time.Second)
		got, err := c.Recall(t.Context(), app, yarn.ErrApplicationNotFound)
		require.NoError(t, err)
		require.Equal(t, yarn.AppFinished, got.State)
	})
}

func FuzzReplies(f *testing.F) {
	f.Add(record)
	f.Add(`{"app":{"container":{"containerId":"container_1_0001_01_000001","containerState":"COMPLETE","assignedNodeId":"n:1"}}}`)
	f.Fuzz(func(t *testing.T, text string) {
		var decoded struct {
			application
			Container web.List[container]
		}
		if unwrap(json.RawMessage(text), "app", &decoded) != nil {
			return
		}
		for _, c := range decoded.Container {
			require.Equal(t, c.ContainerID, c.describe(yarn.ContainerID{}).ID)
		}
		report, _ := decoded.report(app)
		_, err := json.Marshal(report.Progress)
		require.NoError(t, err)
	})
}
