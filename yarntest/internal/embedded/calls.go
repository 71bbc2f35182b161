package embedded

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// A Fault spoils calls of one method. Package yarntest documents the fields.
type Fault struct {
	Method string
	Node   yarn.NodeID
	Times  int
	After  bool
	Delay  time.Duration
	Drop   bool
	Err    *yarn.RemoteError
}

// Inject adds a fault behind those that are waiting.
func (c *Cluster) Inject(fault Fault) error {
	var methods []string
	for _, service := range []*grpc.ServiceDesc{
		&protocol.ApplicationClientProtocol_ServiceDesc,
		&protocol.ApplicationMasterProtocol_ServiceDesc,
		&protocol.ContainerManagementProtocol_ServiceDesc,
	} {
		for _, method := range service.Methods {
			methods = append(methods, method.MethodName)
		}
	}
	switch {
	case !slices.Contains(methods, fault.Method):
		return fmt.Errorf("YARN has no call %q%s", fault.Method, text.DidYouMean(fault.Method, methods))
	case fault.Node != yarn.NodeID{} && c.nodesByID[fault.Node] == nil:
		return fmt.Errorf("there is no node %s", fault.Node)
	case fault.Drop && fault.Err != nil:
		return errors.New("a fault cannot both drop a call and fail it")
	case !fault.Drop && fault.Err == nil && fault.Delay <= 0:
		return errors.New("a fault needs one of Drop, Delay and Err")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = append(c.faults, &fault)
	return nil
}

// ClearFaults removes the faults that are still waiting for calls.
func (c *Cluster) ClearFaults() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.faults = nil
}

func (c *Cluster) takeFault(e *endpoint, method string) *Fault {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, f := range c.faults {
		if f.Method != method || f.Node != (yarn.NodeID{}) && (e.node == nil || e.node.id != f.Node) {
			continue
		}
		if f.Times == 0 || f.Times == 1 {
			c.faults = slices.Delete(c.faults, i, i+1)
		} else if f.Times > 1 {
			f.Times--
		}
		return f
	}
	return nil
}

func (f *Fault) strike(ctx context.Context) error {
	if f.Delay > 0 {
		select {
		case <-time.After(f.Delay):
		case <-ctx.Done():
			return rpc.ErrDropConnection
		}
	}
	if f.Drop {
		return rpc.ErrDropConnection
	}
	if f.Err != nil {
		return f.Err
	}
	return nil
}

// Observe has f called with every request that reaches a daemon and every reply
// that it makes. It runs under the cluster's mutex, and must not change them.
func (c *Cluster) Observe(f func(proto.Message)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.observers = append(c.observers, f)
}

// newRPCServer returns a server whose handlers run under the cluster's mutex,
// with the injected faults around them.
func (c *Cluster) newRPCServer(e *endpoint, options rpc.ServerOptions) *rpc.Server {
	var self *rpc.Server
	options.Intercept = func(ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
		method := path.Base(info.FullMethod)
		fault := c.takeFault(e, method)
		if fault != nil && !fault.After {
			if err := fault.strike(ctx); err != nil {
				return nil, err
			}
		}
		reply, err := c.handle(e, self, request, func() (any, error) { return handler(ctx, request) })
		if status.Code(err) == codes.Unimplemented {
			err = notModelled(method)
		}
		if fault != nil && fault.After {
			if err := fault.strike(ctx); err != nil {
				return nil, err
			}
		}
		return reply, err
	}
	self = rpc.NewServer(options)
	return self
}

func (c *Cluster) handle(e *endpoint, from server, request any, handler func() (any, error)) (any, error) {
	c.mu.Lock()
	defer c.unlock()
	if e.server != from { // the daemon went down while the call was on its way
		return nil, rpc.ErrDropConnection
	}
	if e.node == nil {
		c.schedule()
	}
	reply, err := handler()
	for _, observe := range c.observers {
		observe(request.(proto.Message))
		if err == nil {
			observe(reply.(proto.Message))
		}
	}
	return reply, err
}
