package amrmclient

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/format/manifest"
	"github.com/yarnkit/yarnkit/internal/tokens"
	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/internal/wire/phrase"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// RegisterOptions say how clients reach the ApplicationMaster. All are optional.
type RegisterOptions struct {
	// Host defaults to that of the ApplicationMaster's container.
	Host string
	// RPCPort is that of the application's own service, if it has one.
	RPCPort int
	// TrackingURL is the page that the ResourceManager's web proxy shows for the application.
	TrackingURL string
	// Constraints apply to every container that is requested with the tag that is their key.
	Constraints map[string]yarn.Constraint
}

// Registration is what an attempt takes over from earlier ones.
type Registration struct {
	// Survivors are running containers of earlier attempts. They are now this attempt's: each gets
	// a completion, and none counts against a request. See also [Options.OnSurvivors].
	Survivors []yarn.Container
}

// Register announces the ApplicationMaster to the ResourceManager and starts the heartbeats. They go
// on until Unregister or Close, even if ctx ends. No callback runs before [Client.Run].
//
// If it fails with [ErrSurvivorsLost], exit without unregistering. After any other error, including
// the end of ctx, it may be called again.
func (c *Client) Register(ctx context.Context, options RegisterOptions) (Registration, error) {
	call, err := c.registerCall(options)
	if err != nil {
		return Registration{}, err
	}
	if err := c.beginRegistering(call); err != nil {
		return Registration{}, err
	}
	reply, err := c.registerFirst(ctx, call)

	c.mu.Lock()
	defer c.mu.Unlock()
	if err = cmp.Or(context.Cause(c.life), err); err != nil {
		c.phase = unregistered
		return Registration{}, fmt.Errorf("registering %v: %w", c.id, err)
	}
	c.phase, c.lastEvent = registered, time.Now()
	c.absorbRegistration(reply)
	var survivors []yarn.Container
	for _, m := range reply.GetContainersFromPreviousAttempts() {
		h := c.ledger.adopt(convert.Container(m))
		c.handOver(h)
		survivors = append(survivors, h.container)
	}
	c.spawn(func() { c.stop(c.heartbeat()) })
	c.spawn(c.lookUpRacks)
	c.spawn(c.audit)
	c.spawn(c.flushList)
	c.spawn(c.keepTokens)
	return Registration{Survivors: survivors}, nil
}

// keepTokens fetches fresh file system tokens for as long as the attempt lives, if it has a keytab.
func (c *Client) keepTokens() {
	keeper := tokens.Start(c.conf, c.caller)
	<-c.life.Done()
	keeper.Close()
}

func (c *Client) registerCall(options RegisterOptions) (*protocol.RegisterApplicationMasterRequest, error) {
	if options.Host == "" && c.options.Container != nil {
		options.Host = c.options.Container.Host
	}
	call := &protocol.RegisterApplicationMasterRequest{
		Host:        &options.Host,
		RpcPort:     new(int32(cmp.Or(options.RPCPort, -1))),
		TrackingUrl: &options.TrackingURL,
	}
	for _, tag := range slices.Sorted(maps.Keys(options.Constraints)) {
		constraint, err := convert.FromConstraint(options.Constraints[tag], "")
		if err != nil {
			return nil, fmt.Errorf("%w: the constraint for %q: %w", yarn.ErrInvalidRequest, tag, err)
		}
		if constraint != nil {
			call.PlacementConstraints = append(call.PlacementConstraints,
				&protocol.PlacementConstraintMapEntry{AllocationTags: []string{tag}, PlacementConstraint: constraint})
		}
	}
	return call, nil
}

func (c *Client) beginRegistering(call *protocol.RegisterApplicationMasterRequest) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.phase != unregistered {
		return errors.New("amrmclient: Register was already called")
	}
	c.phase, c.registration = registering, proto.CloneOf(call)
	return nil
}

// registerFirst registers. If the reply was lost, it looks up what it can on the ResourceManager's
// client port.
func (c *Client) registerFirst(ctx context.Context, call *protocol.RegisterApplicationMasterRequest) (*protocol.RegisterApplicationMasterResponse, error) {
	reply, err := c.scheduler.RegisterApplicationMaster(ctx, call)
	if !alreadyRegistered(err) {
		return reply, err
	}
	// If it is not known whether containers are kept, assume so: wasting an attempt is better than
	// losing track of them.
	if c.id.Seq > 1 && c.conf.Bool(manifest.KeepContainersKey, true) {
		return nil, ErrSurvivorsLost
	}
	c.log.Warn("already registered, so the reply was lost; going on without it")
	c.lookUpCluster(ctx)
	return nil, nil
}

// registerAgain tells a restarted ResourceManager all that its predecessor knew.
func (c *Client) registerAgain() error {
	c.log.Warn("the ResourceManager has restarted or failed over; registering again")
	c.mu.Lock()
	call := proto.CloneOf(c.registration)
	c.mu.Unlock()
	reply, err := retryUnclassified(c, false, func() (*protocol.RegisterApplicationMasterResponse, error) {
		return c.scheduler.RegisterApplicationMaster(c.life, call)
	})
	if err != nil && !alreadyRegistered(err) {
		return fmt.Errorf("registering again: %w", err)
	}

	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastEvent = time.Now()
	c.absorbRegistration(reply)
	c.table.Restore()
	c.blacklist.restore()
	c.restoreContainers()
	c.absorbSurvivors(reply.GetContainersFromPreviousAttempts())
	c.log.Info("registered again", "containers", len(c.ledger.held))
	return nil
}

// absorbRegistration applies a reply, which is nil if it was lost.
func (c *Client) absorbRegistration(reply *protocol.RegisterApplicationMasterResponse) {
	if reply == nil {
		return
	}
	c.nodeTokens.Store(reply.GetNmTokensFromPreviousAttempts())
	c.acls = reply.GetApplicationAcls()
	c.cluster.Queue = reply.GetQueue()
	c.cluster.ResourceTypes = convert.ResourceTypes(reply.GetResourceTypes())
	c.cluster.ResourceProfiles = convert.ResourceProfiles(reply.GetResourceProfiles(), c.cluster.ResourceTypes)
	// A ResourceManager that has just taken over knows only some nodes, and so too low a maximum.
	c.cluster.MaxResource = c.cluster.MaxResource.Max(reply.GetMaximumCapability().Value())
}

func alreadyRegistered(err error) bool { return am.Says(err, phrase.AlreadyRegistered) }

func notRegistered(err error) bool {
	return exceptionOf(err) == "ApplicationMasterNotRegisteredException"
}

// exceptionOf returns the simple class name of a daemon's refusal, or "".
func exceptionOf(err error) string {
	if remote, ok := errors.AsType[*yarn.RemoteError](err); ok {
		return remote.Exception()
	}
	return ""
}
