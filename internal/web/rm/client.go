// Package rm asks the ResourceManager's REST API for the few things that its
// RPC protocol does not tell.
package rm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"

	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// Client is safe for concurrent use.
type Client struct {
	conf   *yarnconf.Config
	web    *web.Client
	active atomic.Int32 // index of the ResourceManager that answered last
}

// New returns a client that calls through web.
func New(conf *yarnconf.Config, web *web.Client) *Client {
	return &Client{conf: conf, web: web}
}

// get calls the REST service.
func (c *Client) get(ctx context.Context, path string, reply any) error {
	return c.getAt(ctx, "/ws/v1/cluster"+path, nil, reply)
}

// getAt asks each ResourceManager once. A standby answers with a redirect.
func (c *Client) getAt(ctx context.Context, path string, query url.Values, reply any) error {
	managers, err := c.conf.ResourceManagers(yarnconf.ServiceWeb)
	if err != nil {
		return err
	}
	var inactive web.NoneActive
	var refusal error
	first := int(c.active.Load())
	for i := range managers {
		index := (first + i) % len(managers)
		target := url.URL{Scheme: web.YARNScheme(c.conf), Host: managers[index].Address, Path: path}
		resp, err := c.web.Do(ctx, web.Request{Method: http.MethodGet, URL: target, Query: query})
		if err == nil {
			err = web.DecodeJSON(resp, reply)
		}
		if err == nil || ctx.Err() != nil {
			c.active.Store(int32(index))
			return err
		}
		if isInactive(err) {
			inactive = append(inactive, err)
		} else {
			refusal = err
		}
	}
	if err = refusal; err == nil {
		err = inactive
	}
	return fmt.Errorf("the ResourceManager's web service (yarn.resourcemanager.webapp.address): %w", err)
}

// isInactive reports whether err comes from a ResourceManager that is down or is a standby.
func isInactive(err error) bool {
	if reply, ok := errors.AsType[*web.StatusError](err); ok {
		return reply.Status < http.StatusBadRequest || reply.Status == http.StatusServiceUnavailable
	}
	return errors.Is(err, yarn.ErrUnreachable)
}

// Attempt is the place of an attempt's ApplicationMaster, which the ResourceManager
// remembers after its container has ended.
type Attempt struct {
	Master     yarn.ContainerID // zero if none was granted
	Node       yarn.NodeID
	WebAddress string
	// Blacklist holds the hosts and racks that the ApplicationMaster has ruled out.
	Blacklist []string
}

// Attempts returns an application's attempts, oldest first.
func (c *Client) Attempts(ctx context.Context, app yarn.ApplicationID) ([]Attempt, error) {
	var reply struct {
		AppAttempts struct {
			AppAttempt web.List[struct{ ContainerID, NodeID, NodeHTTPAddress, BlacklistedNodes string }]
		}
	}
	if err := c.get(ctx, "/apps/"+app.String()+"/appattempts", &reply); err != nil {
		return nil, err
	}
	var attempts []Attempt
	for _, a := range reply.AppAttempts.AppAttempt {
		// Both ids are empty until a container is granted.
		master, _ := yarn.ParseContainerID(a.ContainerID)
		node, _ := yarn.ParseNodeID(a.NodeID)
		blacklist := strings.Fields(strings.ReplaceAll(a.BlacklistedNodes, ",", " "))
		attempts = append(attempts, Attempt{master, node, a.NodeHTTPAddress, blacklist})
	}
	return attempts, nil
}

// Ping reports whether a ResourceManager's web service lets the caller in.
func (c *Client) Ping(ctx context.Context) error { return c.get(ctx, "/info", &struct{}{}) }
