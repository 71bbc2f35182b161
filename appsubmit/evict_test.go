package appsubmit_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/yarntest"
)

func bounded(contents ...string) appsubmit.Spec {
	spec := withFiles()
	spec.BoundedCache = true
	for _, content := range contents {
		spec.Files = append(spec.Files, cached(content, content))
	}
	return spec
}

func firstFile(app *appsubmit.App) string { return strings.TrimPrefix(app.Files()[0].URL, "file://") }

// fillCache leaves the 32 files "0" to "31", oldest first, and returns their paths.
func (r *rig) fillCache(isBounded bool) (paths []string) {
	var contents []string
	for n := range 32 {
		contents = append(contents, fmt.Sprint(n))
	}
	spec := bounded(contents...)
	spec.BoundedCache = isBounded
	app := r.submit(spec)
	require.NoError(r.t, app.Kill(r.t.Context(), ""))
	for n, file := range app.Files()[:32] {
		paths = append(paths, strings.TrimPrefix(file.URL, "file://"))
		added := time.Now().Add(time.Duration(n-100) * time.Minute)
		require.NoError(r.t, os.Chtimes(paths[n], added, added))
	}
	return paths
}

func (r *rig) countEntries(cache string) int {
	entries, err := os.ReadDir(filepath.Join(r.staging, cache))
	require.NoError(r.t, err)
	return len(entries)
}

func TestABoundedCacheKeepsTheNewestFilesAndThoseInUse(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	r.fillCache(false)
	paths := r.fillCache(true)
	require.Equal(t, paths[0], firstFile(r.submit(bounded("0"))))
	require.Equal(t, 32, r.countEntries("recent-ada"))

	newest := firstFile(r.submit(bounded("new")))
	assert.Equal(t, 17, r.countEntries("recent-ada"))
	for _, kept := range append([]string{newest, paths[0]}, paths[17:]...) {
		assert.FileExists(t, kept)
	}
	assert.Equal(t, "1", string(contentOf(t, firstFile(r.submit(bounded("1"))))), "it is uploaded again")

	r.submit(withFiles(cached("new", "new")))
	assert.Equal(t, 33, r.countEntries("cache-ada"), "the other cache has no bound")
}

func TestNothingIsEvictedWhileAnotherApplicationIsBeingStaged(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	r.fillCache(true)
	other := filepath.Join(r.staging, "application_1_0001")
	require.NoError(t, os.Mkdir(other, 0o700))
	r.submit(bounded("new"))
	assert.Equal(t, 33, r.countEntries("recent-ada"))

	lastWeek := time.Now().AddDate(0, 0, -7)
	require.NoError(t, os.Chtimes(other, lastWeek, lastWeek))
	r.submit(bounded("newer"))
	assert.Equal(t, 16, r.countEntries("recent-ada"), "its submitter is long gone")
}

func TestASubmissionThatRacesAnEvictionKeepsItsFile(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	paths := r.fillCache(true)
	var beforeItsMark string
	spec := r.hooked(func(name string) error {
		if filepath.Dir(name) != filepath.Dir(paths[0]) {
			return nil
		}
		app, err := appsubmit.Submit(t.Context(), r.rm, bounded("0"))
		if err == nil {
			beforeItsMark = firstFile(app)
		}
		return err
	})
	spec.BoundedCache, spec.Files = true, bounded("new").Files
	r.submit(spec)
	assert.Equal(t, paths[0], beforeItsMark)
	assert.FileExists(t, beforeItsMark)
	assert.NoFileExists(t, paths[1])
	assert.Contains(t, firstFile(r.submit(bounded("0"))), "application_", "after the mark, an application gets its own copy")
}
