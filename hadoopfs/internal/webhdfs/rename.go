package webhdfs

import (
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/store"
	"github.com/yarnkit/yarnkit/internal/web"
)

// maxSwaps bounds the tries at replacing a file that others are replacing too.
const maxSwaps = 5

// Rename replaces a file in one step, except through HttpFS.
func (h *FS) Rename(ctx context.Context, from, to string) error {
	return h.pathError("rename", from, h.rename(ctx, from, to))
}

func (h *FS) rename(ctx context.Context, from, to string) error {
	moved, err := h.tryRename(ctx, from, to)
	for swaps := 0; err == nil && !moved; swaps++ {
		if _, err = h.status(ctx, from); err == nil && swaps == maxSwaps {
			err = errors.New("the gateway refuses to rename it to " + to + ", and gives no reason")
		}
		if err == nil {
			moved, err = h.swap(ctx, from, to)
		}
	}
	return err
}

// tryRename reports false where HttpFS declines. It ignores the option to overwrite,
// and answers false, with status 200, if the target exists or the source does not.
func (h *FS) tryRename(ctx context.Context, from, to string) (moved bool, err error) {
	op := newOperation(http.MethodPut, "RENAME", from, url.Values{"destination": {to}, "renameoptions": {"OVERWRITE"}})
	resp, err := h.call(ctx, &op)
	if op.unanswered && hasClass(err, "FileNotFoundException") {
		// If the target is there, an earlier try took effect and a failover swallowed its reply.
		if _, statErr := h.status(ctx, to); statErr == nil {
			return true, nil
		}
	}
	if err != nil {
		return false, err
	}
	var reply struct{ Boolean bool }
	if err = web.DecodeJSON(resp, &reply); errors.Is(err, io.EOF) && !isUnanswered(err) {
		return true, nil // A NameNode's reply is empty.
	}
	return reply.Boolean, err
}

// swap replaces a file through HttpFS, which has no single call for that. A reader never
// finds part of a file, but between the two renames it finds none.
func (h *FS) swap(ctx context.Context, from, to string) (moved bool, err error) {
	// Once the old file has been moved aside, one of the two must be put in its place.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), failoverBudget)
	defer cancel()
	aside := store.TemporaryName(to)
	movedAside, err := h.tryRename(ctx, to, aside)
	if err == nil {
		moved, err = h.tryRename(ctx, from, to)
	}
	if !moved {
		// Only another writer's file, having taken the place, keeps the old one from going back.
		restored, restoreErr := h.tryRename(ctx, aside, to)
		if restoreErr != nil && movedAside {
			h.web.Logger().WarnContext(ctx, "could not put back a file that was to be replaced", "file", h.URL(to), "now", aside)
			return false, cmp.Or(err, restoreErr)
		}
		if _, statErr := h.status(ctx, to); restored || statErr != nil {
			return false, err
		}
	}
	if movedAside {
		h.removeTemporary(ctx, aside)
	}
	return moved, err
}
