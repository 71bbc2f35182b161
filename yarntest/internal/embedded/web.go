package embedded

import (
	"encoding/json"
	"net"
	"net/http"
	"time"
)

// A webServer serves the part of a daemon's REST interface that yarnkit reads.
type webServer struct{ http.Server }

func newWebServer(routes map[string]http.HandlerFunc) server {
	mux := http.NewServeMux()
	for pattern, handler := range routes {
		mux.Handle(pattern, handler)
	}
	return &webServer{http.Server{Handler: mux, ReadHeaderTimeout: time.Minute}}
}

func (s *webServer) ServeConn(conn net.Conn) { _ = s.Serve(&oneConnection{conn: conn}) }

func (s *webServer) Close() { _ = s.Server.Close() }

// Disconnect leaves web connections alone: they carry no token that could go stale.
func (s *webServer) Disconnect() {}

// oneConnection is a listener that is closed once it has yielded its connection.
type oneConnection struct {
	conn  net.Conn
	taken bool
}

func (l *oneConnection) Accept() (net.Conn, error) {
	if l.taken {
		return nil, net.ErrClosed
	}
	l.taken = true
	return l.conn, nil
}

func (l *oneConnection) Addr() net.Addr { return l.conn.LocalAddr() }
func (l *oneConnection) Close() error   { return nil }

// An object is a piece of a REST reply.
type object map[string]any

func writeJSON(w http.ResponseWriter, value object) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}
