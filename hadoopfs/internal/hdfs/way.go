package hdfs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/nameservice"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/store"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/webhdfs"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// FS is one HDFS. It uses the native client unless that cannot reach the cluster and WebHDFS can.
type FS struct {
	native *client
	// heard is closed once a byte has come from an RPC port.
	heard    chan struct{}
	hearOnce sync.Once
	useWeb   atomic.Bool

	mu     sync.Mutex
	web    *webhdfs.FS // made when first needed, so that its settings matter only then
	closed bool
}

// New does no network I/O. The options must be complete.
func New(conf *yarnconf.Config, service *nameservice.Service, options caller.Options) (*FS, error) {
	s, err := readSettings(conf)
	if err != nil {
		return nil, err
	}
	f := &FS{heard: make(chan struct{})}
	hasAddress := slices.ContainsFunc(service.NameNodes, func(node nameservice.NameNode) bool { return node.RPCAddress != "" })
	if !hasAddress && s.transport == transportNative {
		return nil, fmt.Errorf("the name service %s has no address: set %s", service.Name, addressOrigin(conf, service))
	}
	f.useWeb.Store(s.transport == transportWeb || !hasAddress)

	listening := options
	listening.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		conn, err := options.Dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &listeningConn{conn, f}, nil
	}
	if s.transport == transportAuto {
		listening.Logger = slog.New(quietHandler{options.Logger.Handler(), f})
	}
	if f.native, err = newClient(conf, s, service, options, listening); err != nil {
		return nil, err
	}
	if f.useWeb.Load() {
		if _, err := f.webFS(); err != nil {
			return nil, errors.Join(err, f.Close())
		}
	}
	return f, nil
}

// Close implements [store.FS].
func (f *FS) Close() error {
	f.native.close()
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	if f.web == nil {
		return nil
	}
	return f.web.Close()
}

// Transport returns "native" or "webhdfs", whichever reaches the cluster.
func (f *FS) Transport(ctx context.Context) (string, error) {
	return call(ctx, f, "reach", "/",
		func(string) (string, error) {
			// Closed data ports show only in a transfer, which may have been that of another FS.
			if _, ok := fallenBack.Load(f.cluster()); ok {
				return transportWeb, nil
			}
			return transportNative, nil
		},
		func(store.FS) (string, error) { return transportWeb, nil })
}

func (f *FS) webFS() (*webhdfs.FS, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.web == nil {
		if f.closed {
			return nil, fs.ErrClosed
		}
		web, err := webhdfs.New(f.native.conf, "hdfs", f.native.service, f.native.options)
		if err != nil {
			return nil, err
		}
		f.web = web
	}
	return f.web, nil
}

// chooseWay reports whether to use WebHDFS. Any answer from an RPC port, even a refusal, settles
// it for the native client. If neither port answers, the next call asks both again.
func (f *FS) chooseWay(ctx context.Context) (useWeb bool, err error) {
	if f.useWeb.Load() || f.native.transport == transportNative || f.hasHeard() {
		return f.useWeb.Load(), nil
	}
	ctx, cancel := context.WithCancel(ctx)
	var probes sync.WaitGroup
	defer probes.Wait()
	defer cancel()
	probe := func(ask func(context.Context) error) <-chan error {
		result := make(chan error, 1)
		probes.Go(func() { result <- ask(ctx) })
		return result
	}

	var rpcErr, webErr error
	var webResult <-chan error
	rpcResult, webStart := probe(f.askRPC), time.NewTimer(f.headStart())
	defer webStart.Stop()
	for !f.hasHeard() {
		if rpcErr != nil && webErr != nil {
			return false, fmt.Errorf("%w; WebHDFS is no way round: %v", rpcErr, webErr) //nolint:errorlint // The first says what kind of failure it is.
		}
		select {
		case <-f.heard:
		case <-ctx.Done():
			return false, pace.ContextError(ctx)
		case rpcErr = <-rpcResult:
			if webResult == nil {
				webStart.Reset(0)
			}
		case <-webStart.C:
			webResult = probe(f.askWeb)
		case webErr = <-webResult:
			if webErr == nil || errors.Is(webErr, fs.ErrPermission) { // A NameNode is there.
				return f.settle(ctx, webErr)
			}
		}
	}
	return false, nil
}

// settle gives the RPC port a last chance, as the NameNode may have been starting or paused until now.
func (f *FS) settle(ctx context.Context, webErr error) (useWeb bool, err error) {
	brief, cancel := context.WithTimeout(ctx, f.headStart())
	defer cancel()
	rpcErr := f.askRPC(brief)
	switch {
	case f.hasHeard():
		return false, nil
	case ctx.Err() != nil:
		return false, pace.ContextError(ctx)
	case webErr != nil:
		return false, fmt.Errorf("the NameNode's RPC port does not answer, and WebHDFS refuses: %w", webErr)
	}
	f.switchToWeb(ctx, fmt.Errorf("the NameNode's RPC port does not answer: %w", rpcErr))
	return true, nil
}

func (f *FS) askRPC(ctx context.Context) error {
	_, err := f.native.serverDefaults(ctx)
	return err
}

func (f *FS) askWeb(ctx context.Context) error {
	web, err := f.webFS()
	if err == nil {
		_, err = web.Stat(ctx, "/")
	}
	return err
}

// fallenBack holds the clusters that have needed WebHDFS, for as long as their configuration lives.
// One submission opens a file system several times, and should be warned and delayed only once.
var fallenBack sync.Map

type cluster struct {
	conf      weak.Pointer[yarnconf.Config]
	authority string
}

func (f *FS) cluster() cluster { return cluster{weak.Make(f.native.conf), f.native.service.Authority} }

// headStart is how long the RPC port has to answer before the web port is tried, and again after that has answered.
func (f *FS) headStart() time.Duration {
	if _, again := fallenBack.Load(f.cluster()); again {
		return 100 * time.Millisecond
	}
	return time.Second
}

func (f *FS) switchToWeb(ctx context.Context, reason error) {
	f.useWeb.Store(true)
	if _, again := fallenBack.LoadOrStore(f.cluster(), true); again {
		return
	}
	runtime.AddCleanup(f.native.conf, func(key cluster) { fallenBack.Delete(key) }, f.cluster())
	f.native.logger.WarnContext(ctx, "using WebHDFS, which is slower; to skip the check and this warning, set "+keyTransport+" to "+transportWeb,
		"filesystem", f.URL("/"), "reason", reason)
}

func (f *FS) hasHeard() bool {
	select {
	case <-f.heard:
		return true
	default:
		return false
	}
}

// A listeningConn tells its file system when a NameNode has answered.
type listeningConn struct {
	net.Conn
	fs *FS
}

func (c *listeningConn) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	if n > 0 {
		c.fs.hearOnce.Do(func() { close(c.fs.heard) })
	}
	return n, err
}

// A quietHandler drops the warnings about an RPC port that may simply be closed.
type quietHandler struct {
	slog.Handler
	fs *FS
}

func (h quietHandler) Enabled(ctx context.Context, level slog.Level) bool {
	return h.fs.hasHeard() && h.Handler.Enabled(ctx, level)
}
