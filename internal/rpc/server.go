package rpc

import (
	"context"
	"errors"
	"net"
	"sync"

	"google.golang.org/grpc"

	"github.com/yarnkit/yarnkit/internal/rpc/sasl"
)

// ErrDropConnection is returned by a handler or an interceptor to close the caller's connection with no reply.
var ErrDropConnection = errors.New("drop the connection")

// ServerOptions say who may call a [Server].
type ServerOptions struct {
	// Simple admits clients that only state a user name.
	Simple bool
	// Password returns the password of the token with this identifier. A
	// [*yarn.RemoteError] reaches the client as it is. Nil admits no tokens.
	Password func(identifier []byte) ([]byte, error)
	// Protection lists the levels offered to clients with tokens.
	Protection sasl.Levels
	// Intercept, if set, runs in place of each handler, and may call it.
	Intercept grpc.UnaryServerInterceptor
}

// Caller is who made a call.
type Caller struct {
	// User and RealUser are what a client with a simple login says of itself.
	User, RealUser string
	// TokenIdentifier is that of the token which the client proved, or nil.
	TokenIdentifier []byte
}

type callerKey struct{}

// CallerFrom returns the caller in a handler's context.
func CallerFrom(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// A Server answers Hadoop RPC with gRPC service implementations. Each call runs on its own
// goroutine, under a context that ends with its connection. A [*yarn.RemoteError] from a
// handler becomes that Java exception, and any other error an IOException.
type Server struct {
	options  ServerOptions
	services map[string]service // by Java interface name
	running  sync.WaitGroup

	mu     sync.Mutex
	closed bool
	conns  map[net.Conn]context.CancelFunc
	ports  []net.Listener
}

type service struct {
	impl    any
	methods map[string]grpc.MethodHandler
}

var _ grpc.ServiceRegistrar = (*Server)(nil)

// NewServer returns a server with no services. It starts no goroutine.
func NewServer(options ServerOptions) *Server {
	return &Server{options: options, services: map[string]service{}, conns: map[net.Conn]context.CancelFunc{}}
}

// RegisterService adds a service. It must be called before the first connection is served.
func (s *Server) RegisterService(desc *grpc.ServiceDesc, impl any) {
	methods := make(map[string]grpc.MethodHandler, len(desc.Methods))
	for _, m := range desc.Methods {
		methods[m.MethodName] = m.Handler
	}
	name, _ := SplitMethod(desc.ServiceName)
	s.services[javaProtocol(name)] = service{impl: impl, methods: methods}
}

// Serve serves the connections that l accepts, and closes l. It returns nil once l or the server is closed.
func (s *Server) Serve(l net.Listener) error {
	defer l.Close()
	s.mu.Lock()
	s.ports = append(s.ports, l)
	closed := s.closed
	s.mu.Unlock()
	if closed {
		return nil
	}
	for {
		conn, err := l.Accept()
		if errors.Is(err, net.ErrClosed) {
			return nil
		}
		if err != nil {
			return err
		}
		s.ServeConn(conn)
	}
}

// ServeConn serves one connection in the background, and closes it in the end.
func (s *Server) ServeConn(conn net.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		conn.Close()
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	s.conns[conn] = cancel
	s.running.Go(func() {
		newServerConn(s, conn).serve(ctx)
		conn.Close()
		cancel()
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.conns, conn)
	})
}

// Disconnect cuts the present connections and does not wait for their handlers. New ones are still served.
func (s *Server) Disconnect() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for conn, cancel := range s.conns {
		conn.Close()
		cancel()
	}
}

// Close closes the listeners and the connections, and waits for the handlers. A handler must not call it.
func (s *Server) Close() {
	s.mu.Lock()
	s.closed = true
	for _, l := range s.ports {
		l.Close()
	}
	s.mu.Unlock()
	s.Disconnect()
	s.running.Wait()
}
