package webhdfs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"syscall"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/store"
)

// Open moves to another DataNode if one fails, in the middle of the file too.
func (h *FS) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	status, err := h.status(ctx, name)
	switch {
	case err != nil:
		return nil, h.pathError("open", name, err)
	case status.info("").IsDir():
		return nil, h.pathError("open", name, syscall.EISDIR)
	case offset > 0 && offset >= status.Length: // HDFS refuses to read at the end of a file.
		return http.NoBody, nil
	}
	body, source, err := h.download(ctx, name, offset, length)
	if err != nil {
		return nil, h.pathError("open", name, err)
	}
	return store.Resume(body, offset, length, func(offset, length int64) (rest io.ReadCloser, err error) {
		if !source.toGateway() {
			h.markDead(ctx, source.target)
		}
		if rest, source, err = h.download(ctx, name, offset, length); err != nil {
			return nil, h.pathError("read", name, err)
		}
		if now, err := h.status(ctx, name); err != nil || now.FileID != status.FileID || now.ModificationTime != status.ModificationTime {
			_ = rest.Close()
			return nil, h.pathError("read", name, cmp.Or(err, errors.New("the file changed while it was being read")))
		}
		return rest, nil
	}), nil
}

func (h *FS) download(ctx context.Context, name string, offset, length int64) (io.ReadCloser, redirect, error) {
	query := url.Values{"offset": {strconv.FormatInt(offset, 10)}}
	if length >= 0 {
		query.Set("length", strconv.FormatInt(length, 10))
	}
	for try := 1; ; try++ {
		source, err := h.findDataNode(ctx, newOperation(http.MethodGet, "OPEN", name, query))
		if err != nil {
			return nil, source, err
		}
		resp := source.Response
		if resp.StatusCode != http.StatusOK {
			resp, err = h.web.Follow(ctx, resp, nil)
		}
		switch {
		case err == nil && resp.StatusCode == http.StatusOK:
			return resp.Body, source, nil
		case err == nil:
			return nil, source, unexpectedStatus(resp)
		case source.toGateway() || !isUnanswered(err) || try == maxDataNodes:
			return nil, source, err
		}
		h.markDead(ctx, source.target)
	}
}
