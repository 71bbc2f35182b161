package rpc

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/rpc/pb"
	"github.com/yarnkit/yarnkit/internal/rpc/sasl"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestFramesPastTheLimitAreToldApart(t *testing.T) {
	for start, want := range map[string]error{
		"HTTP/1.1 400":     ErrWebPort,
		"\x15\x03\x03\x00": ErrWebPort,
		"SSH-2.0-":         ErrFrameTooLarge,
		"\x10\x00\x00\x01": ErrFrameTooLarge,
		"\xff\xff\xff\xff": ErrFrameTooLarge,
	} {
		_, err := readFrame(strings.NewReader(start), nil, MaxReply)
		assert.ErrorIs(t, err, want, "%q", start)
	}
}

func TestALengthThatIsOnlyNamedIsNotAllocated(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := readFrame(bytes.NewReader(append(binary.BigEndian.AppendUint32(nil, MaxReply), "short"...)), nil, MaxReply)
	runtime.ReadMemStats(&after)
	assert.ErrorIs(t, err, io.ErrUnexpectedEOF)
	assert.Less(t, after.TotalAlloc-before.TotalAlloc, uint64(1<<20))
}

func saslReply(message *pb.RPCSasl) []byte {
	return appendFrame(nil, responseHeader(idSASL, pb.RPCResponseHeader_SUCCESS), message)
}

var acceptSimple = saslReply(&pb.RPCSasl{State: pb.RPCSasl_SUCCESS.Enum()})

// scripted returns a connection to a peer that ignores what it is sent, writes each part a second apart, and hangs up.
func scripted(parts ...[]byte) net.Conn {
	near, far := net.Pipe()
	go func() { _, _ = io.Copy(io.Discard, far) }()
	go func() {
		defer far.Close()
		for _, part := range parts {
			time.Sleep(time.Second)
			_, _ = far.Write(part) // the other end may have hung up
		}
	}()
	return near
}

func fatal(id int32) []byte {
	header := responseHeader(id, pb.RPCResponseHeader_FATAL)
	header.ExceptionClassName = new("AuthorizationException")
	return appendFrame(nil, header)
}

func TestAFatalReplyFailsEveryCallButRefusesOnlyThoseItIsAbout(t *testing.T) {
	for id, wantRefused := range map[int32]int{idNone: 3, idContext: 3, idSASL: 3, 1: 1} {
		synctest.Test(t, func(t *testing.T) {
			c := open(t, scripted(acceptSimple, fatal(id)), simple, Timeouts{})
			refused := make(chan error, 3)
			var callers sync.WaitGroup
			for range cap(refused) {
				callers.Go(func() {
					if _, err := ask(t.Context(), c, ""); errors.Is(err, yarn.ErrAccessDenied) {
						refused <- err
					} else {
						assert.ErrorAs(t, err, new(*NetworkError))
					}
				})
			}
			callers.Wait()
			assert.Len(t, refused, wantRefused, "call id %d", id)
		})
	}
}

// Whatever a server sends, the login and the call end, and nothing is left running.
func FuzzServerBytes(f *testing.F) {
	f.Add(acceptSimple, appendFrameWithBody(nil, nil, responseHeader(0, pb.RPCResponseHeader_SUCCESS)))
	f.Add(acceptSimple, fatal(idContext))
	f.Add(saslReply(offer(ServerOptions{Simple: true, Password: knowsPassword}, sasl.NewDigestServer(nil))), acceptSimple)
	f.Add([]byte("HTTP/1.1 400 Bad Request"), []byte{})
	f.Fuzz(func(t *testing.T, first, second []byte) {
		synctest.Test(t, func(t *testing.T) {
			c, err := Open(t.Context(), scripted(first, second), Config{Service: clientProtocol, Login: Login{Simple: true, Token: token}})
			if err == nil {
				_, _ = ask(t.Context(), c, "") // some scripts are good replies
			}
			time.Sleep(time.Minute)
			require.True(t, err != nil || c.Err() != nil, "the connection outlived its peer")
		})
	})
}

// Whatever a client sends, the server lets go of its connection when it hangs up.
func FuzzClientBytes(f *testing.F) {
	context := appendFrame(nil, requestHeader(idContext), &pb.IPCConnectionContext{})
	call := appendFrameWithBody(nil, []byte("\x0a\x01q"), requestHeader(0), &pb.RequestHeader{
		MethodName: new("getQueueInfo"), DeclaringClassProtocolName: new(javaProtocol(clientProtocol)), ClientProtocolVersion: new(uint64(1)),
	})
	f.Add(slices.Concat([]byte("hrpc\x09\x00\x00"), context, call, appendFrame(nil, requestHeader(idPing))))
	negotiate := appendFrame([]byte("hrpc\x09\x00\xdf"), requestHeader(idSASL), &pb.RPCSasl{State: pb.RPCSasl_NEGOTIATE.Enum()})
	for _, auth := range offer(ServerOptions{Simple: true, Password: knowsPassword}, sasl.NewDigestServer(nil)).GetAuths() {
		choice := &pb.RPCSasl{State: pb.RPCSasl_INITIATE.Enum(), Auths: []*pb.RPCSasl_SaslAuth{auth}, Token: []byte("nc=1")}
		f.Add(slices.Concat(negotiate, appendFrame(nil, requestHeader(idSASL), choice), context, call))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		synctest.Test(t, func(t *testing.T) {
			server := newServer(t, ServerOptions{Simple: true, Password: knowsPassword}, echo)
			server.ServeConn(scripted(data, nil))
			time.Sleep(time.Minute)
			server.mu.Lock()
			defer server.mu.Unlock()
			require.Empty(t, server.conns)
		})
	})
}
