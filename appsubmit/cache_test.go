package appsubmit_test

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/internal/format/manifest"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func cached(name, content string) appsubmit.File {
	return appsubmit.File{Name: name, Content: []byte(content), Cached: true}
}

func TestACachedFileIsUploadedOnce(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	app := r.submit(withFiles(cached("a", "same")))
	first := app.Files()[0]
	assert.Equal(t, yarn.VisibilityPrivate, first.Visibility)
	require.NoError(t, app.Kill(t.Context(), ""))
	assert.Equal(t, []string{"cache-ada"}, r.staged())

	var last appsubmit.Upload
	spec := withFiles(cached("renamed", "same"), cached("a", "different"))
	spec.OnUpload = func(u appsubmit.Upload) { last = u }
	again := r.submit(spec).Files()
	first.Name = "renamed"
	assert.Equal(t, first, again[0], "the same source and time, so that the nodes' caches hit too")
	assert.NotEqual(t, first.URL, again[1].URL)
	assert.Equal(t, appsubmit.Upload{Sent: 13, Total: 13}, last)

	archive := cached("a.zip", "same")
	archive.Unpack = true
	assert.True(t, strings.HasSuffix(r.submit(withFiles(archive)).Files()[0].URL, ".zip"))

	twins := r.submit(withFiles(cached("a", "same"), cached("b", "same"))).Files()
	assert.NotEqual(t, twins[0].URL, twins[1].URL, "a NodeManager links each source only once")
}

func TestRacingUploadsToTheCacheSpoilNeitherApplication(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	var missed, submitters sync.WaitGroup
	missed.Add(2)
	spec := r.hooked(func(name string) error {
		if filepath.Base(name) != manifest.Name {
			missed.Done()
			missed.Wait()
		}
		return nil
	})
	spec.Files = []appsubmit.File{cached("a", "same")}
	var files [2]yarn.LocalFile
	for i := range files {
		submitters.Go(func() {
			if app, err := appsubmit.Submit(t.Context(), r.rm, spec); assert.NoError(t, err) {
				files[i] = app.Files()[0]
			}
		})
	}
	submitters.Wait()
	assert.NotEqual(t, files[0].URL, files[1].URL, "neither upload replaced the other")
}

func TestAFileThatChangesAfterHashingStaysOutOfTheCache(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	path := writeFile(t, "a", "before")
	spec := r.hooked(func(string) error { return os.WriteFile(path, []byte("behind"), 0o600) })
	spec.Files = []appsubmit.File{{Path: path, Cached: true}}
	_, err := appsubmit.Submit(t.Context(), r.rm, spec)
	require.ErrorContains(t, err, "changed while it was being staged")
	entries, err := filepath.Glob(filepath.Join(r.staging, "*", "*", "*"))
	require.NoError(t, err)
	assert.Empty(t, entries)
}

func TestAFileForWorkersOnlyIsListedButNotFetchedForTheApplicationMaster(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	app, sent := r.wire(withFiles(appsubmit.File{Name: "big", WorkersOnly: true}))
	assert.Empty(t, sent.GetAmContainerSpec().GetLocalResources())
	assert.Contains(t, r.manifest(app), `"name": "big"`)
}
