package webhdfs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"sync/atomic"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/store"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/web"
)

// cleanupTimeout bounds each of the two steps that undo a failed upload, which
// outlive the caller's context.
const cleanupTimeout = 5 * time.Second

func (h *FS) Create(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error {
	// A broken upload leaves a short file, which must not bear the final name.
	temporary := store.TemporaryName(name)
	redirect, err := h.call(ctx, operation{http.MethodPut, "CREATE", temporary, url.Values{"permission": {octal(perm)}}})
	if err != nil {
		return h.pathError("create", name, err)
	}
	if err = h.upload(ctx, redirect, content); err == nil {
		err = h.rename(ctx, temporary, name)
	}
	if err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
		defer cancel()
		if err := h.RemoveAll(ctx, temporary); err != nil && !errors.Is(err, fs.ErrPermission) {
			h.web.Logger().WarnContext(ctx, "could not remove a failed upload", "error", err)
		}
	}
	return h.pathError("create", name, err)
}

// upload sends content to the DataNode. If the source fails or ctx ends, it still
// ends the request in good order and waits for the reply: a DataNode that is cut off
// may create the file after the caller has removed it.
func (h *FS) upload(ctx context.Context, redirect *http.Response, content io.Reader) error {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		select {
		case <-time.After(cleanupTimeout):
			cancel()
		case <-lingering.Done():
		}
	})()

	source := &endingReader{r: store.WithContext(ctx, content)}
	resp, err := h.web.Follow(lingering, redirect, source)
	if err == nil && resp.StatusCode != http.StatusCreated {
		err = unexpectedStatus(resp)
	} else if err == nil {
		web.Discard(resp)
	}
	if failure := source.failure.Load(); failure != nil {
		return *failure
	}
	if ctx.Err() != nil {
		return pace.ContextError(ctx)
	}
	return err
}

// endingReader ends where its source fails, and keeps the error.
type endingReader struct {
	r       io.Reader
	failure atomic.Pointer[error]
}

func (e *endingReader) Read(p []byte) (int, error) {
	n, err := e.r.Read(p)
	if err == nil {
		return n, nil
	}
	if err != io.EOF { // An error that wraps EOF is a failure, not an end.
		e.failure.Store(&err)
	}
	return n, io.EOF
}

func (h *FS) rename(ctx context.Context, from, to string) error {
	query := url.Values{"destination": {to}, "renameoptions": {"OVERWRITE"}}
	err := expectOK(h.call(ctx, operation{http.MethodPut, "RENAME", from, query}))
	if hasClass(err, "FileNotFoundException") {
		// Nobody else knows the temporary name. If the target is there, an
		// earlier try took effect and a failover swallowed its reply.
		if _, statErr := h.Stat(ctx, to); statErr == nil {
			return nil
		}
	}
	return err
}
