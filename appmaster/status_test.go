package appmaster_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appmaster"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarntest"
)

func (w *world) fetch(method, url string) (status int, body string) {
	request, err := http.NewRequestWithContext(w.t.Context(), method, url, nil)
	require.NoError(w.t, err)
	resp, err := (&http.Transport{DialContext: w.Dial, DisableKeepAlives: true}).RoundTrip(request)
	require.NoError(w.t, err)
	defer resp.Body.Close()
	text, err := io.ReadAll(resp.Body)
	require.NoError(w.t, err)
	return resp.StatusCode, string(text)
}

func TestProgressShowsOnTheStatusPageAndAtTheResourceManager(t *testing.T) {
	inBubble(t, nil, serving(func(ctx context.Context, _ call, n int) (int, error) {
		if n == 0 {
			return 0, errors.New("<script>alert(1)</script>")
		}
		return n, sleep(ctx, time.Duration(n/5)*time.Hour)
	}), func(t *testing.T, w *world) {
		registrations := yarntest.Record[*protocol.RegisterApplicationMasterRequest](w.Cluster)
		heartbeats := yarntest.Record[*protocol.AllocateRequest](w.Cluster)
		wait := w.start(numbers(10, appmaster.PoolOptions{Tries: 1}, results{}))
		time.Sleep(time.Minute)
		assert.InDelta(t, 0.5, heartbeats()[len(heartbeats())-1].GetProgress(), 0)

		tracking := registrations()[0].GetTrackingUrl()
		status, page := w.fetch(http.MethodGet, tracking)
		require.Equal(t, http.StatusOK, status, page)
		for _, want := range []string{
			"4 of 10 tasks succeeded", "1 failed", "tasks a second", "Workers (5)", "task 10 (9)",
			"&lt;script&gt;alert(1)", "/node/containerlogs/" + w.Held(w.app)[0].ID.String() + "/test",
		} {
			assert.Contains(t, page, want)
		}
		assert.NotContains(t, page, "<script")
		assert.NotContains(t, page, "ZgotmplZ", "html/template refused a value")

		status, _ = w.fetch(http.MethodPost, tracking)
		assert.Equal(t, http.StatusMethodNotAllowed, status)
		parsed, err := url.Parse(tracking)
		require.NoError(t, err)
		status, _ = w.fetch(http.MethodGet, "http://"+parsed.Host+"/")
		assert.Equal(t, http.StatusNotFound, status)
		require.NoError(t, wait())
	})
}

func TestTheStatusPageCanBeTurnedOff(t *testing.T) {
	inBubble(t, nil, nil, func(t *testing.T, w *world) {
		registrations := yarntest.Record[*protocol.RegisterApplicationMasterRequest](w.Cluster)
		w.options.NoStatusPage = true
		require.NoError(t, w.run(func(context.Context, *appmaster.Master) error { return nil }))
		assert.Empty(t, registrations()[0].GetTrackingUrl())
	})
}

func TestAGangThatDoesNotFitSaysSoInAndBetweenItsRounds(t *testing.T) {
	inBubble(t, room(7), nil, func(t *testing.T, w *world) {
		why := w.watchWaiting()
		wait := w.start(func(ctx context.Context, m *appmaster.Master) error {
			ctx, cancel := context.WithTimeout(ctx, 5*time.Minute+time.Second)
			defer cancel()
			return m.RunGang(ctx, appmaster.GangOptions{Size: 9})
		})
		for range 30 {
			time.Sleep(10 * time.Second)
			assert.Equal(t, `gang-too-large: The gang "gang" does not fit: it needs 9 containers at once, and has been granted at most 7.`, why())
		}
		assert.ErrorIs(t, wait(), context.DeadlineExceeded)
	})
}

func TestWorkersThatAreStillFetchingFilesAreNamed(t *testing.T) {
	inBubble(t, nil, func(ctx context.Context, w *world, p *yarntest.Process) int {
		time.Sleep(2 * time.Minute)
		return squares(time.Minute)(ctx, w, p)
	}, func(t *testing.T, w *world) {
		why, wait := w.watchWaiting(), w.start(numbers(3, appmaster.PoolOptions{}, results{}))
		oldest := w.await(3)[0]
		assert.Empty(t, why())
		time.Sleep(time.Minute)
		assert.Contains(t, why(), "containers-starting: The container "+oldest.ID.String()+" on "+oldest.Node.Host+" and 2 more have not reported in")
		time.Sleep(90 * time.Second)
		assert.Empty(t, why())
		require.NoError(t, wait())
		assert.Len(t, w.processes(), 3)
	})
}
