//go:build hadoop

package basic

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/real/counting"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
)

func TestWordcountSurvivesItsWorkerAndItsApplicationMaster(t *testing.T) {
	c := cluster(t)
	run := counting.Start(t, c, rig.Client(t, c))

	run.KillWorker()
	page := fetchPage(t, run.Report().TrackingURL)
	assert.Contains(t, page, "exit code 137")
	assert.Contains(t, page, "Workers (4)")
	link := regexp.MustCompile(`href="(http[^"]+)"`).FindStringSubmatch(page)
	require.NotNil(t, link, page)
	assert.Contains(t, fetchPage(t, link[1]), "stderr")

	run.KillMaster()
	assert.Contains(t, fetchPage(t, run.Report().TrackingURL), "in an earlier attempt")
	run.Finish()
}

// fetchPage reads a page from one of the cluster's daemons.
func fetchPage(t *testing.T, url string) string {
	t.Helper()
	require.True(t, strings.Contains(url, "/proxy/") || strings.Contains(url, "/node/"), url)
	resp, err := http.Get(url)
	require.NoError(t, err)
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, resp.StatusCode, "%s", body)
	return string(body)
}

func TestGangSampleMembersFindEachOther(t *testing.T) {
	c := cluster(t)
	cmd := c.Command(t, c.Build(t, "examples/gang"), "-size", "8")
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, t.Output()
	require.NoError(t, cmd.Start())
	defer time.AfterFunc(3*time.Minute, func() { _ = cmd.Process.Signal(os.Interrupt) }).Stop()
	require.NoError(t, cmd.Wait())
	assert.Equal(t, "generation 1: the ranks of 8 members add up to 28\n", out.String())
}
