package main

import (
	"errors"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/web/rm"
	"github.com/yarnkit/yarnkit/yarnconf"
	"github.com/yarnkit/yarnkit/yarntest"
)

func TestDoctorSaysHowToMend(t *testing.T) {
	s := newShell(t, yarntest.Options{})
	require.Equal(t, 6, strings.Count("\n"+s.out("doctor"), "\nok "))
	stdout, _ := s.run(exitError, "doctor", "--queue", "nowhere")
	require.Regexp(t, `failed +queue +"nowhere" is no queue.*root.default\n +Choose .*\nok +staging`, stdout)

	stdout, _ = expect(t, exitError, "doctor", "--conf", t.TempDir())
	require.Contains(t, stdout, "set HADOOP_CONF_DIR")
	require.Equal(t, 5, strings.Count(stdout, "skipped"))
}

func TestDoctorOnlyWarnsOfWhatASubmissionSurvives(t *testing.T) {
	gone := filepath.Join(t.TempDir(), "gone")
	t.Setenv("HADOOP_TOKEN_FILE_LOCATION", gone)
	broken := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusBadGateway) }))
	defer broken.Close()
	s := newShell(t, yarntest.Options{Settings: map[string]string{
		"ssl.client.truststore.location": gone, "yarn.log-aggregation-enable": "true", "yarn.nodemanager.remote-app-log-dir": "gs://bucket/logs",
		"yarn.timeline-service.enabled": "true", "yarn.timeline-service.webapp.address": broken.Listener.Addr().String(),
	}})
	require.NoError(t, os.WriteFile(filepath.Join(s.cluster.ConfigDir(), "hdfs-site.xml"),
		[]byte(`<configuration><property name="dfs.http.policy" value="HTTP_AND_HTTPS"/></configuration>`), 0o600))
	stdout := s.out("doctor")
	assert.Regexp(t, `warning +identity .*the token file .*gone`, stdout)
	assert.Regexp(t, `warning +HTTPS .*cannot use the trust store .*gone`, stdout)
	assert.Regexp(t, `warning +logs .*gs://bucket/logs`, stdout)
	assert.Regexp(t, `warning +history +asking the Timeline Server.*502`, stdout)
}

func TestDoctorSaysWhereElseToStage(t *testing.T) {
	for _, defaultFS := range []string{"wasb://data@account.invalid", "viewfs://unmounted"} {
		s := newShell(t, yarntest.Options{})
		cluster, err := yarnconf.LoadDir(s.cluster.ConfigDir())
		require.NoError(t, err)
		d := &doctor{cli: new(cli), conf: cluster.With("fs.defaultFS", defaultFS).With("yarnkit.staging-dir", "")}
		t.Cleanup(d.close)
		_, err = d.checkResourceManager(t.Context())
		require.NoError(t, err)
		staging := d.checks()[slices.IndexFunc(d.checks(), func(c check) bool { return c.name == "staging" })]
		found := staging.examine(t.Context())
		assert.Equal(t, "failed", found.Status)
		assert.Contains(t, found.Remedy, "Set yarnkit.staging-dir")
	}
}

func TestDoctorFailsAQueueOnlyIfItIsSure(t *testing.T) {
	closed := map[string]queueFacts{
		"root":       {QueueKind: rm.QueueKind{Parent: true}, name: "root", running: true},
		"root.batch": {name: "batch", running: true},
	}
	for _, tc := range []struct {
		name   string
		queues queueMap
		queue  string
		sure   bool
	}{
		{"ACLs", queueMap{queues: closed, capacity: true, kindsKnown: true, aclsOn: true}, "root.batch", true},
		{"ACLs that may be off", queueMap{queues: closed, capacity: true, kindsKnown: true}, "root.batch", false},
		{"a new path", queueMap{queues: closed, capacity: true, kindsKnown: true}, "root.new", true},
		{"a new path on an old release", queueMap{queues: closed, capacity: true}, "root.new", false},
		{"a new name on an old release", queueMap{queues: closed, capacity: true}, "new", true},
		{"a new name under the Fair Scheduler", queueMap{queues: closed}, "new", false},
		{"a parent under the Fair Scheduler", queueMap{queues: closed}, "root", false},
	} {
		judge := tc.queues.judgeNew
		if _, exists := closed[tc.queue]; exists {
			judge = tc.queues.judgeExisting
		}
		_, err := judge(tc.queue)
		require.Error(t, err, tc.name)
		assert.Equal(t, !tc.sure, errors.As(err, new(warning)), tc.name)
	}
}
