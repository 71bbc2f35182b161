package nmclient

import (
	"context"

	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/wire/launch"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// Localization is the progress of one file on its way to a container. With neither flag set, it
// is still being fetched.
type Localization struct {
	// Name is that of the [yarn.LocalFile].
	Name         string
	Done, Failed bool
	// Diagnostics says why it failed.
	Diagnostics string
}

// Localize has the NodeManager fetch more files for a running container. It returns before they
// are there; see [Client.Localizations]. A file that fails does not stop the container.
func (c *Client) Localize(ctx context.Context, container yarn.Container, files []yarn.LocalFile) error {
	resources, err := launch.Files(files)
	if err != nil {
		return wrap(OpLocalize, container, err)
	}
	return c.await(ctx, OpLocalize, container, func(ctx context.Context, node stub) error {
		_, err := node.Localize(ctx, &protocol.ResourceLocalizationRequest{
			ContainerId:    protocol.FromContainerID(container.ID),
			LocalResources: resources,
		})
		return err
	})
}

// Localizations reports on each of the container's files. It needs Hadoop 3.3.
func (c *Client) Localizations(ctx context.Context, container yarn.Container) ([]Localization, error) {
	var files []Localization
	err := c.await(ctx, OpLocalizations, container, func(ctx context.Context, node stub) error {
		reply, err := node.GetLocalizationStatuses(ctx, &protocol.GetLocalizationStatusesRequest{ContainerId: idList(container.ID)})
		for _, statuses := range reply.GetCntnLocalizationStatuses() {
			for _, m := range statuses.GetLocalizationStatuses() {
				files = append(files, Localization{
					Name:        m.GetResourceKey(),
					Done:        m.GetLocalizationState() == protocol.LocalizationState_L_COMPLETED,
					Failed:      m.GetLocalizationState() == protocol.LocalizationState_L_FAILED,
					Diagnostics: m.GetDiagnostics(),
				})
			}
		}
		return am.FirstFailure("getLocalizationStatuses", reply.GetFailedRequests(), err)
	})
	return files, err
}
