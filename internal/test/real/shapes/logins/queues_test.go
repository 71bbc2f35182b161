//go:build hadoop

package logins

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/yarn"
)

const root = "yarn.scheduler.capacity.root."

// queues has a queue of each kind. Only root.closed is not open to the user web.
var queues = hadoop.Settings{
	root + "queues":                  "default,users,legacy,team,closed,stopped",
	root + "acl_submit_applications": " ",
	root + "acl_administer_queue":    " ",

	root + "default.capacity": "50", root + "default.acl_submit_applications": "web",
	root + "closed.capacity": "10", root + "closed.acl_submit_applications": "other",
	root + "stopped.capacity": "10", root + "stopped.acl_submit_applications": "web", root + "stopped.state": "STOPPED",

	root + "team.capacity": "10", root + "team.acl_administer_queue": "web", root + "team.queues": "etl,amy",
	root + "team.etl.capacity": "50", root + "team.amy.capacity": "50",

	root + "users.capacity": "10", root + "users.acl_submit_applications": "web",
	root + "users.auto-queue-creation-v2.enabled": "true",

	root + "legacy.capacity": "10", root + "legacy.acl_submit_applications": "web",
	root + "legacy.auto-create-child-queue.enabled": "true", root + "legacy.leaf-queue-template.capacity": "10",
}

// testQueues holds doctor's verdict on each name to that of a submission. Some submissions make queues, so order matters.
func (c cluster) testQueues(t *testing.T) {
	rm := c.connect(t, "svc_web")
	for _, tc := range []struct {
		queue, status string
		accepted      bool
	}{
		{"default", "ok", true},
		{"etl", "ok", true},
		{"amy", "ok", true},
		{"root.team.etl", "ok", true},
		{"root.team", "failed", false},
		{"root.team.new", "failed", false},
		{"root.closed", "failed", false},
		{"root.stopped", "failed", false},
		{"nowhere", "failed", false},
		{"root.users", "failed", false},
		{"root.users.amy", "ok", true},
		{"root.users.amy", "ok", true},
		{"amy", "failed", false},
		{"root.users.amy.below", "failed", false},
		{"root.users.east.bea", "ok", true},
		{"root.users.east.cat", "ok", true},
		{"root.users.east.far.dan", "warning", false},
		{"root.users..eve", "failed", false},
		{"root.legacy.web", "warning", false},
	} {
		found := c.queueFinding(t, tc.queue)
		assert.Equal(t, tc.status, found.Status, "%s: %s", tc.queue, found.Detail)

		// An unmanaged application is placed like any other, and starts no container.
		report, err := rm.Submit(patiently(t), yarn.SubmissionContext{Queue: tc.queue, Unmanaged: true})
		if assert.Equal(t, tc.accepted, err == nil, "%s: %v", tc.queue, err) && err == nil {
			assert.NoError(t, rm.Kill(patiently(t), report.ID, ""))
		}
	}
	// A submission to a partial path would leave the queue listed twice.
	assert.Equal(t, "failed", c.queueFinding(t, "users.bea").Status)
}

type finding struct{ Check, Status, Detail string }

func (c cluster) queueFinding(t *testing.T, queue string) finding {
	out, _ := c.user(c.ticket).Command(t, "cmd/yarnkit", "doctor", "--json", "--queue", queue).Output()
	var findings []finding
	require.NoError(t, json.Unmarshal(out, &findings))
	return findings[slices.IndexFunc(findings, func(f finding) bool { return f.Check == "queue" })]
}
