//go:build hadoop

// Package hdfsrig is what the tests of the HDFS client on real daemons share: a client whose
// network can be broken, content that is checked by its hash, and Java's client as the judge.
package hdfsrig

import (
	"bytes"
	"context"
	_ "embed"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/faultnet"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// MB is a mebibyte.
const MB = 1 << 20

// Client is a file system on a network of its own.
type Client struct {
	hadoopfs.FS
	Network *faultnet.Network
	// Ctx has room for a busy machine, so that a hang fails one test and not the whole run.
	Ctx context.Context

	t        *testing.T
	cluster  *hadoop.Cluster
	lastNode atomic.Pointer[hadoop.Daemon]
	cutAfter atomic.Pointer[bool]

	mu  sync.Mutex
	log strings.Builder
}

// Open returns a client of the cluster's default file system. Nil credentials are the current
// user's. Unless the settings say otherwise, it never falls back to WebHDFS.
func Open(t *testing.T, cluster *hadoop.Cluster, credentials *auth.Credentials, settings hadoop.Settings) *Client {
	t.Helper()
	conf, err := yarnconf.LoadDir(cluster.ConfDir)
	require.NoError(t, err)
	conf = conf.With("yarnkit.hdfs.transport", "native")
	for key, value := range settings {
		conf = conf.With(key, value)
	}
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	t.Cleanup(cancel)
	c := &Client{Network: faultnet.New(nil), Ctx: ctx, t: t, cluster: cluster}
	logger := slog.New(slog.NewTextHandler(logWriter{c}, &slog.HandlerOptions{Level: slog.LevelWarn}))
	c.FS, _, err = hadoopfs.Open(conf, "/", hadoopfs.Options{Credentials: credentials, Logger: logger, Dial: c.dial})
	require.NoError(t, err)
	t.Cleanup(func() {
		require.NoError(t, c.Close())
		if warnings := c.Warnings(); t.Failed() && warnings != "" {
			t.Logf("the client's warnings:\n%.4000s", warnings)
		}
	})
	return c
}

func (c *Client) dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := c.Network.Dial(ctx, network, address)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(c.cluster.DataNodes, func(d *hadoop.Daemon) bool { return d.Address == address })
	if i < 0 {
		return conn, nil
	}
	return &watchedConn{conn, c, c.cluster.DataNodes[i]}, nil
}

// CutAtEndOfBlock breaks the connection that next carries the last packet of a block, just before or after it.
func (c *Client) CutAtEndOfBlock(after bool) { c.cutAfter.Store(&after) }

// A watchedConn leads to a DataNode.
type watchedConn struct {
	net.Conn
	client *Client
	node   *hadoop.Daemon
}

func (c *watchedConn) Write(p []byte) (int, error) {
	c.client.lastNode.Store(c.node)
	const lastAndEmpty = "\x18\x01\x25\x00\x00\x00\x00" // how that packet's header ends
	if bytes.HasSuffix(p, []byte(lastAndEmpty)) {
		if after := c.client.cutAfter.Swap(nil); after != nil {
			// The node's acknowledgement must not get through, however quick it is.
			_ = c.SetReadDeadline(time.Unix(1, 0))
			defer c.Close()
			if !*after {
				return 0, net.ErrClosed
			}
		}
	}
	return c.Conn.Write(p)
}

// LastDataNode returns the DataNode to which the client last sent anything.
func (c *Client) LastDataNode() *hadoop.Daemon {
	c.t.Helper()
	node := c.lastNode.Load()
	require.NotNil(c.t, node, "the client has used no DataNode")
	return node
}

// Warnings returns what the client has logged.
func (c *Client) Warnings() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.log.String()
}

type logWriter struct{ *Client }

func (w logWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(p)
}

//go:embed testdata/Files.java
var filesSource []byte

// Java carries out commands with Hadoop's own client, as the superuser, and returns a line
// for each. testdata/Files.java lists the commands.
func Java(t *testing.T, cluster *hadoop.Cluster, commands ...string) []string {
	t.Helper()
	return JavaAs(t, cluster.AsSuperuser("Files"), commands...)
}

// JavaAs is [Java] with the flags and environment of program.
func JavaAs(t *testing.T, program hadoop.Program, commands ...string) []string {
	t.Helper()
	program.Source, program.Class, program.Args = filepath.Join(t.TempDir(), "Files.java"), "Files", commands
	require.NoError(t, os.WriteFile(program.Source, filesSource, 0o644))
	lines := strings.Split(strings.TrimSpace(program.Run(t)), "\n")
	require.Len(t, lines, len(commands))
	return lines
}
