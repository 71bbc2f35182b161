//go:build hadoop

package services

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/real/serving"
)

// An instance has no ticket. It keeps reading a file on HDFS, with its token file and with a copy of
// that file as it was at first, and notes the outcomes in files named after its container.
const readerScript = `cp "$HADOOP_TOKEN_FILE_LOCATION" first-tokens
while :; do
	%[1]s fs cat /user/bob/greeting >>%[2]s/$CONTAINER_ID 2>&1
	first=$(HADOOP_TOKEN_FILE_LOCATION=first-tokens %[1]s fs cat /user/bob/greeting 2>&1)
	echo "$first" >>%[2]s/$CONTAINER_ID.first
	sleep 3
done`

const readerYarnfile = `name: reader
kerberos_principal: {principal_name: bob, keytab: "file://%s"}
components:
  - name: loop
    number_of_containers: 1
    launch_command: exec sh script
    configuration: {files: [{type: STATIC, src_file: %s, dest_file: script}]}
`

// A reader is bob's service.
type reader struct {
	dir, script, container string
	started                time.Time
}

func startReader(t *testing.T) reader {
	s := newService(t, "bob", "reader")
	r := reader{dir: s.Dir, script: fmt.Sprintf(readerScript, s.Cluster.Build(t, "cmd/yarnkit"), s.Dir)}
	s.Yarnkit(t, "fs", "mkdir", "/user/bob")
	upload(t, s, "greeting", "hello\n")
	upload(t, s, "early.sh", r.script)
	s.Do("start", s.Write(fmt.Sprintf(readerYarnfile, kdc.Keytab("bob"), "early.sh")))
	r.started, r.container = time.Now(), s.Status(t).Ready()["loop-0"].ID
	return r
}

func (r reader) test(t *testing.T) {
	s := newService(t, "bob", "reader")
	time.Sleep(time.Until(r.started.Add(3 * tokenLife)))
	t.Logf("the service is %v old", time.Since(r.started).Round(time.Second))

	require.Equal(t, r.container, s.Status(t).Ready()["loop-0"].ID)
	r.awaitRead(t, r.container)
	first := r.lines(r.container + ".first")
	require.NotEmpty(t, first)
	assert.Equal(t, "hello\n", first[0])
	assert.Regexp(t, "expired|can't be found in cache", strings.Join(first, ""), "the first token must be dead")

	// No node has this file yet, so it must be fetched with a live token.
	upload(t, s, "late.sh", r.script)
	s.Do("update", s.Write(fmt.Sprintf(readerYarnfile, kdc.Keytab("bob"), "late.sh")))
	s.Do("scale", s.Name, "loop=3")
	ready := s.Status(t).Ready()
	assert.Len(t, ready, 3)
	for _, instance := range ready {
		assert.NotEqual(t, r.container, instance.ID)
		r.awaitRead(t, instance.ID)
	}
	assert.EqualValues(t, 1, s.Report(t).Attempt.Seq)
}

// awaitRead waits for a container's next read, and checks that none has ever failed.
func (r reader) awaitRead(t *testing.T, container string) {
	t.Helper()
	before := len(r.lines(container))
	serving.Until(t, func(c *assert.CollectT) { assert.Greater(c, len(r.lines(container)), before) })
	assert.Equal(t, []string{"hello\n"}, slices.Compact(r.lines(container)))
}

func (r reader) lines(name string) []string {
	text, _ := os.ReadFile(filepath.Join(r.dir, name)) // A file that is missing reads as empty.
	return slices.Collect(strings.Lines(string(text)))
}

const elderYarnfile = `name: elder
kerberos_principal: {principal_name: alice, keytab: /user/alice/elder.keytab}
components: [{name: sleeper, number_of_containers: 1, launch_command: sleep 1800}]
`

// An elder is a service of alice's whose keytab is on HDFS.
type elder struct{ started time.Time }

func startElder(t *testing.T) elder {
	s := newService(t, "alice", "elder")
	s.Yarnkit(t, "fs", "put", kdc.Keytab("alice"), "elder.keytab")
	s.Do("start", s.Write(elderYarnfile))
	return elder{time.Now()}
}

func (e elder) test(t *testing.T) {
	s := newService(t, "alice", "elder")
	time.Sleep(time.Until(e.started.Add(tokenLife)))
	instance, home := s.Status(t).Ready()["sleeper-0"], s.Master().Node

	// Only a node that has not run the ApplicationMaster has to fetch its keytab. The scheduler picks one by chance.
	s.KillMaster()
	for kills := 1; s.Master().Node == home; kills++ {
		require.Less(t, kills, 20, "the ApplicationMaster stays on %v", home)
		time.Sleep(beyondWindow)
		s.KillMaster()
	}
	s.Do("scale", s.Name, "sleeper=2")
	ready := s.Status(t).Ready()
	assert.Len(t, ready, 2)
	assert.Equal(t, instance, ready["sleeper-0"])
}
