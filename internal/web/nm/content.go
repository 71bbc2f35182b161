package nm

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/yarnkit/yarnkit/internal/web"
)

const (
	// slack allows for what is written between the listing of a log and its reading.
	slack = 4 << 10
	// tailTries is how often a tail may fall short before the whole log is asked for.
	tailTries = 4
	// maxHeaderLines leaves room for more than the seven that NodeManagers send.
	maxHeaderLines = 20
)

// Content is the end of a log, from Start to Size.
type Content struct {
	Start, Size int64

	rest *io.LimitedReader
	resp *http.Response
}

// Open returns the log from offset, or from somewhere before. The service knows no
// offsets, only "the last n bytes", so n is estimated from the size in the listing,
// and raised if the log has outgrown the estimate.
func (c Container) Open(ctx context.Context, file File, offset int64) (*Content, error) {
	size := file.Size
	for try := 0; ; try++ {
		var tail int64
		query := url.Values{}
		if wanted := size - offset; offset > 0 && try < tailTries {
			tail = wanted + slack + wanted>>(tailTries-1-try)
			query.Set("size", strconv.FormatInt(-tail, 10))
		}
		resp, err := c.get(ctx, "/logs/"+file.Name, query)
		if err != nil {
			return nil, err
		}
		body := bufio.NewReader(resp.Body)
		if size, err = readHeader(body); err != nil {
			web.Discard(resp)
			return nil, fmt.Errorf("reading a log from %s: %w", c.url.Host, err)
		}
		var start int64
		if tail > 0 {
			start = max(0, size-tail)
		}
		if start <= offset {
			// A trailer follows, and the log may hold the same words. Only the count tells them apart.
			return &Content{Start: start, Size: size, rest: &io.LimitedReader{R: body, N: size - start}, resp: resp}, nil
		}
		web.Discard(resp)
	}
}

// readHeader reads the lines before the content, and returns the size of the whole log.
func readHeader(body *bufio.Reader) (int64, error) {
	size := int64(-1)
	for range maxHeaderLines {
		line, err := body.ReadSlice('\n')
		if err != nil {
			return 0, fmt.Errorf("its header is broken: %w", err)
		}
		switch name, value, _ := strings.Cut(strings.TrimSpace(string(line)), ":"); {
		case name == "LogLength":
			if size, err = strconv.ParseInt(value, 10, 64); err != nil {
				return 0, fmt.Errorf("its header is broken: %w", err)
			}
		case name == "LogContents" && size >= 0:
			return size, nil
		}
	}
	return 0, errors.New("the reply is not a NodeManager's")
}

// Read implements [io.Reader]. Content that stops before Size is an error.
func (c *Content) Read(p []byte) (int, error) {
	n, err := c.rest.Read(p)
	if errors.Is(err, io.EOF) && c.rest.N > 0 {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// Close ends the transfer.
func (c *Content) Close() { web.Discard(c.resp) }
