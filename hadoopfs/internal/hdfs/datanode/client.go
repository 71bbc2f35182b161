// Package datanode speaks the protocol of a DataNode's data port, over which
// blocks are read and written.
//
// A connection opens with an optional SASL login, and then carries a request and
// packets of data with their checksums. This package talks to the nodes that it is
// given, once. Choosing nodes and trying again are the caller's work.
package datanode

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/internal/rpc/sasl"
	"github.com/yarnkit/yarnkit/yarn"
)

// dialTimeout leaves room for two lost packets. A host that is switched off costs this long.
const dialTimeout = 5 * time.Second

// Config is what a [Client] needs. All its fields must be set.
type Config struct {
	// Name is the client's name at the NameNode.
	Name   string
	Dial   yarn.Dialer
	Logger *slog.Logger
	// UseHostname dials DataNodes by name, not by IP address.
	UseHostname bool
	// Timeout is how long a DataNode may stay silent.
	Timeout time.Duration
	// Kerberos says that the cluster has it, and so that DataNodes may ask for a login.
	Kerberos bool
	// Protection is dfs.data.transfer.protection, and RPCProtection is hadoop.rpc.protection.
	Protection, RPCProtection sasl.Levels
	// EncryptionKey returns the key for dfs.encrypt.data.transfer, or nil if that is off.
	// It never returns the key given as refused.
	EncryptionKey func(ctx context.Context, refused *pb.DataEncryptionKey) (*pb.DataEncryptionKey, error)
}

// Client is safe for concurrent use.
type Client struct {
	config    Config
	idle      pool
	connected atomic.Bool
	warnOnce  sync.Once
}

// New returns a client. It does no network I/O.
func New(config Config) *Client { return &Client{config: config} }

// Close closes the connections that are not in use, and keeps no further ones.
func (c *Client) Close() { c.idle.close() }

// HasConnected reports whether any DataNode's data port has ever accepted a connection.
func (c *Client) HasConnected() bool { return c.connected.Load() }

// WebPortIsOpen reports whether the node's web server accepts a connection.
func (c *Client) WebPortIsOpen(ctx context.Context, node *pb.DatanodeInfo) bool {
	id := node.GetId()
	for _, port := range []uint32{id.GetInfoPort(), id.GetInfoSecurePort()} {
		if port == 0 {
			continue
		}
		// WebHDFS always redirects to the name.
		if raw, err := c.dial(ctx, joinPort(id.GetHostName(), port)); err == nil {
			raw.Close()
			return true
		}
	}
	return false
}

func (c *Client) address(node *pb.DatanodeInfo) string {
	return joinPort(c.host(node), node.GetId().GetXferPort())
}

func (c *Client) host(node *pb.DatanodeInfo) string {
	if c.config.UseHostname {
		return node.GetId().GetHostName()
	}
	return node.GetId().GetIpAddr()
}

func joinPort(host string, port uint32) string {
	return net.JoinHostPort(host, strconv.FormatUint(uint64(port), 10))
}

func (c *Client) dial(ctx context.Context, address string) (net.Conn, error) {
	limit := min(dialTimeout, c.config.Timeout)
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	raw, err := c.config.Dial(ctx, "tcp", address)
	if err == nil {
		return raw, nil
	}
	if ctx.Err() != nil {
		err = fmt.Errorf("no connection within %v", limit)
	} else if op, ok := errors.AsType[*net.OpError](err); ok {
		err = op.Err // The caller names the address.
	}
	return nil, &rpc.NetworkError{Err: err}
}

// ErrChecksum is matched by the error for a replica whose bytes are not those that were written.
var ErrChecksum = errors.New("the replica is damaged: a checksum does not match")

// An Error is the failure of one DataNode, which another may not share.
type Error struct {
	Node    *pb.DatanodeInfo
	Address string
	Err     error
}

func (e *Error) Error() string { return "the DataNode at " + e.Address + ": " + e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }

// Is matches [yarn.ErrUnreachable] if the node gave no answer.
func (e *Error) Is(target error) bool { return target == yarn.ErrUnreachable && isNetwork(e.Err) }

func isNetwork(err error) bool {
	_, ok := errors.AsType[*rpc.NetworkError](err)
	return ok
}

// blame makes err a failure of node, unless the caller has given up.
func (c *Client) blame(ctx context.Context, node *pb.DatanodeInfo, err error) error {
	if ctx.Err() != nil {
		return pace.ContextError(ctx)
	}
	return &Error{Node: node, Address: c.address(node), Err: err}
}
