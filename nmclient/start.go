package nmclient

import (
	"context"
	"errors"

	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/wire/launch"
	"github.com/yarnkit/yarnkit/internal/wire/phrase"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// StartAsync asks the container's node to run l, and returns at once. The caller may then change or
// reuse l. The container gets the ApplicationMaster's tokens, except those that only the
// ApplicationMaster may use.
//
// An error means that nothing was done and no callback follows: l is invalid, or the container
// was started before or has had its completion.
func (c *Client) StartAsync(container yarn.Container, l yarn.Launch) error {
	return c.start(context.Background(), container, l, func(started Started, err error) {
		c.link.Starts.End(container.ID, err,
			c.report(OpStart, started.Container, err, func(ctx context.Context) { c.handler.OnContainerStarted(ctx, started) }))
	})
}

// Start is [Client.StartAsync], but waits for the NodeManager to accept the launch. If the node
// refuses it, or ctx ends first, the container is released.
func (c *Client) Start(ctx context.Context, container yarn.Container, l yarn.Launch) (Started, error) {
	var started Started
	done := make(chan error, 1)
	err := c.start(ctx, container, l, func(outcome Started, err error) {
		c.link.Starts.End(container.ID, err, nil)
		started = outcome
		done <- err
	})
	if err != nil {
		return Started{}, err
	}
	if err := <-done; err != nil {
		return Started{}, wrap(OpStart, container, err)
	}
	return started, nil
}

func (c *Client) start(ctx context.Context, container yarn.Container, l yarn.Launch, done func(Started, error)) error {
	launchContext, err := c.launchContext(l)
	if err != nil {
		return wrap(OpStart, container, err)
	}
	ctx, abort := context.WithCancelCause(ctx)
	current, err := c.link.Starts.Begin(container.ID, abort)
	if err != nil {
		abort(nil)
		return wrap(OpStart, container, err)
	}
	started := Started{Container: current}
	c.enqueue(ctx, current, func(ctx context.Context, node stub) (err error) {
		// The tokens are read last, as they may have been refreshed while the start waited.
		launchContext.Tokens = c.tokenFile()
		started.ServiceData, err = c.sendStart(ctx, node, current, launchContext)
		return err
	}, func(err error) {
		done(started, err)
		abort(nil)
	})
	return nil
}

func (c *Client) sendStart(ctx context.Context, node stub, container yarn.Container, launchContext *protocol.ContainerLaunchContext) (map[string][]byte, error) {
	reply, err := node.StartContainers(ctx, &protocol.StartContainersRequest{
		StartContainerRequest: []*protocol.StartContainerRequest{{
			ContainerLaunchContext: launchContext,
			ContainerToken:         protocol.FromToken(container.Token),
		}},
	})
	err = am.FirstFailure("startContainers", reply.GetFailedRequests(), err)
	// A start is not idempotent. This is the answer to a retry whose first reply was lost.
	if am.Says(err, phrase.Relaunch, phrase.AlreadyRunning) {
		if _, statusErr := sendStatus(ctx, node, container.ID); statusErr == nil || am.Says(statusErr, phrase.RecentlyStopped) {
			err = nil
		} else {
			err = errors.Join(err, statusErr)
		}
	}
	if err != nil {
		return nil, err
	}
	c.link.Tokens.Prove(container.Node)
	var services map[string][]byte
	for _, service := range reply.GetServicesMetaData() {
		if services == nil {
			services = map[string][]byte{}
		}
		services[service.GetKey()] = service.GetValue()
	}
	return services, nil
}

// launchContext leaves the tokens to the caller.
func (c *Client) launchContext(l yarn.Launch) (*protocol.ContainerLaunchContext, error) {
	launchContext, err := launch.Context(l, nil)
	if err == nil && len(launchContext.ApplicationAcls) == 0 {
		launchContext.ApplicationAcls = c.link.Starts.ACLs()
	}
	return launchContext, err
}

func (c *Client) tokenFile() []byte { return c.credentials.WorkerTokenFile().Marshal() }
