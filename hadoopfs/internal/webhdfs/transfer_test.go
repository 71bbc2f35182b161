package webhdfs

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/yarn"
)

// offering is a NameNode that redirects to the first of these DataNodes that it is not told to leave out.
// The file that it describes gets a new id at each look if it is changing.
func offering(changing bool, nodes ...string) http.HandlerFunc {
	id := 0
	return func(w http.ResponseWriter, r *http.Request) {
		if op := r.FormValue("op"); op != "OPEN" && op != "CREATE" {
			if changing {
				id++
			}
			fmt.Fprintf(w, `{"boolean":true,"FileStatus":{"length":10,"fileId":%d}}`, id)
			return
		}
		for _, node := range nodes {
			if !strings.Contains(r.FormValue("excludedatanodes"), node) {
				http.Redirect(w, r, "http://"+node+":9864/?"+r.URL.RawQuery, http.StatusTemporaryRedirect)
				return
			}
		}
		throw(w, "IOException", "No active and not excluded nodes contain this block")
	}
}

var single = settings{"fs.defaultFS": "hdfs://nn"}

func TestAReadGoesOnAtAnotherDataNodeUnlessTheFileHasChanged(t *testing.T) {
	for _, changing := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			content, err := openOn(t, single, caller.Options{}, map[string]http.HandlerFunc{
				"nn": offering(changing, "127.0.0.2", "127.0.0.3", "127.0.0.4"),
				"127.0.0.3": func(w http.ResponseWriter, _ *http.Request) {
					w.Header().Set("Content-Length", "8")
					fmt.Fprint(w, "123")
				},
				"127.0.0.4": func(w http.ResponseWriter, r *http.Request) {
					fmt.Fprint(w, " ", r.FormValue("offset"), "+", r.FormValue("length"))
				},
			}).Open(t.Context(), "/a", 1, 8)
			require.NoError(t, err)
			defer content.Close()
			got, err := io.ReadAll(content)
			if changing {
				assert.ErrorContains(t, err, "the file changed")
				return
			}
			require.NoError(t, err)
			assert.Equal(t, "123 4+5", string(got))
		})
	}
}

func TestAWriteStartsAgainOnlyIfNoContentIsLost(t *testing.T) {
	for _, canSeek := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			var stored string
			fsys := openOn(t, single, caller.Options{}, map[string]http.HandlerFunc{
				"nn":        offering(false, "127.0.0.2", "127.0.0.3", "127.0.0.4"),
				"127.0.0.3": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(hangUp) },
				"127.0.0.4": func(w http.ResponseWriter, r *http.Request) {
					body, _ := io.ReadAll(r.Body)
					stored = string(body)
					w.WriteHeader(http.StatusCreated)
				},
			})
			var content io.Reader = strings.NewReader("skip content")
			_, err := io.CopyN(io.Discard, content, 5)
			require.NoError(t, err)
			if !canSeek {
				assert.ErrorIs(t, fsys.Create(t.Context(), "/a", io.MultiReader(content), 0o600), yarn.ErrUnreachable)
				assert.Empty(t, stored)
				return
			}
			require.NoError(t, fsys.Create(t.Context(), "/a", content, 0o600))
			assert.Equal(t, "content", stored)
		})
	}
}

func TestTheOnlyDataNodeIsUsedAgainOnceItIsBack(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		hosts := map[string]http.HandlerFunc{"nn": offering(false, "127.0.0.2")}
		fsys := openOn(t, single, caller.Options{}, hosts)
		_, err := fsys.Open(t.Context(), "/a", 0, -1)
		assert.ErrorIs(t, err, yarn.ErrUnreachable)
		hosts["127.0.0.2"] = func(http.ResponseWriter, *http.Request) {}
		content, err := fsys.Open(t.Context(), "/a", 0, -1)
		require.NoError(t, err)
		assert.NoError(t, content.Close())
	})
}

func TestAGatewayThatRefusesARenameKeepsTheOldFile(t *testing.T) {
	for _, refusal := range []http.HandlerFunc{
		func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"boolean":false}`) },
		func(w http.ResponseWriter, _ *http.Request) { throw(w, "AccessControlException", "no") },
	} {
		synctest.Test(t, func(t *testing.T) {
			files := map[string]string{"/new": "new", "/old": "old"}
			err := openOn(t, single, caller.Options{}, map[string]http.HandlerFunc{"nn": func(w http.ResponseWriter, r *http.Request) {
				from, to := strings.TrimPrefix(r.URL.Path, "/webhdfs/v1"), r.FormValue("destination")
				switch {
				case r.FormValue("op") == "GETFILESTATUS":
					active(w, r)
				case files[to] != "":
					fmt.Fprint(w, `{"boolean":false}`)
				case from == "/new":
					refusal(w, r)
				default:
					files[to] = files[from]
					delete(files, from)
					fmt.Fprint(w, `{"boolean":true}`)
				}
			}}).Rename(t.Context(), "/new", "/old")
			assert.Error(t, err)
			assert.Equal(t, map[string]string{"/new": "new", "/old": "old"}, files)
		})
	}
}

func TestRemovingTheRootIsNotTakenForASuccess(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fsys := openOn(t, single, caller.Options{}, map[string]http.HandlerFunc{
			"nn": func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"boolean":false}`) },
		})
		assert.ErrorIs(t, fsys.RemoveAll(t.Context(), "/a/.."), fs.ErrInvalid)
		assert.NoError(t, fsys.RemoveAll(t.Context(), "/absent"))
	})
}
