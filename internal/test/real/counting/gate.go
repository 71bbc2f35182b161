//go:build hadoop

package counting

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
)

const (
	// earlyWord is all of the file that comes first, and gateWord all of each that waits.
	earlyWord, gateWord = "earlybird", "gatekeeper"
	// gateFiles is more than the workers take in a batch each, so that none gets past them.
	gateFiles = 1100
)

// A gate speaks enough WebHDFS to serve the file /early at once, and those in /gate when the test
// says so. Workers wait there, which is how a test stops a job halfway.
type gate struct {
	url                 string
	open                chan struct{}
	waiting, earlyReads atomic.Int32
}

// newGate serves on host, which the nodes must be able to reach.
func newGate(t *testing.T, host string) *gate {
	g := &gate{open: make(chan struct{})}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, "0"))
	require.NoError(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: g}}
	server.Start()
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	_, port, _ := net.SplitHostPort(server.Listener.Addr().String())
	g.url = "webhdfs://" + net.JoinHostPort(host, port)
	return g
}

func (g *gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch op := r.URL.Query().Get("op"); {
	case op == "GETDELEGATIONTOKEN":
		fmt.Fprint(w, `{"Token":null}`)
	case op == "LISTSTATUS":
		entries := slices.Repeat([]string{`{"type":"FILE","pathSuffix":"file"}`}, gateFiles)
		fmt.Fprintf(w, `{"FileStatuses":{"FileStatus":[%s]}}`, strings.Join(entries, ","))
	case op == "GETFILESTATUS" && path.Base(r.URL.Path) == "gate":
		fmt.Fprint(w, `{"FileStatus":{"type":"DIRECTORY"}}`)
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
