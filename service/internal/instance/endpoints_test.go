package instance

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

func TestTheDirectoryKeepsTheLastAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		calls, trouble := 0, errAway
		d := newDirectory(func(context.Context, string, string) ([]string, error) {
			calls++
			return []string{fmt.Sprint("a:", calls), "b:1"}, trouble
		})
		get := func(path string) string {
			w := httptest.NewRecorder()
			d.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
			return fmt.Sprint(w.Code, " ", w.Body)
		}
		assert.Equal(t, "503 no endpoints are known yet: the ApplicationMaster is away\n", get(d.prefix+"/db"))
		trouble = nil
		assert.Equal(t, "200 a:2\nb:1\n", get(d.prefix+"/db"))
		assert.Equal(t, "200 a:2\nb:1\n", get(d.prefix+"/db/"))
		time.Sleep(freshFor)
		assert.Equal(t, "200 a:3\nb:1\n", get(d.prefix+"/db"))

		trouble = errAway
		time.Sleep(time.Hour)
		assert.Equal(t, "200 a:3\nb:1\n", get(d.prefix+"/db"))
		trouble = status.Error(codes.NotFound, "it was removed")
		time.Sleep(freshFor)
		assert.Equal(t, "404 it was removed\n", get(d.prefix+"/db"))

		trouble = nil
		for _, path := range []string{"/db", "/guess/db", d.prefix, d.prefix + "/", d.prefix + "/%ff"} {
			assert.Contains(t, get(path), "404 name a component", path)
		}
	})
}

func TestLookup(t *testing.T) {
	t.Setenv(EnvEndpoints, "")
	_, err := Lookup(t.Context(), "db")
	require.ErrorContains(t, err, "not an instance of a service")

	base, stop, err := serveDirectory(func(_ context.Context, component, port string) ([]string, error) {
		return []string{component + ":" + port}, nil
	})
	require.NoError(t, err)
	t.Setenv(EnvEndpoints, base)
	endpoints, err := Lookup(t.Context(), "d?b/admin")
	require.NoError(t, err)
	assert.Equal(t, []string{"d?b:admin"}, endpoints)

	stop()
	_, err = Lookup(t.Context(), "db")
	require.Error(t, err)
	assert.NotContains(t, err.Error(), base)
}
