//go:build hadoop

package main

import (
	"context"
	"fmt"
	"net"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/internal/hadooprpc"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// grantsInAReply keeps a reply to a few megabytes.
const grantsInAReply = 10_000

// scriptedRM is a ResourceManager that costs next to nothing, so that a client's
// own cost shows. It grants every ask for a host at once, and no other. Its
// nodes exist only in its replies.
type scriptedRM struct {
	protocol.UnimplementedApplicationMasterProtocolServer
	protocol.UnimplementedApplicationClientProtocolServer

	address string
	hosts   int
	server  *hadooprpc.Server

	mu         sync.Mutex
	asks       map[askKey]*protocol.ResourceRequest
	granted    int64
	heartbeats []time.Time
}

type askKey struct {
	id   int64
	host string
}

func startScriptedRM(hosts int) (*scriptedRM, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	rm := &scriptedRM{address: listener.Addr().String(), hosts: hosts}
	rm.server = hadooprpc.NewServer(hadooprpc.ServerOptions{
		Simple:   true,
		Password: func(identifier []byte) ([]byte, error) { return identifier, nil },
	})
	protocol.RegisterApplicationMasterProtocolServer(rm.server, rm)
	protocol.RegisterApplicationClientProtocolServer(rm.server, rm)
	go rm.server.Serve(listener) //nolint:errcheck // it ends with close
	return rm, nil
}

func (rm *scriptedRM) close() { rm.server.Close() }

// calls returns the times of the heartbeats since the last registration.
func (rm *scriptedRM) calls() []time.Time {
	rm.mu.Lock()
	defer rm.mu.Unlock()
	return slices.Clone(rm.heartbeats)
}

func (rm *scriptedRM) GetClusterNodes(context.Context, *protocol.GetClusterNodesRequest) (*protocol.GetClusterNodesResponse, error) {
	reply := &protocol.GetClusterNodesResponse{}
	for i := range rm.hosts {
		// The peers name hosts the same way. Addresses, unlike names, send Java to no name server.
		node := yarn.NodeID{Host: fmt.Sprintf("127.1.%d.%d", i/250, i%250+1), Port: 1}
		reply.NodeReports = append(reply.NodeReports, &protocol.NodeReport{NodeId: protocol.FromNodeID(node), RackName: new("/default-rack")})
	}
	return reply, nil
}

func (rm *scriptedRM) RegisterApplicationMaster(context.Context, *protocol.RegisterApplicationMasterRequest) (*protocol.RegisterApplicationMasterResponse, error) {
	rm.mu.Lock()
	defer rm.mu.Unlock()
	rm.asks, rm.heartbeats = map[askKey]*protocol.ResourceRequest{}, nil
	return &protocol.RegisterApplicationMasterResponse{MaximumCapability: protocol.FromResource(yarn.Resource{MemoryMB: 8192, VCores: 8})}, nil
}

func (rm *scriptedRM) Allocate(_ context.Context, call *protocol.AllocateRequest) (*protocol.AllocateResponse, error) {
	rm.mu.Lock()
	defer rm.mu.Unlock()
	rm.heartbeats = append(rm.heartbeats, time.Now())
	for _, ask := range call.GetAsk() {
		if name := ask.GetResourceName(); name != "*" && !strings.HasPrefix(name, "/") {
			rm.asks[askKey{ask.GetAllocationRequestId(), name}] = ask
		}
	}
	reply := &protocol.AllocateResponse{ResponseId: new(call.GetResponseId() + 1)}
	for key, ask := range rm.asks {
		for ; ask.GetNumContainers() > 0 && len(reply.AllocatedContainers) < grantsInAReply; *ask.NumContainers-- {
			reply.AllocatedContainers = append(reply.AllocatedContainers, rm.grant(ask))
		}
		if ask.GetNumContainers() == 0 {
			delete(rm.asks, key)
		}
	}
	return reply, nil
}

// containerToken is about as long as a real one.
var containerToken = protocol.FromToken(yarn.Token{
	Kind: yarn.TokenContainer, Service: "127.1.0.1:1", Identifier: make([]byte, 150), Password: yarn.NewSecret(make([]byte, 20)),
})

func (rm *scriptedRM) grant(ask *protocol.ResourceRequest) *protocol.Container {
	rm.granted++
	attempt := yarn.AttemptID{App: yarn.ApplicationID{Cluster: 1, Seq: 1}, Seq: 1}
	return &protocol.Container{
		Id:                  protocol.FromContainerID(yarn.ContainerID{Attempt: attempt, Seq: rm.granted}),
		NodeId:              protocol.FromNodeID(yarn.NodeID{Host: ask.GetResourceName(), Port: 1}),
		NodeHttpAddress:     new(ask.GetResourceName() + ":2"),
		Resource:            ask.GetCapability(),
		Priority:            ask.GetPriority(),
		ContainerToken:      containerToken,
		AllocationRequestId: ask.AllocationRequestId,
	}
}
