package embedded

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/scheduler"
)

// GetNewApplication issues an id. The ResourceManager keeps no record of it.
func (s clientService) GetNewApplication(context.Context, *protocol.GetNewApplicationRequest) (*protocol.GetNewApplicationResponse, error) {
	return &protocol.GetNewApplicationResponse{
		ApplicationId:     protocol.FromApplicationID(s.newID()),
		MaximumCapability: s.types.encode(s.maximum),
	}, nil
}

func (c *Cluster) newID() yarn.ApplicationID {
	c.lastApp++
	return yarn.ApplicationID{Cluster: c.started, Seq: c.lastApp}
}

// SubmitApplication enters an application. Repeating an id is a silent success.
func (s clientService) SubmitApplication(ctx context.Context, request *protocol.SubmitApplicationRequest) (*protocol.SubmitApplicationResponse, error) {
	spec := proto.CloneOf(request.GetApplicationSubmissionContext())
	if spec.GetApplicationId() == nil || spec.GetAmContainerSpec() == nil {
		return nil, nullPointer.with("a submission needs an application id and an ApplicationMaster's launch context")
	}
	app := &application{
		id: spec.GetApplicationId().Value(), user: rpc.CallerFrom(ctx).User,
		spec: spec, queue: s.queue(spec.GetQueue()), maxAttempts: int(spec.GetMaxAppAttempts()),
	}
	switch {
	case s.apps[app.id] != nil:
		return &protocol.SubmitApplicationResponse{}, nil
	case spec.GetQueue() == "":
		return nil, yarnException.with("Failed to place application %s in a queue and submit context queue is null or empty", app.id)
	case spec.ReservationId != nil:
		return nil, notModelled("running in a reservation")
	}
	if app.maxAttempts <= 0 || app.maxAttempts > s.config.MaxAttempts {
		app.maxAttempts = s.config.MaxAttempts
	}
	if err := normalizeNames(spec); err != nil {
		return nil, err
	}
	if !spec.GetUnmanagedAm() {
		if err := s.readMasterAsks(app); err != nil {
			return nil, err
		}
	}
	s.admit(app)
	return &protocol.SubmitApplicationResponse{}, nil
}

// normalizeNames applies Hadoop's rules for an application's type and tags.
func normalizeNames(spec *protocol.ApplicationSubmissionContext) error {
	const maxType, maxTags, maxTag = 20, 10, 100
	const refused = "java.lang.IllegalArgumentException: "
	if kind := []rune(spec.GetApplicationType()); len(kind) > maxType {
		spec.ApplicationType = new(string(kind[:maxType]))
	}
	if len(spec.GetApplicationTags()) > maxTags {
		return yarnException.with(refused+"Too many applicationTags, a maximum of only %d are allowed!", maxTags)
	}
	for _, tag := range spec.GetApplicationTags() {
		if len(tag) > maxTag {
			return yarnException.with(refused+"Tag %s is too long, maximum allowed length of a tag is %d", tag, maxTag)
		}
		if strings.ContainsFunc(tag, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsPrint(r) }) {
			return yarnException.with(refused+"A tag can only have ASCII characters! Invalid tag - %s", tag)
		}
	}
	return nil
}

// readMasterAsks reads where the ApplicationMaster's container is to go. There,
// an empty label counts as absent.
func (s clientService) readMasterAsks(app *application) error {
	requests := app.spec.GetAmContainerResourceRequest()
	if len(requests) == 0 {
		if app.spec.Resource == nil {
			return invalidRequest.with("Invalid resource request, no resources requested")
		}
		requests = []*protocol.ResourceRequest{{ResourceName: new(scheduler.Anywhere), Capability: app.spec.GetResource()}}
	}
	i := slices.IndexFunc(requests, func(r *protocol.ResourceRequest) bool { return r.GetResourceName() == scheduler.Anywhere })
	if i < 0 {
		return invalidRequest.with("Invalid resource request, no resource request specified with *")
	}
	for _, request := range requests {
		request.Priority, request.NumContainers, request.AllocationRequestId = &protocol.Priority{}, new(int32(1)), nil
		request.Capability = cmp.Or(requests[i].GetCapability(), app.spec.GetResource())
		if request.GetNodeLabelExpression() == "" {
			request.NodeLabelExpression = nil
		}
		ask, err := s.readAsk(app, request)
		if err != nil {
			return err
		}
		app.masterAsks = append(app.masterAsks, ask)
	}
	return nil
}
