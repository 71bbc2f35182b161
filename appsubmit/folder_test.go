package appsubmit_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestAFolderIsShippedWhole(t *testing.T) {
	r := newRig(t, yarntest.Options{})
	dir, scratch := filepath.Join(t.TempDir(), "my lib"), t.TempDir()
	require.NoError(t, os.CopyFS(dir, fstest.MapFS{"deep/a.py": {Data: []byte("pass")}}))
	require.NoError(t, os.Symlink("deep/a.py", filepath.Join(dir, "link")))
	t.Setenv("TMPDIR", scratch)

	app := r.submit(appsubmit.Spec{
		Master: appsubmit.Master{Executable: appsubmit.Self, Args: []string{"my lib/deep/a.py", "other/link"}},
		Files:  []appsubmit.File{{Path: dir + "/"}, {Path: dir, Name: "other", Cached: true}},
	})
	left, err := os.ReadDir(scratch)
	require.NoError(t, err)
	require.Empty(t, left)
	report, err := app.Wait(t.Context())
	require.NoError(t, err)
	var s seen
	require.NoError(t, json.Unmarshal([]byte(report.Diagnostics), &s))
	require.Equal(t, map[string][]byte{"my lib/deep/a.py": []byte("pass"), "other/link": []byte("pass")}, s.Contents)
}

func TestAFolderWithTheKeytabIsRefused(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	keytab := filepath.Join(t.TempDir(), "ada.keytab")
	require.NoError(t, os.WriteFile(keytab, []byte("keys"), 0o600))

	_, err := appsubmit.Submit(t.Context(), r.rm, appsubmit.Spec{
		Master: appsubmit.Master{Args: []string{"true"}},
		Files:  []appsubmit.File{{Path: filepath.Dir(keytab)}}, Keytab: appsubmit.Keytab{Principal: "ada", Path: keytab},
	})
	require.ErrorContains(t, err, "it holds the keytab")
	r.nothingIsLeft()
}

func TestFindPrefersTheLiveApplication(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	_, err := appsubmit.Find(t.Context(), r.rm, "nightly")
	require.ErrorIs(t, err, yarn.ErrApplicationNotFound)

	for range 2 {
		app := r.submit(appsubmit.Spec{Key: "nightly", Master: appsubmit.Master{Args: []string{"true"}}})
		for range 2 { // while it lives, and once it has ended
			found, err := appsubmit.Find(t.Context(), r.rm, "nightly")
			require.NoError(t, err)
			require.Equal(t, app.ID(), found.ID())
			require.NoError(t, app.Kill(t.Context(), ""))
		}
	}
}
