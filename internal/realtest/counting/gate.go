//go:build hadoop

package counting

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"sync/atomic"
	"testing"
)

const (
	// earlyWord is all of the file that comes first, and gateWord all of each that waits.
	earlyWord, gateWord = "earlybird", "gatekeeper"
)

// A gate speaks enough WebHDFS to serve two files: /early at once, and /gate when the test says so.
// Workers that reach /gate wait there, which is how a test stops a job halfway.
type gate struct {
	url                 string
	open                chan struct{}
	waiting, earlyReads atomic.Int32
}

func newGate(t *testing.T) *gate {
	g := &gate{open: make(chan struct{})}
	server := httptest.NewServer(g)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	g.url = "webhdfs://localhost:" + port
	return g
}

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch op := r.URL.Query().Get("op"); {
	case op == "GETDELEGATIONTOKEN":
		fmt.Fprint(w, `{"Token":null}`)
	case op == "GETFILESTATUS":
		fmt.Fprint(w, `{"FileStatus":{"type":"FILE"}}`)
	case path.Base(r.URL.Path) == "early":
		g.earlyReads.Add(1)
		fmt.Fprint(w, earlyWord)
	default:
		g.waiting.Add(1)
		defer g.waiting.Add(-1)
		select {
		case <-g.open:
			fmt.Fprint(w, gateWord)
		case <-r.Context().Done():
		}
	}
}
