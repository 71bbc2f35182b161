package failover

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/internal/rpc/sasl"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// The protocols, by the names of their services.
const (
	clientProtocol    = "ApplicationClientProtocol"
	masterProtocol    = "ApplicationMasterProtocol"
	containerProtocol = "ContainerManagementProtocol"
	nameNodeProtocol  = "ClientNamenodeProtocol"
)

// A target is all that a Channel knows of its daemon. It never changes.
type target struct {
	daemon    string // as messages name it
	service   string
	addresses []string
	origin    string // of the addresses, for messages; empty if they came from the cluster
	// usualPorts is for the message about a wrong port.
	usualPorts string

	// login says how to log in at an address, at the moment of dialling.
	login func(ctx context.Context, address string) rpc.Login
	// advise says what to do about a refusal, or returns "".
	advise func(error) string
	// follow, if set, gives the token that an open connection must have been made with.
	follow func() yarn.Token
	// probe, if set, is a method without arguments that only the active daemon answers.
	probe string

	// patient is whether to keep trying a daemon that has never answered.
	patient        bool
	budget         time.Duration
	connectTimeout time.Duration
	timeouts       rpc.Timeouts
	protection     sasl.Levels
}

// Client returns a channel to the ResourceManager's client port.
func Client(conf *yarnconf.Config, options caller.Options) (*Channel, error) {
	options, err := options.Complete(conf)
	if err != nil {
		return nil, err
	}
	t, err := resourceManager(conf, yarnconf.ServiceClient, "yarn.resourcemanager.address")
	if err != nil {
		return nil, err
	}
	user, err := newUserLogin(conf, options.Credentials, t.protection)
	if err != nil {
		return nil, err
	}
	user.principalKey, user.daemon = "yarn.resourcemanager.principal", t.daemon
	user.token = func(_ context.Context, address string) yarn.Token {
		return delegationToken(options.Credentials.Tokens(), address)
	}
	t.service, t.patient = clientProtocol, len(t.addresses) > 1
	t.login, t.advise = user.at, user.advise
	return newChannel(t, options), nil
}

// Scheduler returns an ApplicationMaster's channel to the ResourceManager. It calls token at each dial.
func Scheduler(conf *yarnconf.Config, token func() yarn.Token, options caller.Options) (*Channel, error) {
	t, err := resourceManager(conf, yarnconf.ServiceScheduler, "yarn.resourcemanager.scheduler.address")
	if err != nil {
		return nil, err
	}
	t.service, t.timeouts.Idle = masterProtocol, 0
	t.useToken(token)
	return newChannel(t, options), nil
}

// NodeManager returns an ApplicationMaster's channel to a node. It calls token before
// each try and dials anew when that has changed, as a NodeManager refuses to start
// containers over a connection whose token has grown old.
func NodeManager(conf *yarnconf.Config, node yarn.NodeID, token func() yarn.Token, options caller.Options) (*Channel, error) {
	t, err := newTarget(conf, "yarn.client.nodemanager-connect.max-wait-ms", "yarn.rpc.nm-command-timeout", time.Minute)
	if err != nil {
		return nil, err
	}
	t.daemon, t.service, t.addresses, t.follow = "NodeManager", containerProtocol, []string{node.String()}, token
	t.useToken(token)
	return newChannel(t, options), nil
}

func resourceManager(conf *yarnconf.Config, service yarnconf.Service, key string) (*target, error) {
	managers, err := conf.ResourceManagers(service)
	if err != nil {
		return nil, err
	}
	t, err := newTarget(conf, "yarn.resourcemanager.connect.max-wait.ms", "ipc.client.rpc-timeout.ms", 2*time.Minute)
	if err != nil {
		return nil, err
	}
	for _, manager := range managers {
		t.addresses = append(t.addresses, manager.Address)
	}
	t.daemon, t.origin = "ResourceManager", origin(conf, key, managers[0].ID)
	t.usualPorts = "clients use port 8032, and ApplicationMasters 8030"
	return t, nil
}

// origin names the setting that gave a ResourceManager's address, and its file.
func origin(conf *yarnconf.Config, key, id string) string {
	if id != "" {
		id = "." + id
	}
	for _, key := range []string{key + id, "yarn.resourcemanager.hostname" + id} {
		switch source := conf.Source(key); source {
		case "", yarnconf.SourceDefault:
		case yarnconf.SourceProgram:
			return key
		default:
			return key + " in " + source
		}
	}
	return key + ", which is not set"
}

func newTarget(conf *yarnconf.Config, budgetKey, timeoutKey string, defaultTimeout time.Duration) (*target, error) {
	var errs []error
	millis := func(key string) time.Duration {
		d, err := conf.Duration(key, 0, time.Millisecond)
		errs = append(errs, err)
		return d
	}
	// Hadoop reads 0 as no limit, with which a silent daemon would hang a call for ever.
	limit := func(key string, fallback time.Duration) time.Duration { return cmp.Or(max(millis(key), 0), fallback) }
	t := &target{
		budget:         millis(budgetKey),
		connectTimeout: limit("ipc.client.connect.timeout", 20*time.Second),
		timeouts: rpc.Timeouts{
			Call: limit(timeoutKey, defaultTimeout),
			Idle: limit("ipc.client.connection.maxidletime", 10*time.Second),
		},
	}
	if t.budget < 0 {
		t.budget = math.MaxInt64
	}
	if conf.Bool("ipc.client.ping", true) {
		t.timeouts.Ping = limit("ipc.ping.interval", time.Minute)
	}
	var err error
	t.protection, err = sasl.ParseLevels(conf.Get("hadoop.rpc.protection"))
	return t, errors.Join(append(errs, err)...)
}

func (t *target) useToken(token func() yarn.Token) {
	t.patient = true
	t.login = func(context.Context, string) rpc.Login { return rpc.Login{Token: token(), Protection: t.protection} }
	t.advise = func(err error) string {
		if _, refused := errors.AsType[*rpc.NoLoginError](err); refused && token().IsZero() {
			return fmt.Sprintf("there is no token for this %s", t.daemon)
		}
		return ""
	}
}

func newChannel(t *target, options caller.Options) *Channel {
	options = options.WithoutLogin()
	c := &Channel{target: t, dial: options.Dial, trace: options.Trace, logger: options.Logger}
	c.lifetime, c.stop = context.WithCancel(context.Background())
	return c
}
