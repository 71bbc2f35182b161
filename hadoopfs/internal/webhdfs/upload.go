package webhdfs

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/store"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/web"
)

// cleanupTimeout bounds each of the two steps that undo a failed upload, which
// outlive the caller's context.
const cleanupTimeout = 5 * time.Second

// Create tries another DataNode if one fails before any content has been read, or if content can seek.
func (h *FS) Create(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error {
	rewind := rewinder(content)
	for try := 1; ; try++ {
		// A broken upload leaves a short file, which must not bear the final name.
		temporary := store.TemporaryName(name)
		sink, err := h.findDataNode(ctx, newOperation(http.MethodPut, "CREATE", temporary, url.Values{"permission": {octal(perm)}}))
		if err != nil {
			return h.pathError("create", name, err)
		}
		source := &endingReader{r: store.WithContext(ctx, content)}
		err = h.upload(ctx, sink.Response, source)
		dead := isUnanswered(err) && source.failure.Load() == nil && !sink.toGateway()
		if err == nil {
			err = h.publish(ctx, temporary, name, sink.toGateway())
		}
		if err == nil {
			return nil
		}
		h.removeTemporary(ctx, temporary)
		if dead {
			h.markDead(ctx, sink.target)
		}
		if !dead || try == maxDataNodes || !source.takeBack(rewind) {
			return h.pathError("create", name, err)
		}
	}
}

// publish gives a finished upload its name.
func (h *FS) publish(ctx context.Context, temporary, name string, gateway bool) error {
	if gateway { // HttpFS would move the file into a folder of that name.
		target, err := h.status(ctx, name)
		if err == nil && target.info("").IsDir() {
			return syscall.EISDIR
		}
		if err != nil && !hasClass(err, "FileNotFoundException") {
			return err
		}
	}
	return h.rename(ctx, temporary, name)
}

func (h *FS) removeTemporary(ctx context.Context, name string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
	defer cancel()
	if err := h.RemoveAll(ctx, name); err != nil && !errors.Is(err, fs.ErrPermission) {
		h.web.Logger().WarnContext(ctx, "could not remove a temporary file", "error", err)
	}
}

// rewinder returns a function that puts content back where it is now, or nil if content cannot seek.
func rewinder(content io.Reader) func() error {
	seeker, ok := content.(io.Seeker)
	if !ok {
		return nil
	}
	start, err := seeker.Seek(0, io.SeekCurrent)
	if err != nil {
		return nil
	}
	return func() error {
		_, err := seeker.Seek(start, io.SeekStart)
		return err
	}
}

// upload sends source to the DataNode. If the source fails or ctx ends, it still
// ends the request in good order and waits for the reply: a DataNode that is cut off
// may create the file after the caller has removed it.
func (h *FS) upload(ctx context.Context, redirect *http.Response, source *endingReader) error {
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		select {
		case <-time.After(cleanupTimeout):
			cancel()
		case <-lingering.Done():
		}
	})()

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
	touched atomic.Bool

	mu        sync.Mutex // net/http may go on reading after its request has failed
	takenBack bool
}

func (e *endingReader) Read(p []byte) (int, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.takenBack {
		return 0, fs.ErrClosed
	}
	e.touched.Store(true)
	n, err := e.r.Read(p)
	if err == nil {
		return n, nil
	}
	if err != io.EOF { // An error that wraps EOF is a failure, not an end.
		e.failure.Store(&err)
	}
	return n, io.EOF
}

// takeBack ends this upload's use of the content, and reports whether that can be sent again from its start.
func (e *endingReader) takeBack(rewind func() error) bool {
	if e.touched.Load() && rewind == nil {
		return false // without waiting for a Read that may be blocked
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.takenBack = true
	return !e.touched.Load() || rewind != nil && rewind() == nil
}
