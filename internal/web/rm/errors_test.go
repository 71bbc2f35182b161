package rm

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func pair(t *testing.T, a, b http.HandlerFunc) *Client {
	settings := map[string]string{"yarn.resourcemanager.ha.enabled": "true", "yarn.resourcemanager.ha.rm-ids": "a,b"}
	for id, handler := range map[string]http.HandlerFunc{"a": a, "b": b} {
		server := httptest.NewServer(handler)
		t.Cleanup(server.Close)
		settings["yarn.resourcemanager.webapp.address."+id] = server.Listener.Addr().String()
	}
	conf := yarnconf.New(settings)
	pages, err := web.New(conf, caller.Options{Credentials: auth.New("alice")})
	require.NoError(t, err)
	t.Cleanup(pages.Close)
	return New(conf, pages)
}

func hangUp(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func beginReply(w http.ResponseWriter) {
	fmt.Fprint(w, `{"clusterInfo":`)
	_ = http.NewResponseController(w).Flush()
}

func TestNoAnswerCanBeToldFromARefusal(t *testing.T) {
	standby := http.RedirectHandler("/", http.StatusTemporaryRedirect).ServeHTTP
	breakOff := func(w http.ResponseWriter, r *http.Request) { beginReply(w); hangUp(w, r) }
	forbid := func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, `{"RemoteException":{"javaClassName":"org.apache.hadoop.yarn.webapp.ForbiddenException"}}`, http.StatusForbidden)
	}
	for _, other := range []http.HandlerFunc{hangUp, standby, breakOff} {
		err := pair(t, other, other).Ping(t.Context())
		assert.ErrorIs(t, err, yarn.ErrUnreachable)
		assert.NotErrorIs(t, err, yarn.ErrAccessDenied)

		for _, c := range []*Client{pair(t, other, forbid), pair(t, forbid, other)} {
			err := c.Ping(t.Context())
			assert.NotErrorIs(t, err, yarn.ErrUnreachable)
			assert.ErrorIs(t, err, yarn.ErrAccessDenied)
			assert.ErrorAs(t, err, new(*yarn.RemoteError))
		}
	}
}

func TestACancelledRequestMatchesTheContextsErrorAndCause(t *testing.T) {
	for _, midReply := range []bool{false, true} {
		cause := errors.New("no longer wanted")
		ctx, cancel := context.WithCancelCause(t.Context())
		stall := func(w http.ResponseWriter, r *http.Request) {
			if midReply {
				beginReply(w)
			}
			cancel(cause)
			<-r.Context().Done()
		}
		err := pair(t, stall, stall).Ping(ctx)
		assert.ErrorIs(t, err, context.Canceled)
		assert.ErrorIs(t, err, cause)
		assert.NotErrorIs(t, err, yarn.ErrUnreachable)
	}
}
