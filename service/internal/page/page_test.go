package page

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/service/internal/controller"
	"github.com/yarnkit/yarnkit/service/internal/plan"
	"github.com/yarnkit/yarnkit/yarn"
)

func render(t *testing.T, snapshot controller.Snapshot) string {
	state := State{Snapshot: snapshot, LogsURL: func(webAddress string, _ yarn.ContainerID) string { return webAddress }}
	w := httptest.NewRecorder()
	Handler("/key/", func() State { return state }, nil).ServeHTTP(w, httptest.NewRequest(http.MethodGet, "/key", nil))
	require.Equal(t, http.StatusOK, w.Code, w.Body)
	return w.Body.String()
}

func TestThereIsAPageBeforeTheFolderIsRead(t *testing.T) {
	assert.Contains(t, render(t, controller.Snapshot{}), "is being read")
}

func TestAllTextStaysText(t *testing.T) {
	const markup = "\"><img src=x>\x1b"
	html := render(t, controller.Snapshot{
		Wanted: plan.Wanted{
			Plan:     &plan.Service{Version: markup, Links: map[string]string{markup: "javascript:alert(1)"}},
			Rollback: &plan.Rollback{Version: markup, Reason: markup + "\n" + markup},
		},
		Components: []controller.Component{{
			Trouble: markup, LastFailure: &controller.Failure{Reason: markup, Stderr: markup},
			Instances: []controller.Instance{{Phase: controller.Starting, Host: markup, Trouble: markup, Identity: plan.Identity{Version: markup}}},
		}},
		Blocked: markup, Avoided: []string{markup}, Events: []controller.Event{{Text: markup}},
	})
	assert.Equal(t, 14, strings.Count(html, "&lt;img src=x&gt;"))
	for _, raw := range []string{"<img", "javascript:", "\x1b"} {
		assert.NotContains(t, html, raw)
	}
}

func TestALargeServiceHasAShortPageWithItsTroubles(t *testing.T) {
	web := controller.Component{Name: "web", Count: 5000, Slots: []controller.Slot{{Number: 4999, Failures: 2, LastReason: "exited with 3"}}}
	for number := range 4999 {
		web.Instances = append(web.Instances, controller.Instance{Identity: plan.Identity{Number: number}, Phase: controller.Ready})
	}
	html := render(t, controller.Snapshot{Components: []controller.Component{web}})
	assert.Equal(t, maxRows, strings.Count(html, "<tr><td>"))
	for _, text := range []string{"4,999 ready, 5,000 wanted", "web-4999", "it exited with 3", "4,500 more"} {
		assert.Contains(t, html, text)
	}
}

func TestInstancesAndTheLastFailureLinkToTheirLogs(t *testing.T) {
	html := render(t, controller.Snapshot{Components: []controller.Component{{
		Instances:   []controller.Instance{{Phase: controller.Ready, WebAddress: "/running"}},
		LastFailure: &controller.Failure{WebAddress: "/crashed"},
	}}})
	assert.Contains(t, html, `href="/running"`)
	assert.Contains(t, html, `href="/crashed"`)
}

func TestALaterUpdateClearsTheRollback(t *testing.T) {
	wanted := plan.Wanted{Updated: 2, Rollback: &plan.Rollback{Change: 2}}
	assert.Contains(t, render(t, controller.Snapshot{Wanted: wanted}), "rolled back")
	wanted.Updated++
	assert.NotContains(t, render(t, controller.Snapshot{Wanted: wanted}), "rolled back")
}
