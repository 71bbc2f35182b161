package timeline

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

type application struct {
	Name, Type, User, Queue, Priority, ApplicationTags       web.Scalar
	AppState, FinalAppStatus, DiagnosticsInfo, Progress      web.Scalar
	CurrentAppAttemptID, UnmanagedApplication, Host, RPCPort web.Scalar
	TrackingURL, OriginalTrackingURL                         web.Scalar
	AppNodeLabelExpression, AMNodeLabelExpression            web.Scalar
	StartedTime, LaunchTime, FinishedTime                    web.Scalar
}

// report goes by way of the ResourceManager's message, so that placeholders such as "N/A"
// are cleared just as they are there.
func (a application) report(id yarn.ApplicationID) (yarn.ApplicationReport, error) {
	state, err := yarn.ParseAppState(string(a.AppState))
	if err != nil {
		return yarn.ApplicationReport{}, fmt.Errorf("the Timeline Server's reply is no report: %w", err)
	}
	// Each of these is zero if the server has none.
	percent, _ := strconv.ParseFloat(string(a.Progress), 32)
	attempt, _ := yarn.ParseAttemptID(string(a.CurrentAppAttemptID))
	verdict := protocol.FinalApplicationStatus_value["APP_"+string(a.FinalAppStatus)]

	return convert.ApplicationReport(&protocol.ApplicationReport{
		ApplicationId:               protocol.FromApplicationID(id),
		Name:                        new(string(a.Name)),
		ApplicationType:             new(string(a.Type)),
		User:                        new(string(a.User)),
		Queue:                       new(string(a.Queue)),
		Priority:                    &protocol.Priority{Priority: new(int32(a.Priority.Int()))},
		ApplicationTags:             strings.FieldsFunc(string(a.ApplicationTags), func(r rune) bool { return r == ',' }),
		YarnApplicationState:        new(protocol.YarnApplicationState(state)),
		FinalApplicationStatus:      new(protocol.FinalApplicationStatus(verdict)),
		Diagnostics:                 new(string(a.DiagnosticsInfo)),
		Progress:                    new(float32(percent / 100)),
		CurrentApplicationAttemptId: protocol.FromAttemptID(attempt),
		UnmanagedApplication:        new(a.UnmanagedApplication == "true"),
		Host:                        new(string(a.Host)),
		RpcPort:                     new(int32(a.RPCPort.Int())),
		TrackingUrl:                 new(string(a.TrackingURL)),
		OriginalTrackingUrl:         new(string(a.OriginalTrackingURL)),
		AppNodeLabelExpression:      new(string(a.AppNodeLabelExpression)),
		AmNodeLabelExpression:       new(string(a.AMNodeLabelExpression)),
		StartTime:                   new(a.StartedTime.Int()),
		LaunchTime:                  new(a.LaunchTime.Int()),
		FinishTime:                  new(a.FinishedTime.Int()),
	}), nil
}

type container struct {
	ContainerID                         yarn.ContainerID
	AssignedNodeID, NodeHTTPAddress     string
	ContainerState, ContainerExitStatus web.Scalar
}

func (c container) describe(master yarn.ContainerID) Container {
	described := Container{ID: c.ContainerID, Master: c.ContainerID == master}
	described.Node, _ = yarn.ParseNodeID(c.AssignedNodeID) // A zero node is an unknown one.
	described.WebAddress = strings.TrimPrefix(strings.TrimPrefix(c.NodeHTTPAddress, "https://"), "http://")
	if c.ContainerState == "COMPLETE" {
		described.ExitCode = new(int(c.ContainerExitStatus.Int()))
	}
	return described
}
