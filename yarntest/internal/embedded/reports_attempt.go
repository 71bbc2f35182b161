package embedded

import (
	"cmp"
	"context"
	"fmt"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

func (c *Cluster) findAttempt(id yarn.AttemptID) (*attempt, error) {
	if _, err := c.findApp(id.App); err != nil {
		return nil, err
	}
	if at := c.attempt(id); at != nil {
		return at, nil
	}
	return nil, attemptNotFound.with("ApplicationAttempt with id '%s' doesn't exist in RM.", id)
}

// GetApplicationAttemptReport reports on one attempt.
func (s clientService) GetApplicationAttemptReport(_ context.Context, request *protocol.GetApplicationAttemptReportRequest) (*protocol.GetApplicationAttemptReportResponse, error) {
	at, err := s.findAttempt(request.GetApplicationAttemptId().Value())
	if err != nil {
		return nil, err
	}
	return &protocol.GetApplicationAttemptReportResponse{ApplicationAttemptReport: at.report()}, nil
}

// GetApplicationAttempts lists an application's attempts.
func (s clientService) GetApplicationAttempts(_ context.Context, request *protocol.GetApplicationAttemptsRequest) (*protocol.GetApplicationAttemptsResponse, error) {
	app, err := s.findApp(request.GetApplicationId().Value())
	if err != nil {
		return nil, err
	}
	reply := &protocol.GetApplicationAttemptsResponse{}
	for _, at := range app.attempts {
		reply.ApplicationAttempts = append(reply.ApplicationAttempts, at.report())
	}
	return reply, nil
}

func (at *attempt) report() *protocol.ApplicationAttemptReport {
	url := cmp.Or(at.trackingURL, "N/A")
	report := &protocol.ApplicationAttemptReport{
		ApplicationAttemptId: protocol.FromAttemptID(at.id), YarnApplicationAttemptState: at.state.Enum(),
		Host: new(at.host), RpcPort: new(at.port), TrackingUrl: &url, OriginalTrackingUrl: &url,
		Diagnostics: new(at.diagnostics), StartTime: millis(at.started), FinishTime: millis(at.finished),
	}
	if at.masterNode != nil {
		report.AmContainerId = protocol.FromContainerID(at.master)
	}
	return report
}

// GetContainerReport reports on a live container. One that has ended is not found.
func (s clientService) GetContainerReport(_ context.Context, request *protocol.GetContainerReportRequest) (*protocol.GetContainerReportResponse, error) {
	id := request.GetContainerId().Value()
	if _, err := s.findAttempt(id.Attempt); err != nil {
		return nil, err
	}
	a := s.allocation(id)
	if a == nil {
		return nil, containerNotFound.with("Container with id '%s' doesn't exist in RM.", id)
	}
	return &protocol.GetContainerReportResponse{ContainerReport: s.containerReport(a)}, nil
}

// GetContainers lists an application's live containers, whichever of its attempts is named.
func (s clientService) GetContainers(_ context.Context, request *protocol.GetContainersRequest) (*protocol.GetContainersResponse, error) {
	at, err := s.findAttempt(request.GetApplicationAttemptId().Value())
	if err != nil {
		return nil, err
	}
	reply := &protocol.GetContainersResponse{}
	for _, a := range at.app.held() {
		reply.Containers = append(reply.Containers, s.containerReport(a))
	}
	return reply, nil
}

func (c *Cluster) containerReport(a *allocation) *protocol.ContainerReport {
	web := "http://" + a.node.web.address()
	return &protocol.ContainerReport{
		ContainerId: protocol.FromContainerID(a.id), NodeId: protocol.FromNodeID(a.node.id),
		Resource: c.types.encode(a.size), Priority: &protocol.Priority{Priority: new(a.key.Priority)},
		CreationTime: millis(a.created), FinishTime: new(int64(0)), ContainerExitStatus: new(int32(0)),
		ContainerState: protocol.ContainerState_C_RUNNING.Enum(), ExecutionType: protocol.ExecutionType_GUARANTEED.Enum(),
		NodeHttpAddress: &web, LogUrl: new(fmt.Sprintf("%s/node/containerlogs/%s/%s", web, a.id, a.app.user)),
	}
}
