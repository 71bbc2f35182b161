// Package nm reads containers' logs from a NodeManager's web service, and from the
// history servers that offer the same calls for aggregated logs.
package nm

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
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
	// onLogServer is true if url is a history server's, and not the node's.
	onLogServer bool
}

// NewContainer addresses the container id on the node whose web server is at address.
func NewContainer(client *web.Client, conf *yarnconf.Config, address string, id yarn.ContainerID) Container {
	return Container{web: client, url: &url.URL{Scheme: web.YARNScheme(conf), Host: address, Path: "/ws/v1/node/containers/" + id.String()}}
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

// Uploaded is an aggregated log. Rolling aggregation may have stored it in several pieces.
type Uploaded struct {
	File
	Pieces []int64 // their sizes, oldest first
	// Copies is true for IFile, where each piece is the whole log as it then was. Size is that of the last.
	Copies bool
}

// Listing holds a container's logs, sorted by name.
type Listing struct {
	// Local are those on the node's disks.
	Local      []File
	Aggregated []Uploaded
	// Node is the one that uploaded them, if the reply says.
	Node yarn.NodeID
}

// Files lists the container's logs.
func (c Container) Files(ctx context.Context) (Listing, error) {
	var reply listing
	if err := c.getJSON(ctx, "/logs", &reply); err != nil {
		return Listing{}, err
	}
	var found Listing
	uploads := map[string]Uploaded{}
	for _, place := range reply {
		for _, file := range place.ContainerLogInfo {
			name := string(file.FileName)
			size, err := file.FileSize.Int64()
			if err != nil || size < 0 {
				return Listing{}, fmt.Errorf("%s gives the log %q the size %q", c.url.Host, name, file.FileSize)
			}
			if place.LogAggregationType == "LOCAL" {
				found.Local = append(found.Local, File{name, size})
				continue
			}
			upload := Uploaded{File{name, size}, append(uploads[name].Pieces, size), strings.Contains(place.NodeID, ":")}
			if !upload.Copies {
				upload.Size += uploads[name].Size
			}
			uploads[name] = upload
			found.Node = parseUploader(place.NodeID)
		}
	}
	slices.SortFunc(found.Local, func(a, b File) int { return strings.Compare(a.Name, b.Name) })
	found.Aggregated = slices.SortedFunc(maps.Values(uploads), func(a, b Uploaded) int { return strings.Compare(a.Name, b.Name) })
	return found, nil
}

// uploader is host:port for IFile. For TFile it is the file's name: host_port, perhaps with a time.
var uploader = regexp.MustCompile(`^(.+)[:_](\d{1,5})(?:_\d{6,})?$`)

func parseUploader(name string) yarn.NodeID {
	node, _ := yarn.ParseNodeID(uploader.ReplaceAllString(name, "$1:$2")) // A zero node is an unknown one.
	return node
}

// place lists the logs on the node's disks, or those of one upload.
type place struct {
	LogAggregationType, NodeID string
	ContainerLogInfo           web.List[struct {
		FileName web.Scalar
		FileSize json.Number
	}]
}

type listing web.List[place]

// UnmarshalJSON accepts the places bare, or wrapped in one or two objects, as daemons and versions differ.
func (l *listing) UnmarshalJSON(data []byte) error {
	places := (*web.List[place])(l)
	if data[0] == '[' {
		return json.Unmarshal(data, places)
	}
	type wrapped struct{ ContainerLogsInfo *web.List[place] }
	return json.Unmarshal(data, &struct {
		ContainerLogsInfo   *web.List[place]
		ContainerLogsInfoes *wrapped
	}{places, &wrapped{places}})
}

func (c Container) getJSON(ctx context.Context, path string, reply any) error {
	resp, err := c.get(ctx, path, url.Values{})
	if err != nil {
		return err
	}
	return web.DecodeJSON(resp, reply)
}

func (c Container) get(ctx context.Context, path string, query url.Values) (*http.Response, error) {
	if c.onLogServer {
		query.Set("redirected_from_node", "true") // Otherwise it sends callers to the node while the application runs.
	}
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
	case c.onLogServer && refusal.Status == http.StatusServiceUnavailable && refusal.Class == "":
		return nil, &web.ConnectionError{Address: c.url.Host, Err: err} // It is still starting.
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
