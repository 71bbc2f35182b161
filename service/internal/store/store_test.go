package store_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/service/internal/controller"
	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/service/internal/store"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func sample(t *testing.T) store.Folder {
	dir, err := filepath.Abs("testdata/v1")
	require.NoError(t, err)
	return store.Folder{FS: hadoopfs.Local(), Dir: filepath.ToSlash(dir)}
}

// The sample is a service in the middle of an update. It must never be edited.
func TestVersion1IsReadWhole(t *testing.T) {
	folder := sample(t)
	view, err := folder.Read(t.Context(), store.View{})
	require.NoError(t, err)
	same := func(name string, content any) {
		stored, err := os.ReadFile(filepath.Join(folder.Dir, name))
		require.NoError(t, err)
		again, err := json.Marshal(map[string]any{"version": 1, "content": content})
		require.NoError(t, err)
		assert.JSONEq(t, string(stored), string(again), name)
	}
	same(view.Latest(), view.Record)
	for _, name := range view.Requests {
		request, err := folder.ReadRequest(t.Context(), name)
		require.NoError(t, err)
		same(name, request)
	}
	assert.Equal(t, 2, view.Wanted.Plan.Component("web").Count)
	assert.Equal(t, 3, view.Next.Plan.Component("web").Count, "one request has not been answered")
	// If this differed, a new release would take every instance for outdated.
	assert.Equal(t, view.Component("web").Instances[0].Definition, view.Wanted.Good.Component("web").Definition())
	assert.Equal(t, controller.Upgrading, view.Component("web").State)
}

func TestRequestsCountInTheOrderOfTheirPosting(t *testing.T) {
	folder := store.Folder{FS: yarntest.NewFileSystem(nil), Dir: "/shop"}
	var view store.View
	post := func(r plan.Request) {
		_, err := folder.Post(t.Context(), view.Listing, r)
		require.NoError(t, err)
		view, err = folder.Read(t.Context(), view)
		require.NoError(t, err)
	}
	post(plan.Request{Define: &plan.Service{Spec: json.RawMessage("{}"), Components: []plan.Component{{Name: "web"}}}})
	for count := range 12 {
		post(plan.Request{Scale: &plan.Scale{Component: "web", Count: count}})
		assert.Equal(t, count, view.Next.Plan.Component("web").Count)
	}
}

func TestARecordThatGoesWhileItIsReadIsNoErrorButAnOutageIs(t *testing.T) {
	files := yarntest.NewFileSystem(nil)
	folder := store.Folder{FS: files, Dir: "/shop"}
	write := func(serial int) {
		record := store.Record{Snapshot: controller.Snapshot{Wanted: plan.Wanted{Change: serial}}}
		require.NoError(t, folder.WriteRecord(t.Context(), store.RecordName(1, serial, yarn.AttemptID{}), record))
	}
	write(9)
	view, err := store.Folder{FS: racing{files, func() { write(10) }}, Dir: "/shop"}.Read(t.Context(), store.View{})
	require.NoError(t, err)
	assert.Equal(t, 10, view.Wanted.Change)

	away := errors.New("no DataNode answers")
	require.NoError(t, files.Inject(yarntest.FileFault{Method: "Open", Times: -1, Err: away}))
	_, err = folder.Read(t.Context(), store.View{})
	assert.ErrorIs(t, err, away)
}

// racing replaces the record with serial 9 just as it is opened.
type racing struct {
	hadoopfs.FS
	replace func()
}

func (r racing) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	if strings.Contains(name, "09-") {
		r.replace()
		return nil, fs.ErrNotExist
	}
	return r.FS.Open(ctx, name, offset, length)
}

func TestOnlyOldUnusedUploadsAreRemoved(t *testing.T) {
	folder, local := store.Folder{FS: hadoopfs.Local(), Dir: filepath.ToSlash(t.TempDir())}, filepath.Join(t.TempDir(), "app 1.tar.gz")
	upload := func(content string) string {
		require.NoError(t, os.WriteFile(local, []byte(content), 0o600))
		url, err := folder.Upload(t.Context(), local)
		require.NoError(t, err)
		return url
	}
	old, used := upload("old"), upload("new")
	assert.Equal(t, old, upload("old"))
	assert.Regexp(t, `/files/[0-9a-f]{32}-app_1.tar.gz$`, used)
	p := &plan.Service{Components: []plan.Component{{Container: plan.Container{Files: []plan.File{{URL: used}}}}}}
	for left, after := range []time.Duration{0, 25 * time.Hour} {
		require.NoError(t, folder.RemoveUnusedFiles(t.Context(), time.Now().Add(after), p))
		entries, err := os.ReadDir(filepath.Join(folder.Dir, "files"))
		require.NoError(t, err)
		assert.Len(t, entries, 2-left)
	}
	assert.FileExists(t, filepath.Join(folder.Dir, "files", filepath.Base(used)))
}
