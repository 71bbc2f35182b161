//go:build hadoop

package features

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

func awaitCause(t *testing.T, rm *client.Client, app yarn.ApplicationID, cause client.WaitCause, words string) {
	t.Helper()
	rig.Until(t, func(c *assert.CollectT) {
		explanation, err := rm.Explain(t.Context(), app)
		require.NoError(c, err)
		assert.Equal(c, cause, explanation.Cause, explanation.Sentence)
		assert.Contains(c, explanation.Sentence, words)
	})
}

func TestExplainNamesAContainerWhoseNodeIsStillFetchingFiles(t *testing.T) {
	// The node's download of a named pipe lasts until somebody writes to it.
	pipe := filepath.Join(t.TempDir(), "pipe")
	require.NoError(t, syscall.Mkfifo(pipe, 0o666))
	defer func() {
		if writer, err := os.OpenFile(pipe, os.O_RDWR, 0); assert.NoError(t, err) {
			assert.NoError(t, writer.Close())
		}
	}()
	rm := rig.Client(t, cluster(t))
	m := rig.MasterIn(t, cluster(t), "default")
	running := m.Start(amrmclient.RequestSpec{Resource: rig.Small}, rig.Sleep)
	app := running.ID.Attempt.App
	awaitCause(t, rm, app, client.WaitNone, "no request pending")

	slow := m.Start(amrmclient.RequestSpec{Resource: rig.Small}, yarn.Launch{Script: "true", Files: []yarn.LocalFile{fileAt(t, pipe, "data")}})
	awaitCause(t, rm, app, client.WaitContainersStarting, "not running yet: "+slow.ID.String()+" on "+slow.Node.Host+".")
}

func TestExplainSaysThatAGangCannotFit(t *testing.T) {
	rm := rig.Client(t, cluster(t))
	g := startGang(t, rm, "default", 9, time.Hour) // The partition has room for 8.
	awaitCause(t, rm, g.id, client.WaitGangTooLarge, "9")
}
