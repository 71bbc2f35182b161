package embedded

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/scheduler"
)

func (c *Cluster) findApp(id yarn.ApplicationID) (*application, error) {
	if app := c.apps[id]; app != nil {
		return app, nil
	}
	return nil, applicationNotFound.with("Application with id '%s' doesn't exist in RM. Please check that the job submission was successful.", id)
}

// GetApplicationReport reports on one application.
func (s clientService) GetApplicationReport(ctx context.Context, request *protocol.GetApplicationReportRequest) (*protocol.GetApplicationReportResponse, error) {
	app, err := s.findApp(request.GetApplicationId().Value())
	if err != nil {
		return nil, err
	}
	return &protocol.GetApplicationReportResponse{ApplicationReport: s.report(app, rpc.CallerFrom(ctx).User)}, nil
}

// GetApplications lists the applications that pass every filter given.
func (s clientService) GetApplications(ctx context.Context, request *protocol.GetApplicationsRequest) (*protocol.GetApplicationsResponse, error) {
	reply, user := &protocol.GetApplicationsResponse{}, rpc.CallerFrom(ctx).User
	for _, id := range slices.SortedFunc(maps.Keys(s.apps), yarn.ApplicationID.Compare) {
		if request.Limit != nil && int64(len(reply.Applications)) >= request.GetLimit() {
			break
		}
		if app := s.apps[id]; app.passes(request, user) {
			reply.Applications = append(reply.Applications, s.report(app, user))
		}
	}
	return reply, nil
}

func (app *application) passes(filter *protocol.GetApplicationsRequest, caller string) bool {
	oneOf := func(wanted []string, values ...string) bool {
		return len(wanted) == 0 || slices.ContainsFunc(wanted, func(w string) bool { return slices.Contains(values, w) })
	}
	within := func(t time.Time, begin, end *int64) bool {
		return (begin == nil || *millis(t) >= *begin) && (end == nil || *millis(t) <= *end)
	}
	types, states := filter.GetApplicationTypes(), filter.GetApplicationStates()
	return (len(types) == 0 || slices.ContainsFunc(types, func(t string) bool { return strings.EqualFold(t, app.spec.GetApplicationType()) })) &&
		(len(states) == 0 || slices.Contains(states, app.state)) &&
		oneOf(filter.GetUsers(), app.user) &&
		oneOf(filter.GetQueues(), app.queueName(), strings.TrimPrefix(app.queueName(), "root.")) &&
		oneOf(filter.GetApplicationTags(), app.spec.GetApplicationTags()...) &&
		within(app.submitted, filter.StartBegin, filter.StartEnd) && within(app.finished, filter.FinishBegin, filter.FinishEnd) &&
		(filter.Name == nil || filter.GetName() == app.spec.GetApplicationName()) &&
		(filter.GetScope() != protocol.ApplicationsRequestScope_OWN || app.user == caller)
}

func (app *application) queueName() string {
	if app.queue == nil {
		return app.spec.GetQueue()
	}
	return app.queue.path()
}

func (c *Cluster) report(app *application, caller string) *protocol.ApplicationReport {
	report := &protocol.ApplicationReport{
		ApplicationId: protocol.FromApplicationID(app.id),
		User:          new(app.user), Queue: new(app.queueName()), Name: new(app.spec.GetApplicationName()),
		Host: new("N/A"), RpcPort: new(int32(-1)), TrackingUrl: new("N/A"), OriginalTrackingUrl: new("N/A"), Progress: new(float32(0)),
		YarnApplicationState: app.state.Enum(), FinalApplicationStatus: app.final.Enum(), Diagnostics: new(app.diagnostics),
		SubmitTime: millis(app.submitted), StartTime: millis(app.submitted), LaunchTime: millis(app.launched), FinishTime: millis(app.finished),
		ApplicationType: new(app.spec.GetApplicationType()), ApplicationTags: app.spec.GetApplicationTags(),
		UnmanagedApplication:   new(app.spec.GetUnmanagedAm()),
		Priority:               &protocol.Priority{Priority: new(int32(0))},
		LogAggregationStatus:   protocol.LogAggregationStatus_LOG_DISABLED.Enum(),
		AppNodeLabelExpression: new("<Not set>"),
		AppResourceUsage:       c.usage(app),
		AppTimeouts:            app.timeouts(),
	}
	if app.spec.NodeLabelExpression != nil {
		report.AppNodeLabelExpression = new(displayName(app.spec.GetNodeLabelExpression()))
	}
	if ask := app.masterAsk(); ask != nil {
		report.AmNodeLabelExpression = new(displayName(ask.Partition))
	}
	at := app.current()
	if at == nil {
		return report
	}
	url := cmp.Or(at.trackingURL, "N/A")
	report.CurrentApplicationAttemptId = protocol.FromAttemptID(at.id)
	report.Host, report.RpcPort, report.Progress = new(at.host), new(at.port), new(at.progress)
	report.TrackingUrl, report.OriginalTrackingUrl = &url, &url
	switch {
	case at.awaitsMaster():
		report.Diagnostics = new(c.whyWaiting(app))
	case at.state == protocol.YarnApplicationAttemptState_APP_ATTEMPT_LAUNCHED && app.spec.GetUnmanagedAm() && caller == app.user:
		report.AmRmToken = protocol.FromToken(c.masterToken(at))
	}
	return report
}

func displayName(label string) string { return cmp.Or(label, "<DEFAULT_PARTITION>") }

func (app *application) masterAsk() *scheduler.Ask {
	if i := slices.IndexFunc(app.masterAsks, func(a scheduler.Ask) bool { return a.Location == scheduler.Anywhere }); i >= 0 {
		return &app.masterAsks[i]
	}
	return nil
}

func (c *Cluster) whyWaiting(app *application) string {
	partition := app.masterAsk().Partition
	return fmt.Sprintf("[%s] Application is Activated, waiting for resources to be assigned for AM.  Details : AM Partition = %s ; Partition Resource = %s ; Queue's Absolute max capacity = 100.0 %% ; ",
		app.current().started.Format("Mon Jan 02 15:04:05 -0700 2006"), displayName(partition), c.types.value(c.scheduler.Usage(partition).Capacity))
}

func (c *Cluster) usage(app *application) *protocol.ApplicationResourceUsageReport {
	used := make(scheduler.Amounts, len(c.types))
	none := c.types.encode(used)
	for _, a := range app.containers {
		used.Add(a.size, 1)
	}
	return &protocol.ApplicationResourceUsageReport{
		NumUsedContainers: new(int32(len(app.containers))), NumReservedContainers: new(int32(0)),
		UsedResources: c.types.encode(used), NeededResources: c.types.encode(used), ReservedResources: none,
	}
}

func (app *application) timeouts() []*protocol.AppTimeoutsMap {
	kind := protocol.ApplicationTimeoutType_APP_TIMEOUT_LIFETIME.Enum()
	timeout := &protocol.ApplicationTimeout{ApplicationTimeoutType: kind, ExpireTime: new("UNLIMITED"), RemainingTime: new(int64(-1))}
	if limit := app.timeLimit(); limit > 0 {
		expiry := app.submitted.Add(limit)
		timeout.ExpireTime, timeout.RemainingTime = new(expiry.Format("2006-01-02T15:04:05.000-0700")), new(int64(0))
		if !app.ended() {
			timeout.RemainingTime = new(int64(max(0, time.Until(expiry)) / time.Second))
		}
	}
	return []*protocol.AppTimeoutsMap{{ApplicationTimeoutType: kind, ApplicationTimeout: timeout}}
}
