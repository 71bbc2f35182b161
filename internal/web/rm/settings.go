package rm

import (
	"context"
	"errors"
	"net/http"
	"net/url"

	"github.com/yarnkit/yarnkit/internal/web"
)

// Setting returns a value from the ResourceManager's own configuration, or "" if it has none.
// A cluster may show its configuration to administrators only.
func (c *Client) Setting(ctx context.Context, key string) (string, error) {
	var reply struct{ Property struct{ Value string } }
	err := c.getAt(ctx, "/conf", url.Values{"name": {key}}, &reply)
	if refusal, ok := errors.AsType[*web.StatusError](err); ok && refusal.Status == http.StatusNotFound {
		return "", nil
	}
	return reply.Property.Value, err
}
