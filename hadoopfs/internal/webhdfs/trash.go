package webhdfs

import (
	"context"
	"net/http"
)

// HasTrash implements [store.FS]. It is false for a server that lacks the operation.
func (h *FS) HasTrash(ctx context.Context, name string) (bool, error) {
	var reply struct{ FsServerDefaults struct{ TrashInterval int64 } }
	err := h.callJSON(ctx, newOperation(http.MethodGet, "GETSERVERDEFAULTS", "/", nil), &reply)
	if hasClass(err, "IllegalArgumentException", "QueryParamException", "UnsupportedOperationException") {
		return false, nil
	}
	return reply.FsServerDefaults.TrashInterval > 0, h.pathError("find the trash for", name, err)
}
