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

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/internal/rpc"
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
	server  *rpc.Server

	mu         sync.Mutex
	asks       map[askKey]*protocol.ResourceRequest
	granted    uint64
	encoded    []byte // the grants of the last reply; a client has one call in flight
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
	rm.server = rpc.NewServer(rpc.ServerOptions{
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
	rm.encoded = rm.encoded[:0]
	room := int32(grantsInAReply)
	for key, ask := range rm.asks {
		count := min(room, ask.GetNumContainers())
		rm.encoded = rm.appendGrants(rm.encoded, ask, count)
		room -= count
		if *ask.NumContainers -= count; ask.GetNumContainers() == 0 {
			delete(rm.asks, key)
		}
	}
	reply.ProtoReflect().SetUnknown(rm.encoded)
	return reply, nil
}

// containerToken is about as long as a real one.
var containerToken = protocol.FromToken(yarn.Token{
	Kind: yarn.TokenContainer, Service: "127.1.0.1:1", Identifier: make([]byte, 150), Password: yarn.NewSecret(make([]byte, 20)),
})

// The field numbers of the path from a reply to a grant's own number.
const allocatedContainersField, containerIDField, sequenceField = 3, 1, 3

// appendGrants encodes count grants of a reply. They differ in one number, so the rest is encoded
// once, which keeps the script's own time out of the measurement.
func (rm *scriptedRM) appendGrants(reply []byte, ask *protocol.ResourceRequest, count int32) []byte {
	if count == 0 {
		return reply
	}
	// Encoding fails only for want of a required field.
	attempt, _ := proto.Marshal(&protocol.ContainerID{
		AppAttemptId: protocol.FromAttemptID(yarn.AttemptID{App: yarn.ApplicationID{Cluster: 1, Seq: 1}, Seq: 1}),
	})
	rest, _ := proto.Marshal(&protocol.Container{
		NodeId:              protocol.FromNodeID(yarn.NodeID{Host: ask.GetResourceName(), Port: 1}),
		NodeHttpAddress:     new(ask.GetResourceName() + ":2"),
		Resource:            ask.GetCapability(),
		Priority:            ask.GetPriority(),
		ContainerToken:      containerToken,
		AllocationRequestId: ask.AllocationRequestId,
	})
	var id, grant []byte
	for range count {
		rm.granted++
		id = protowire.AppendVarint(protowire.AppendTag(append(id[:0], attempt...), sequenceField, protowire.VarintType), rm.granted)
		grant = append(appendMessage(grant[:0], containerIDField, id), rest...)
		reply = appendMessage(reply, allocatedContainersField, grant)
	}
	return reply
}

func appendMessage(buf []byte, field protowire.Number, message []byte) []byte {
	return protowire.AppendBytes(protowire.AppendTag(buf, field, protowire.BytesType), message)
}
