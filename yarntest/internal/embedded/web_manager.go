package embedded

import (
	"net/http"
	"strings"

	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/scheduler"
)

func (c *Cluster) newManagerWeb(*endpoint) server {
	route := func(describe func(*application) object) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			id, err := yarn.ParseApplicationID(r.PathValue("app"))
			if err != nil {
				http.Error(w, err.Error(), http.StatusBadRequest)
				return
			}
			var reply object
			c.lock()
			if app := c.apps[id]; app != nil {
				reply = describe(app)
			}
			c.unlock()
			if reply == nil {
				http.NotFound(w, r)
				return
			}
			writeJSON(w, reply)
		}
	}
	return newWebServer(map[string]http.HandlerFunc{
		"GET /ws/v1/cluster/info": func(w http.ResponseWriter, _ *http.Request) {
			writeJSON(w, object{"clusterInfo": object{"state": "STARTED", "haState": "ACTIVE"}})
		},
		"GET /ws/v1/cluster/apps/{app}":             route(c.describeAsks),
		"GET /ws/v1/cluster/apps/{app}/appattempts": route(describeAttempts),
	})
}

func describeAttempts(app *application) object {
	attempts := []object{}
	for _, at := range app.attempts {
		entry := object{
			"id": at.id.Seq, "appAttemptId": at.id, "containerId": at.master, "nodeId": "", "nodeHttpAddress": "",
			"blacklistedNodes": strings.Join(at.demand.Blacklist(), ", "),
		}
		if at.masterNode != nil {
			entry["nodeId"], entry["nodeHttpAddress"] = at.masterNode.id, at.masterNode.web.address()
		}
		attempts = append(attempts, entry)
	}
	return object{"appAttempts": object{"appAttempt": attempts}}
}

func (c *Cluster) describeAsks(app *application) object {
	var pending []scheduler.Ask
	if !app.ended() {
		pending = app.current().demand.Asks()
	}
	asks := []object{}
	for _, ask := range pending {
		var amounts []object
		for i, kind := range c.types {
			amounts = append(amounts, object{"name": kind.name, "units": kind.unit, "value": ask.Size[i]})
		}
		asks = append(asks, object{
			"priority": ask.Priority, "allocationRequestId": ask.ID, "resourceName": ask.Location,
			"numContainers": ask.Count, "relaxLocality": ask.Relax, "nodeLabelExpression": ask.Partition,
			"capability": object{
				"memory": ask.Size[scheduler.Memory], "vCores": ask.Size[scheduler.VCores],
				"resourceInformations": object{"resourceInformation": amounts},
			},
		})
	}
	return object{"app": object{"id": app.id, "user": app.user, "state": app.state.String(), "resourceRequests": asks}}
}
