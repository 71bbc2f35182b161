package embedded

import (
	"context"
	"crypto/hmac"
	"errors"
	"time"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// StartContainers accepts containers. A refusal of one goes inside a successful
// reply. A bad token or unreadable credentials fail the whole call, although
// the containers before it have started.
func (s nodeService) StartContainers(ctx context.Context, request *protocol.StartContainersRequest) (*protocol.StartContainersResponse, error) {
	caller, err := identify[nodeIdentity](rpc.CallerFrom(ctx).TokenIdentifier)
	if err != nil {
		return nil, err
	}
	reply := &protocol.StartContainersResponse{}
	for _, start := range request.GetStartContainerRequest() {
		id, err := s.verify(start.GetContainerToken())
		if err != nil {
			return nil, err
		}
		spec := start.GetContainerLaunchContext()
		if err = s.authorizeStart(caller, id); err == nil {
			if caller.Key < s.node.startKeys[caller.Attempt] {
				return nil, invalidToken.with("Older NMToken should not be used while starting the container.")
			}
			s.node.startKeys[caller.Attempt] = caller.Key
			if spec == nil {
				return nil, nullPointer.with("the launch context is null")
			}
			err = checkLaunch(spec)
		}
		if err != nil {
			reply.FailedRequests = append(reply.FailedRequests, failure(id.ID, err))
			continue
		}
		file, err := readTokens(spec)
		if err != nil {
			return nil, err
		}
		s.run(s.node, id, spec, file.Marshal(), nil)
		reply.SucceededRequests = append(reply.SucceededRequests, protocol.FromContainerID(id.ID))
	}
	return reply, nil
}

func (s nodeService) verify(token *protocol.Token) (containerIdentity, error) {
	if token == nil {
		return containerIdentity{}, yarnException.with("java.io.IOException: Invalid ContainerToken")
	}
	id, err := identify[containerIdentity](token.GetIdentifier())
	if err == nil && !hmac.Equal(token.GetPassword(), s.sign(yarn.TokenContainer, token.GetIdentifier())) {
		err = invalidToken.with("Invalid container token used for starting container on : %s", s.node.id)
	}
	if err == nil && id.Node != s.node.id {
		err = invalidToken.with("Given Container %s identifier is not valid for current Node manager. Expected : %s Found : %s", id.ID, s.node.id, id.Node)
	}
	return id, err
}

func (s nodeService) authorizeStart(caller nodeIdentity, id containerIdentity) error {
	const refused = "Unauthorized request to start container.\n"
	switch now := time.Now().UnixMilli(); {
	case caller.Attempt.App != id.ID.Attempt.App:
		return yarnException.with(refused+"NMToken for application attempt : %s was used for starting container with container token issued for application attempt : %s",
			caller.Attempt, id.ID.Attempt)
	case s.launches[id.ID] != nil:
		return yarnException.with(refused+" Attempt to relaunch the same container with id %s.", id.ID)
	case now > id.Expires:
		return yarnException.with(refused+"This token is expired. current time is %d found %d", now, id.Expires)
	case id.Epoch != s.node.epoch:
		return invalidContainer.with("\nContainer %s rejected as it is allocated by a previous RM", id.ID)
	}
	return nil
}

func checkLaunch(spec *protocol.ContainerLaunchContext) error {
	for _, service := range spec.GetServiceData() {
		return invalidAuxService.with("The auxService:%s does not exist", service.GetKey())
	}
	for _, entry := range spec.GetLocalResources() {
		switch file := entry.GetValue(); {
		case file.GetResource() == nil:
			return yarnException.with("Null resource URL for local resource %s", entry.GetKey())
		case file.Type == nil:
			return yarnException.with("Null resource type for local resource %s", entry.GetKey())
		case file.Visibility == nil:
			return yarnException.with("Null resource visibility for local resource %s", entry.GetKey())
		}
	}
	if spec.GetContainerRetryContext().GetRetryPolicy() != protocol.ContainerRetryPolicy_NEVER_RETRY {
		return notModelled("a NodeManager's retry policy")
	}
	return nil
}

// readTokens reads a launch's credentials. A field that is present and empty is unreadable.
func readTokens(spec *protocol.ContainerLaunchContext) (auth.TokenFile, error) {
	if spec.Tokens == nil {
		return auth.TokenFile{}, nil
	}
	file, err := auth.ParseTokenFile(spec.Tokens)
	if err != nil {
		return file, yarnException.with("java.io.EOFException: %v", err)
	}
	return file, nil
}

func failure(id yarn.ContainerID, err error) *protocol.ContainerExceptionMap {
	remote, _ := errors.AsType[*yarn.RemoteError](err)
	return &protocol.ContainerExceptionMap{
		ContainerId: protocol.FromContainerID(id),
		Exception: &protocol.SerializedException{
			ClassName: &remote.Class, Message: &remote.Message, Trace: new(remote.Class + ": " + remote.Message),
		},
	}
}
