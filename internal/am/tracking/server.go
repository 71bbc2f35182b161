package tracking

import (
	"crypto/rand"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// Serve serves a page on listener, which others reach at address, until stop is called. An
// ApplicationMaster cannot tell the web proxy from any other caller, so the page has a secret path
// that only the ResourceManager is told.
func Serve(listener net.Listener, address string, log *slog.Logger, handler func(path string) http.Handler) (trackingURL string, stop func()) {
	path := "/" + rand.Text() + "/"
	server := &http.Server{
		Handler:     handler(path),
		ReadTimeout: 10 * time.Second, WriteTimeout: time.Minute,
		ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
	}
	var serving sync.WaitGroup
	serving.Go(func() { _ = server.Serve(listener) })
	return "http://" + address + path, func() {
		_ = server.Close()
		serving.Wait()
	}
}

// LogsURL returns the NodeManager's page for a container's logs, or nothing if its web address is unknown.
func LogsURL(conf *yarnconf.Config, user, webAddress string, id yarn.ContainerID) string {
	if webAddress == "" {
		return ""
	}
	page := url.URL{Scheme: web.YARNScheme(conf), Host: webAddress}
	return page.JoinPath("node/containerlogs", id.String(), user).String()
}
