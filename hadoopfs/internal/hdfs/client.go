package hdfs

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	mathrand "math/rand/v2"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/datanode"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/kms"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/nameservice"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/kerberos"
	"github.com/yarnkit/yarnkit/internal/rpc/failover"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// defaultsLifetime is how long the NameNode's settings are trusted to stay as they were.
const defaultsLifetime = time.Hour

// A client speaks HDFS's own protocols and nothing else. It is safe for concurrent use.
type client struct {
	settings
	conf    *yarnconf.Config
	service *nameservice.Service
	options caller.Options
	logger  *slog.Logger
	// name holds the leases of the files that this client writes.
	name string

	channel   *failover.Channel
	nameNode  pb.ClientNamenodeProtocolClient
	dataNodes *datanode.Client
	suspects  suspects

	defaults      atomic.Pointer[fetchedDefaults]
	encryptionKey atomic.Pointer[pb.DataEncryptionKey]
	renewed       atomic.Int64 // when the lease last was, in Unix nanoseconds

	mu        sync.Mutex
	keyServer *kms.Client // made when first needed
}

type fetchedDefaults struct {
	*pb.FsServerDefaults
	at time.Time
}

// newClient does no network I/O. It reaches the NameNodes with nameNodeOptions, and all else with options.
func newClient(conf *yarnconf.Config, s settings, service *nameservice.Service, options, nameNodeOptions caller.Options) (*client, error) {
	c := &client{settings: s, conf: conf, service: service, options: options, logger: options.Logger, name: "yarnkit_" + rand.Text()}
	nodes := failover.NameNodes{Origin: addressOrigin(conf, service), Budget: s.maxWait, Token: c.heldToken}
	for _, node := range service.NameNodes {
		if node.RPCAddress != "" {
			nodes.Addresses = append(nodes.Addresses, node.RPCAddress)
		}
	}
	// This spreads clients over Routers, all of which are active.
	if conf.Bool(keyRandomOrder+"."+service.Name, conf.Bool(keyRandomOrder, false)) {
		mathrand.Shuffle(len(nodes.Addresses), reflect.Swapper(nodes.Addresses))
	}
	var err error
	if c.channel, err = failover.NameNode(conf, nodes, nameNodeOptions); err != nil {
		return nil, err
	}
	c.nameNode = pb.NewClientNamenodeProtocolClient(c.channel)
	c.dataNodes = datanode.New(datanode.Config{
		Name:          c.name,
		Dial:          options.Dial,
		Logger:        options.Logger,
		UseHostname:   conf.Bool("dfs.client.use.datanode.hostname", false),
		Timeout:       s.socketTimeout,
		Kerberos:      kerberos.Enabled(conf),
		Protection:    s.protection,
		RPCProtection: s.rpcProtection,
		EncryptionKey: c.transferKey,
	})
	return c, nil
}

// addressOrigin names what gave the NameNodes' addresses.
func addressOrigin(conf *yarnconf.Config, service *nameservice.Service) string {
	switch node := service.NameNodes[0]; {
	case service.Name != "":
		return nameservice.KeyRPCAddress + node.KeySuffix
	case node.Foreign:
		return "the URL (if it names a name service, the configuration lacks dfs.ha.namenodes." + service.Authority + ")"
	case conf.Source("fs.defaultFS") == yarnconf.SourceDefault:
		return "the URL"
	}
	return "the URL, or fs.defaultFS"
}

func (c *client) close() {
	_ = c.channel.Close() // It returns nil.
	c.dataNodes.Close()
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.keyServer != nil {
		c.keyServer.Close()
	}
}

func (c *client) url(name string) string { return "hdfs://" + c.service.Authority + name }

// serverDefaults returns the NameNode's own settings.
func (c *client) serverDefaults(ctx context.Context) (*pb.FsServerDefaults, error) {
	if known := c.defaults.Load(); known != nil && time.Since(known.at) < defaultsLifetime {
		return known.FsServerDefaults, nil
	}
	reply, err := c.nameNode.GetServerDefaults(ctx, new(pb.GetServerDefaultsRequest))
	if err != nil {
		return nil, err
	}
	c.defaults.Store(&fetchedDefaults{reply.GetServerDefaults(), time.Now()})
	return reply.GetServerDefaults(), nil
}

// transferKey is [datanode.Config.EncryptionKey].
func (c *client) transferKey(ctx context.Context, refused *pb.DataEncryptionKey) (*pb.DataEncryptionKey, error) {
	defaults, err := c.serverDefaults(ctx)
	if err != nil || !defaults.GetEncryptDataTransfer() {
		return nil, err
	}
	if key := c.encryptionKey.Load(); key != nil && key != refused && time.Now().UnixMilli() < int64(key.GetExpiryDate()) {
		return key, nil
	}
	reply, err := c.nameNode.GetDataEncryptionKey(ctx, new(pb.GetDataEncryptionKeyRequest))
	switch {
	case errors.Is(err, yarn.ErrNotSupported):
		return nil, fmt.Errorf("%w: dfs.encrypt.data.transfer needs a key that a Router does not give out: %w", errNoDataPort, err)
	case err != nil:
		return nil, err
	case reply.GetDataEncryptionKey() == nil:
		return nil, errors.New("dfs.encrypt.data.transfer is on, but the NameNode has no key for it: it needs dfs.block.access.token.enable too")
	}
	c.encryptionKey.Store(reply.GetDataEncryptionKey())
	return reply.GetDataEncryptionKey(), nil
}
