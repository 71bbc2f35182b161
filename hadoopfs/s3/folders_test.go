package s3

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/hadoopfs"
)

// oneByteStore is a bucket in which each object reads as one byte. Unlike MinIO, it allows any key.
type oneByteStore struct {
	sync.Mutex
	keys map[string]bool
}

func (s *oneByteStore) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	s.Lock()
	defer s.Unlock()
	describeObject(w, "1")
	switch key := strings.TrimPrefix(r.URL.Path, "/data/"); {
	case r.URL.Query().Has("list-type"):
		prefix := r.URL.Query().Get("prefix")
		fmt.Fprint(w, "<ListBucketResult>")
		for _, key := range slices.Sorted(maps.Keys(s.keys)) {
			rest, below := strings.CutPrefix(key, prefix)
			if folder, _, nested := strings.Cut(rest, "/"); below && nested && r.URL.Query().Get("delimiter") != "" {
				fmt.Fprintf(w, "<CommonPrefixes><Prefix>%s/</Prefix></CommonPrefixes>", prefix+folder)
			} else if below {
				fmt.Fprintf(w, "<Contents><Key>%s</Key><Size>1</Size></Contents>", key)
			}
		}
		fmt.Fprint(w, "</ListBucketResult>")
	case r.Method == http.MethodPut:
		s.keys[key] = true
	case r.Method == http.MethodDelete:
		delete(s.keys, key)
		w.WriteHeader(http.StatusNoContent)
	case s.keys[key]:
		fmt.Fprint(w, "x")
	default:
		w.WriteHeader(http.StatusNotFound)
	}
}

func TestAMoveSparesTheKeysThatNoListingShows(t *testing.T) {
	withoutAWS(t)
	for _, hidden := range []string{"", "d/a/below", "d//x", "d/../x"} {
		store := &oneByteStore{keys: map[string]bool{"d/a": true, "d/sub/b": true}}
		if hidden != "" {
			store.keys[hidden] = true
		}
		server := httptest.NewServer(store)
		t.Cleanup(server.Close)
		fsys, err := openAt(t, server, keys, nil)
		require.NoError(t, err)

		err = hadoopfs.Rename(t.Context(), fsys, "/d", "/e")
		want := []string{"e/", "e/a", "e/sub/", "e/sub/b"}
		if hidden == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, "s3a://data/d stays")
			want = append(want, hidden)
		}
		assert.ElementsMatch(t, want, slices.Collect(maps.Keys(store.keys)))
	}
}
