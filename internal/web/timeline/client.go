// Package timeline asks the Timeline Server (versions 1 and 1.5) about applications that
// have ended. It keeps them long after the ResourceManager has forgotten them.
package timeline

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	// replyTimeout keeps a frozen server from holding up a caller for minutes.
	replyTimeout = 30 * time.Second
	// maxLag is how long the server may take to hear that an application has ended.
	maxLag = 10 * time.Second
)

var (
	// ErrDisabled says that the configuration names no Timeline Server.
	ErrDisabled = errors.New("the cluster has no Timeline Server of version 1 or 1.5")
	errUnknown  = errors.New("the Timeline Server has no record of it")
)

// Client is safe for concurrent use.
type Client struct {
	conf *yarnconf.Config
	web  *web.Client
}

// New returns a client that calls through web.
func New(conf *yarnconf.Config, web *web.Client) *Client { return &Client{conf, web} }

// URL returns the root of the server's application history service, or [ErrDisabled].
func (c *Client) URL() (url.URL, error) {
	address, err := c.conf.TimelineServer()
	if err == nil && address == "" {
		err = ErrDisabled
	}
	return url.URL{Scheme: web.YARNScheme(c.conf), Host: address, Path: "/ws/v1/applicationhistory"}, err
}

// Recall returns the last report of an application for which the ResourceManager has
// answered notFound. The error wraps notFound if there is no Timeline Server, if it has no
// record either, or if its record stops before the application's end; that record is
// then returned too. A server that fails to answer proves nothing, and its error does not.
func (c *Client) Recall(ctx context.Context, id yarn.ApplicationID, notFound error) (report yarn.ApplicationReport, err error) {
	deadline := time.Now().Add(maxLag)
	err = pace.Poll(ctx, func() (done, changed bool, err error) {
		var app application
		if err = c.get(ctx, "/apps/"+id.String(), "app", &app); err == nil {
			report, err = app.report(id)
		}
		return report.State.Ended() || time.Now().After(deadline), false, err
	})
	switch {
	case ctx.Err() != nil:
		return report, pace.ContextError(ctx)
	case errors.Is(err, ErrDisabled):
		return report, notFound
	case errors.Is(err, errUnknown):
		return report, fmt.Errorf("%w; %w either", notFound, err)
	case err != nil:
		return report, fmt.Errorf("the ResourceManager does not know %s, and %w", id, err)
	case !report.State.Ended():
		return report, fmt.Errorf("%w; the Timeline Server last saw it %s, and never heard how it ended: "+
			"the ResourceManager may have lost it in a restart", notFound, report.State)
	}
	return report, nil
}

// Container is a container of an application's, in any attempt.
type Container struct {
	ID         yarn.ContainerID
	Master     bool
	Node       yarn.NodeID
	WebAddress string
	ExitCode   *int // nil unless the server heard of its end
}

// Containers lists an application's containers. A cluster can be set to record only
// the ApplicationMasters.
func (c *Client) Containers(ctx context.Context, id yarn.ApplicationID) ([]Container, error) {
	var attempts struct {
		AppAttempt web.List[struct {
			AppAttemptID  yarn.AttemptID
			AMContainerID string
		}]
	}
	path := "/apps/" + id.String() + "/appattempts"
	if err := c.get(ctx, path, "appAttempts", &attempts); err != nil {
		return nil, err
	}
	var containers []Container
	for _, attempt := range attempts.AppAttempt {
		var listed struct{ Container web.List[container] }
		if err := c.get(ctx, path+"/"+attempt.AppAttemptID.String()+"/containers", "containers", &listed); err != nil {
			return nil, err
		}
		// The id is absent if no ApplicationMaster was granted, or it was unmanaged.
		master, _ := yarn.ParseContainerID(attempt.AMContainerID)
		unlisted := master.Attempt.App == id
		for _, entry := range listed.Container {
			if entry.ContainerID.Attempt.App == id {
				containers = append(containers, entry.describe(master))
				unlisted = unlisted && entry.ContainerID != master
			}
		}
		if unlisted {
			containers = append(containers, Container{ID: master, Master: true})
		}
	}
	return containers, nil
}

// get decodes a reply, which some releases wrap in an object with the single key wrapper.
func (c *Client) get(ctx context.Context, path, wrapper string, reply any) error {
	target, err := c.URL()
	if err != nil {
		return err
	}
	target.Path += path
	bounded, cancel := context.WithTimeout(ctx, replyTimeout)
	defer cancel()

	var body json.RawMessage
	resp, err := c.web.Do(bounded, web.Request{URL: target})
	if err == nil {
		err = web.DecodeJSON(resp, &body)
	}
	if err == nil {
		err = unwrap(body, wrapper, reply)
	}
	var status int
	if refusal, refused := errors.AsType[*web.StatusError](err); refused {
		status = refusal.Status
	}
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case bounded.Err() != nil:
		err = &web.ConnectionError{Address: target.Host, Err: fmt.Errorf("waited for %v", replyTimeout)}
	case status == http.StatusNotFound:
		return errUnknown
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		err = fmt.Errorf("%w: %w", yarn.ErrAccessDenied, err)
	}
	return fmt.Errorf("asking the Timeline Server failed: %w", err)
}

func unwrap(body json.RawMessage, wrapper string, reply any) error {
	var outer map[string]json.RawMessage
	if err := json.Unmarshal(body, &outer); err != nil {
		return err
	}
	if inner, wrapped := outer[wrapper]; wrapped {
		body = inner
	}
	if string(body) == `""` { // an empty list
		return nil
	}
	return json.Unmarshal(body, reply)
}
