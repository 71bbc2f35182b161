package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/yarnkit/yarnkit/service"
)

// serve is one instance. By the time of its SIGTERM it has left the endpoints, so it only has to
// finish the requests that it has begun.
func serve() error {
	mux := http.NewServeMux()
	mux.HandleFunc("GET /{$}", greet)
	mux.HandleFunc("GET /peers", listPeers)
	server := &http.Server{
		Addr:    net.JoinHostPort(os.Getenv("NM_HOST"), os.Getenv("PORT_HTTP")),
		Handler: mux, ReadHeaderTimeout: 10 * time.Second,
	}

	stopping, cancel := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer cancel()
	failed := make(chan error, 1)
	go func() { failed <- server.ListenAndServe() }()
	select {
	case err := <-failed:
		return err
	case <-stopping.Done():
		return server.Shutdown(context.Background())
	}
}

func greet(w http.ResponseWriter, _ *http.Request) {
	fmt.Fprintln(w, os.Getenv("GREETING"), "from", os.Getenv("COMPONENT_INSTANCE_NAME"))
}

func listPeers(w http.ResponseWriter, r *http.Request) {
	peers, err := service.Lookup(r.Context(), "web")
	if err != nil {
		http.Error(w, err.Error(), http.StatusServiceUnavailable)
		return
	}
	fmt.Fprintln(w, strings.Join(peers, "\n"))
}
