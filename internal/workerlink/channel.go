// Package workerlink holds what packages appmaster and worker share: their defaults, how they prove
// themselves, how one finds the other, and how values are encoded.
package workerlink

import (
	"context"
	"fmt"
	"net"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/yarn"
)

// Version rises when a worker and an ApplicationMaster of different releases could not work together.
const Version = 1

// The variables that an ApplicationMaster sets for a worker.
const (
	// EnvGroup is the name of the worker's pool or gang.
	EnvGroup = "YARNKIT_GROUP"
	// EnvAddress is the host:port of the attempt that launched the worker.
	EnvAddress = "YARNKIT_CHANNEL"
	// EnvAddressFile is the location of a file with the host:port of the latest attempt.
	EnvAddressFile = "YARNKIT_CHANNEL_FILE"
	// EnvStopGrace is the StopGrace of the pool or gang, as in "1m30s", if it has one.
	EnvStopGrace = "YARNKIT_STOP_GRACE"
)

const (
	// MaxValue is the most bytes that an encoded input or result may have.
	MaxValue = 16 << 20
	// FullMessage is the size at which nothing more is added to a message.
	FullMessage = 1 << 20
	// SmallReport is the most bytes of results that a worker sends without announcing them first.
	SmallReport = 16 << 10
	// StderrTail is how many bytes of standard error go with a failure.
	StderrTail = 2 << 10
	// MaxMessage is the most bytes that either side accepts in one message.
	MaxMessage = MaxValue + 2*FullMessage

	// streamWindow is how much a worker can send that the ApplicationMaster has not asked for. By
	// default gRPC would let it grow to 16 MiB. connectionWindow only keeps a fast link busy.
	streamWindow, connectionWindow = 64 << 10, 4 << 20

	// A peer that has died without closing its connection is noticed within the sum of these.
	pingInterval, pingTimeout = 10 * time.Second, 20 * time.Second
)

// NewServer returns a server that admits only the workers of the application that holds creds.
func NewServer(creds *auth.Credentials) (*grpc.Server, error) {
	config, err := serverTLS(creds)
	if err != nil {
		return nil, err
	}
	return grpc.NewServer(
		grpc.Creds(credentials.NewTLS(config)),
		grpc.MaxRecvMsgSize(MaxMessage),
		grpc.StaticStreamWindowSize(streamWindow), grpc.StaticConnWindowSize(connectionWindow),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: pingInterval, Timeout: pingTimeout}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingInterval / 2}),
		grpc.WaitForHandlers(true),
	), nil
}

// A Dialer makes connections that accept only the ApplicationMaster of one application.
type Dialer struct{ options []grpc.DialOption }

// NewDialer returns a dialer for the application that holds creds. A nil dial uses the network.
func NewDialer(creds *auth.Credentials, dial yarn.Dialer) (*Dialer, error) {
	config, err := clientTLS(creds)
	if err != nil {
		return nil, err
	}
	dial = caller.Options{Dial: dial}.WithoutLogin().Dial
	return &Dialer{[]grpc.DialOption{
		grpc.WithTransportCredentials(credentials.NewTLS(config)),
		grpc.WithContextDialer(func(ctx context.Context, address string) (net.Conn, error) { return dial(ctx, "tcp", address) }),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(MaxMessage)),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: pingInterval, Timeout: pingTimeout}),
	}}, nil
}

// Dial returns a connection to address, which opens at its first call.
func (d *Dialer) Dial(address string) (*grpc.ClientConn, error) {
	conn, err := grpc.NewClient("passthrough:///"+address, d.options...)
	if err != nil {
		return nil, fmt.Errorf("the ApplicationMaster's address %q: %w", address, err)
	}
	return conn, nil
}
