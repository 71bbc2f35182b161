package nm

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/yarn"
)

// LogServer is a history server that reads aggregated logs on its callers' behalf. Its
// replies have the form of a NodeManager's. A refusal matches [yarn.ErrAccessDenied].
type LogServer struct {
	Web *web.Client
	// URL is the root of the service, such as http://host:8188/ws/v1/applicationhistory.
	URL url.URL
}

// Files lists a container's aggregated logs. A server gives the same error, which matches
// [ErrAbsent], whether there are none or it cannot read them.
func (s LogServer) Files(ctx context.Context, id yarn.ContainerID) (Listing, error) {
	return s.container(id).Files(ctx)
}

// Open returns the aggregated log of that name from offset, or from somewhere before.
func (s LogServer) Open(ctx context.Context, id yarn.ContainerID, file Uploaded, offset int64) (*Content, error) {
	if len(file.Pieces) == 1 {
		return s.container(id).Open(ctx, file.File, offset)
	}
	// A tail would be taken of each piece, so all of it is fetched.
	resp, err := s.container(id).get(ctx, "/logs/"+file.Name, url.Values{})
	if err != nil {
		return nil, err
	}
	joined := &pieces{body: bufio.NewReader(resp.Body), sizes: file.Pieces}
	if file.Copies {
		for _, size := range file.Pieces[:len(file.Pieces)-1] {
			if _, err := io.CopyN(io.Discard, joined, size); err != nil {
				web.Discard(resp)
				return nil, fmt.Errorf("skipping the older copies of a log: %w", err)
			}
		}
	}
	return &Content{Size: file.Size, rest: &io.LimitedReader{R: joined, N: file.Size}, resp: resp}, nil
}

// Ping reports whether the server answers and lets the caller in.
func (s LogServer) Ping(ctx context.Context) error {
	resp, err := s.Web.Do(ctx, web.Request{URL: s.URL})
	if err == nil {
		web.Discard(resp)
	}
	// Not every kind of server has a page at its root.
	if refusal, refused := errors.AsType[*web.StatusError](err); refused && refusal.Status == http.StatusNotFound {
		return nil
	}
	return err
}

func (s LogServer) container(id yarn.ContainerID) Container {
	target := s.URL
	target.Path += "/containers/" + id.String()
	return Container{web: s.Web, url: &target, onLogServer: true}
}

// pieces joins the pieces of a log, each of which comes with a header and a trailer.
type pieces struct {
	body  *bufio.Reader
	sizes []int64 // of those that have yet to start
	rest  int64   // of the current one
}

func (p *pieces) Read(buffer []byte) (int, error) {
	for p.rest == 0 {
		if len(p.sizes) == 0 {
			return 0, io.EOF
		}
		size, err := readHeader(p.body)
		if err != nil {
			// Were it to match io.EOF, it would be taken for the log's end.
			return 0, fmt.Errorf("reading a piece of a log: %s", err.Error())
		}
		if size != p.sizes[0] {
			return 0, fmt.Errorf("a piece of the log has %d bytes, and was listed with %d", size, p.sizes[0])
		}
		p.rest, p.sizes = size, p.sizes[1:]
	}
	n, err := p.body.Read(buffer[:min(int64(len(buffer)), p.rest)])
	p.rest -= int64(n)
	return n, err
}
