// Package nm reads containers' logs from a NodeManager's web service.
package nm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/internal/wire/phrase"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// ErrAbsent says that the node does not have the log: its container has yet to
// start, or the log has been aggregated or has expired.
var ErrAbsent = errors.New("the log is not on its node")

// exitedStates are the NodeManager's own states for a container without a process.
var exitedStates = []string{
	"LOCALIZATION_FAILED", "EXITED_WITH_SUCCESS", "EXITED_WITH_FAILURE",
	"CONTAINER_CLEANEDUP_AFTER_KILL", "CONTAINER_RESOURCES_CLEANINGUP", "DONE",
}

// Container is a container's place on a NodeManager. A refusal to show it matches
// [yarn.ErrAccessDenied].
type Container struct {
	web *web.Client
	url *url.URL
}

// NewContainer addresses the container id on the node whose web server is at address.
func NewContainer(client *web.Client, conf *yarnconf.Config, address string, id yarn.ContainerID) Container {
	return Container{client, &url.URL{Scheme: web.YARNScheme(conf), Host: address, Path: "/ws/v1/node/containers/" + id.String()}}
}

// Exited reports whether the container has no process that could still write. The
// ResourceManager lets go of a container that it kills before that is so.
func (c Container) Exited(ctx context.Context) (bool, error) {
	var reply struct{ Container struct{ State string } }
	err := c.getJSON(ctx, "", &reply)
	if errors.Is(err, ErrAbsent) {
		return true, nil
	}
	return slices.Contains(exitedStates, reply.Container.State), err
}

// Fetching reports whether the node is still downloading or unpacking the container's files.
func (c Container) Fetching(ctx context.Context) (bool, error) {
	var reply struct{ Container struct{ State string } }
	err := c.getJSON(ctx, "", &reply)
	return reply.Container.State == "LOCALIZING", err
}

// File is an entry of a container's log folder.
type File struct {
	Name string
	Size int64
}

// Files lists the logs that the node itself has, sorted by name.
func (c Container) Files(ctx context.Context) ([]File, error) {
	var reply listing
	if err := c.getJSON(ctx, "/logs", &reply); err != nil {
		return nil, err
	}
	var files []File
	for _, place := range reply {
		if place.LogAggregationType != "LOCAL" {
			continue
		}
		for _, file := range place.ContainerLogInfo {
			size, err := file.FileSize.Int64()
			if err != nil || size < 0 {
				return nil, fmt.Errorf("%s gives the log %q the size %q", c.url.Host, file.FileName, file.FileSize)
			}
			files = append(files, File{file.FileName, size})
		}
	}
	slices.SortFunc(files, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	return files, nil
}

// place lists the logs on the node's disks, or the aggregated ones.
type place struct {
	LogAggregationType string
	ContainerLogInfo   web.List[struct {
		FileName string
		FileSize json.Number
	}]
}

type listing web.List[place]

// UnmarshalJSON accepts the places wrapped in an object or bare, as versions differ.
func (l *listing) UnmarshalJSON(data []byte) error {
	places := (*web.List[place])(l)
	if data[0] == '[' {
		return json.Unmarshal(data, places)
	}
	return json.Unmarshal(data, &struct{ ContainerLogsInfo *web.List[place] }{places})
}

func (c Container) getJSON(ctx context.Context, path string, reply any) error {
	resp, err := c.get(ctx, path, nil)
	if err != nil {
		return err
	}
	return web.DecodeJSON(resp, reply)
}

func (c Container) get(ctx context.Context, path string, query url.Values) (*http.Response, error) {
	resp, err := c.web.Do(ctx, web.Request{URL: web.WithPath(*c.url, c.url.Path+path), Query: query})
	if err == nil && resp.StatusCode != http.StatusOK {
		// A redirect to the history server, which reads the same aggregated files as we do.
		web.Discard(resp)
		return nil, ErrAbsent
	}
	var refusal *web.StatusError
	switch {
	case !errors.As(err, &refusal):
		return resp, err
	case refusal.Status == http.StatusUnauthorized, refusal.Status == http.StatusForbidden,
		phrase.NotAuthorized.In(refusal.Message):
		return nil, fmt.Errorf("%w: %w", yarn.ErrAccessDenied, err)
	// A listing wraps its "not found", which makes the status 500 or 503.
	case refusal.Status == http.StatusNotFound, refusal.Status == http.StatusServiceUnavailable,
		strings.HasSuffix(refusal.Class, ".WebApplicationException"), phrase.LogsAggregated.In(refusal.Message):
		return nil, ErrAbsent
	}
	return nil, err
}

// Ping reports whether the node's web service lets the caller in.
func Ping(ctx context.Context, client *web.Client, conf *yarnconf.Config, address string) error {
	resp, err := client.Do(ctx, web.Request{URL: url.URL{Scheme: web.YARNScheme(conf), Host: address, Path: "/ws/v1/node/info"}})
	if err != nil {
		return err
	}
	return web.DecodeJSON(resp, &struct{}{})
}
