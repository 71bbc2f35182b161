package embedded

import (
	"context"
	"math"
	"slices"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/scheduler"
)

// Allocate is the heartbeat. A request one step behind gets the last reply
// again, unread. One bad part refuses the whole request, and leaves the response
// id as it was. What an ask is granted comes in a later reply, never in its own.
func (s masterService) Allocate(ctx context.Context, request *protocol.AllocateRequest) (*protocol.AllocateResponse, error) {
	at, caller, err := s.caller(ctx)
	if err != nil {
		return nil, err
	}
	if at.gone() {
		return nil, attemptNotFound.with("Application attempt %s doesn't exist in ApplicationMasterService cache.", at.id)
	}
	s.heardFrom(at)
	next := (request.GetResponseId() + 1) & math.MaxInt32
	switch {
	case at.last == nil:
		return nil, notRegistered.with("AM is not registered for known application attempt: %s or RM had restarted after AM registered.  AM should re-register.", at.id)
	case next == at.last.GetResponseId():
		return at.last, nil
	case request.GetResponseId() != at.last.GetResponseId():
		return nil, invalidMasterRequest.with("Invalid responseId in AllocateRequest from application attempt: %s, expect responseId to be %d, but get %d",
			at.id, at.last.GetResponseId(), request.GetResponseId())
	}

	asks, err := s.validate(at, request)
	if err != nil {
		return nil, err
	}
	if !at.app.ended() {
		s.apply(at, request, asks)
	}
	at.last = s.reply(at)
	at.last.ResponseId = &next
	if s.keys.nextMaster != s.keys.master && s.keys.nextMaster != caller.Key {
		at.last.AmRmToken = protocol.FromToken(s.masterToken(at))
	}
	for _, update := range request.GetUpdateRequests() {
		at.last.UpdateErrors = append(at.last.UpdateErrors, &protocol.UpdateContainerError{
			Reason: &notModelled("updating a container").Message, UpdateRequest: update,
		})
	}
	return at.last, nil
}

func (s masterService) validate(at *attempt, request *protocol.AllocateRequest) ([]scheduler.Ask, error) {
	if len(request.GetSchedulingRequests()) > 0 {
		return nil, yarnException.with("Found non empty SchedulingRequest in AllocateRequest for application=%s, however the configured scheduler=embedded cannot handle placement constraints, rejecting this allocate operation", at.id)
	}
	asks := make([]scheduler.Ask, len(request.GetAsk()))
	for i, ask := range request.GetAsk() {
		var err error
		if asks[i], err = s.readAsk(at.app, ask); err != nil {
			return nil, err
		}
	}
	if slices.Contains(request.GetBlacklistRequest().GetBlacklistAdditions(), scheduler.Anywhere) {
		return nil, invalidBlacklist.with("Cannot add * to the blacklist!")
	}
	for _, id := range request.GetRelease() {
		if id.Value().Attempt != at.id && !at.app.keepsContainers() {
			return nil, invalidRelease.with("Cannot release container : %s not belonging to this application attempt : %s", id.Value(), at.id)
		}
	}
	return asks, nil
}

func (s masterService) apply(at *attempt, request *protocol.AllocateRequest, asks []scheduler.Ask) {
	app := at.app
	at.progress = 0
	if progress := request.GetProgress(); progress > 0 {
		at.progress = min(progress, 1)
	}
	if request.TrackingUrl != nil {
		at.trackingURL = request.GetTrackingUrl()
	}
	for _, ask := range asks {
		at.demand.Set(ask)
	}
	blacklist := request.GetBlacklistRequest()
	at.demand.UpdateBlacklist(blacklist.GetBlacklistAdditions(), blacklist.GetBlacklistRemovals())
	s.stale = s.stale || len(asks) > 0 || blacklist != nil

	for _, release := range request.GetRelease() {
		id := release.Value()
		if a := app.containers[id]; a != nil {
			s.abort(a, exitAborted, releasedByApplication)
		} else if l := s.launches[id]; id.Epoch < s.epoch && (l == nil || !l.node.Active()) {
			if app.released == nil {
				app.released = map[yarn.ContainerID]bool{}
			}
			app.released[id] = true
		}
	}
}

// reply empties the attempt's news into a response.
func (s masterService) reply(at *attempt) *protocol.AllocateResponse {
	app := at.app
	nodes := s.scheduler.ActiveNodes()
	if app.queue.Default != "" {
		nodes = s.scheduler.Usage(app.queue.Default).Nodes
	}
	reply := &protocol.AllocateResponse{
		Limit:               s.types.encode(s.headroom(at)),
		NumClusterNodes:     new(int32(nodes)),
		ApplicationPriority: &protocol.Priority{Priority: new(int32(0))},
		Preempt:             s.preemptionNotice(at),
	}
	var lateTokens []*protocol.NMToken
	reply.ContainersFromPreviousAttempts, lateTokens = s.handOver(at, app.survivors)
	reply.AllocatedContainers, reply.NmTokens = s.handOver(at, at.unfetched)
	reply.NmTokens = append(reply.NmTokens, lateTokens...)

	s.acknowledge(app.sent)
	reply.CompletedContainerStatuses = app.completed
	for _, n := range app.nodes {
		report := s.nodeReport(n)
		report.NodeUpdateType = protocol.NodeUpdateType_NODE_USABLE.Enum()
		if n.lost {
			report.NodeUpdateType = protocol.NodeUpdateType_NODE_UNUSABLE.Enum()
		}
		reply.UpdatedNodes = append(reply.UpdatedNodes, report)
	}
	app.news = news{sent: app.completed, released: app.released}
	at.unfetched, at.doomed = nil, nil
	return reply
}

// headroom is what is free in the default partition, and in those now asked for.
func (s masterService) headroom(at *attempt) scheduler.Amounts {
	free, counted := s.scheduler.Free(""), map[string]bool{"": true}
	for _, ask := range at.demand.Asks() {
		if !counted[ask.Partition] {
			counted[ask.Partition] = true
			free.Add(s.scheduler.Free(ask.Partition), 1)
		}
	}
	return free
}
