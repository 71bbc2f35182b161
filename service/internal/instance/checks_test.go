package instance

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/service/internal/plan"
)

func TestWhenChecksReport(t *testing.T) {
	// up lists the seconds at which the process begins and ceases to answer.
	for name, test := range map[string]struct {
		readiness, liveness bool
		up                  []float64
		want                []string
	}{
		"no checks":         {want: []string{"200ms <nil>"}},
		"a quick start":     {true, true, []float64{0.12}, []string{"50ms down", "150ms <nil>"}},
		"a short outage":    {true, true, []float64{0, 4, 14, 19, 29}, []string{"50ms <nil>"}},
		"a long outage":     {true, false, []float64{0, 4, 15.12}, []string{"50ms <nil>", "15.05s down", "15.15s <nil>"}},
		"a hang":            {false, true, []float64{0, 4}, []string{"200ms <nil>", "15.2s failed its liveness check 3 times: down"}},
		"never ready":       {true, true, nil, []string{"50ms down", "1m0s was not ready within 1m0s: down"}},
		"never taken to be": {true, false, nil, []string{"50ms down"}},
	} {
		synctest.Test(t, func(t *testing.T) {
			start := time.Now()
			p := &probe{Check: plan.Check{Timeout: time.Second, Interval: 5 * time.Second, Failures: 3}, try: func(context.Context) error {
				up := false
				for _, at := range test.up {
					up = up != (time.Since(start).Seconds() >= at)
				}
				if up {
					return nil
				}
				return errors.New("down")
			}}
			c := checks{deadline: time.Minute}
			if test.readiness {
				c.readiness = p
			}
			if test.liveness {
				c.liveness = p
			}
			var got []string
			var last string
			note := func(err error) {
				if state := fmt.Sprint(err); state != last {
					got, last = append(got, fmt.Sprint(time.Since(start), " ", state)), state
				}
			}
			ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
			defer cancel()
			if err := c.run(ctx, note); err != nil {
				note(err)
			}
			assert.Equal(t, test.want, got, name)
		})
	}
}

func TestWhatAProbeAccepts(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("/ok", func(w http.ResponseWriter, r *http.Request) {
		assert.True(t, r.Close, "each check has a connection of its own")
		_, _ = io.WriteString(w, "ok")
	})
	mux.HandleFunc("/redirect", func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, r.FormValue("to"), http.StatusFound) })
	mux.Handle("/loop", http.RedirectHandler("/loop", http.StatusFound))
	mux.HandleFunc("/stall", func(w http.ResponseWriter, r *http.Request) {
		w.(http.Flusher).Flush()
		<-r.Context().Done()
	})
	server, secure := httptest.NewServer(mux), httptest.NewTLSServer(mux)
	defer server.Close()
	defer secure.Close()
	port := server.Listener.Addr().(*net.TCPAddr).Port
	ports, release, err := reservePorts([]string{"closed"})
	require.NoError(t, err)
	defer release()
	ports["http"] = uint32(port)
	// Only the node's own look-up, made once, can resolve this name.
	n := findNode(t.Context(), "127.0.0.1")
	n.name = "node.invalid"

	for _, test := range []struct {
		check plan.Check
		want  string
	}{
		{plan.Check{Port: "http"}, ""},
		{plan.Check{Port: "closed"}, "refused"},
		{plan.Check{Port: strconv.Itoa(port), Path: "ok"}, ""},
		{plan.Check{URL: secure.URL + "/ok"}, ""},
		{plan.Check{Port: "closed", Path: "/?key=hunter2"}, "refused"},
		{plan.Check{Port: "http", Path: "/missing"}, "HTTP status 404"},
		{plan.Check{Port: "http", Path: "/redirect?to=/ok"}, ""},
		{plan.Check{Port: "http", Path: "/redirect?to=/missing", MaxStatus: 399}, ""},
		{plan.Check{Port: "http", Path: "/redirect?to=" + server.URL + "/ok"}, "HTTP status 302"},
		{plan.Check{Port: "http", Path: "/loop"}, "HTTP status 302"},
		{plan.Check{Port: "http", Path: "/stall", Timeout: 50 * time.Millisecond}, "no answer within 50ms"},
	} {
		if test.check.Interval = time.Second; test.check.Timeout == 0 {
			test.check.Timeout = time.Minute
		}
		p, err := newProbe(&test.check, n, ports, func(text string) string { return text })
		require.NoError(t, err)
		assert.NotZero(t, p.ownPort)
		if err := p.check(t.Context()); test.want == "" {
			assert.NoError(t, err, test.check)
		} else if assert.ErrorContains(t, err, test.want, test.check) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}
