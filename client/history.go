package client

import (
	"context"
	"errors"

	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/internal/web/timeline"
	"github.com/yarnkit/yarnkit/yarn"
)

// FindApplication is [Client.Application], but also finds an application that the
// ResourceManager has forgotten, if the cluster has a Timeline Server. A report from there
// has no Usage and no LogStatus.
//
// The error matches [yarn.ErrApplicationNotFound] if neither knows the application. It also
// does if the Timeline Server never heard how the application ended, as after a restart in
// which the ResourceManager lost it; the server's last report then comes with the error.
// If the Timeline Server does not answer, the error matches [yarn.ErrUnreachable] instead.
func (c *Client) FindApplication(ctx context.Context, id yarn.ApplicationID) (yarn.ApplicationReport, error) {
	report, notFound := c.Application(ctx, id)
	if !errors.Is(notFound, yarn.ErrApplicationNotFound) {
		return report, notFound
	}
	if address, err := c.conf.TimelineServer(); address == "" && err == nil {
		return report, notFound
	}
	pages, err := web.New(c.conf, caller.Options(c.options))
	if err != nil {
		return report, err
	}
	defer pages.Close()
	return timeline.New(c.conf, pages).Recall(ctx, id, notFound)
}
