//go:build hadoop

package secure

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/yarn"
)

// shortLife is long enough for a busy machine to start an ApplicationMaster.
const shortLife = 50 * time.Second

func TestOnlyAMasterWithAKeytabOutlivesItsFirstHDFSToken(t *testing.T) {
	c, alice := cluster(t), login(t, "alice")
	program := c.Build(t, "internal/test/real/secure/testdata/latecomer")
	setTokenLife(t, shortLife, shortLife)
	defer setTokenLife(t, 24*time.Hour, 7*24*time.Hour)

	rm := connect(t, config(t), client.Options{Credentials: alice})
	submit := func(keytab appsubmit.Keytab) (*appsubmit.App, string) {
		dir := t.TempDir()
		app, err := appsubmit.Submit(patiently(t), rm, appsubmit.Spec{
			Master: appsubmit.Master{Executable: program, Args: []string{dir}}, Keytab: keytab, MaxAttempts: 1,
		})
		require.NoError(t, err)
		return app, dir
	}
	with, withDir := submit(appsubmit.Keytab{Principal: "alice", Path: kdc.Keytab("alice")})
	without, withoutDir := submit(appsubmit.Keytab{})
	time.Sleep(shortLife + time.Second) // both were issued before Submit returned

	launch := func(app *appsubmit.App, dir string) string {
		require.FileExists(t, filepath.Join(dir, "registered"))
		file, err := json.Marshal(newFile(t, "/user/alice/late-"+app.ID().String()))
		require.NoError(t, err)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "file"), file, 0o644))
		_, err = app.Wait(patiently(t))
		require.NoError(t, err)
		status, err := os.ReadFile(filepath.Join(dir, "status"))
		require.NoError(t, err)
		return string(status)
	}
	assert.Contains(t, launch(with, withDir), "succeeded=true")
	assert.Regexp(t, `(?s)succeeded=false.*InvalidToken.*(expired|can't be found in cache)`, launch(without, withoutDir))
}

// newFile writes a file to HDFS that no node has seen.
func newFile(t *testing.T, name string) yarn.LocalFile {
	fsys := openHDFS(t, login(t, "alice"))
	require.NoError(t, fsys.Create(patiently(t), name, strings.NewReader("late"), 0o600))
	info, err := fsys.Stat(patiently(t), name)
	require.NoError(t, err)
	return yarn.LocalFile{Name: "late", URL: fsys.URL(name), ModTime: info.ModTime, Size: info.Size}
}

// setTokenLife restarts the NameNode, and waits until HDFS takes files again.
func setTokenLife(t *testing.T, renewEvery, maximum time.Duration) {
	nameNode := cluster(t).NameNode
	nameNode.Set(t, hadoop.Settings{
		"dfs.namenode.delegation.token.renew-interval": strconv.FormatInt(renewEvery.Milliseconds(), 10),
		"dfs.namenode.delegation.token.max-lifetime":   strconv.FormatInt(maximum.Milliseconds(), 10),
	})
	nameNode.Restart(t)
	fsys := openHDFS(t, login(t, "alice"))
	require.EventuallyWithT(t, func(attempt *assert.CollectT) {
		assert.NoError(attempt, fsys.Create(patiently(t), "/user/alice/ready", strings.NewReader("ready"), 0o600))
	}, 3*time.Minute, 500*time.Millisecond)
}
