package rpc

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/rpc/pb"
	"github.com/yarnkit/yarnkit/internal/rpc/sasl"
	"github.com/yarnkit/yarnkit/internal/test/faultnet"
	"github.com/yarnkit/yarnkit/yarn"
)

func dialer(server *Server) yarn.Dialer {
	return func(context.Context, string, string) (net.Conn, error) { return pipeTo(server), nil }
}

func dial(t *testing.T, dial yarn.Dialer) net.Conn {
	conn, err := dial(t.Context(), "tcp", "rm:8032")
	require.NoError(t, err)
	return conn
}

func TestHandlersSeeTheCaller(t *testing.T) {
	server := newServer(t, ServerOptions{Simple: true, Password: knowsPassword}, func(ctx context.Context, _ string) (string, error) {
		return fmt.Sprintf("%q", CallerFrom(ctx)), nil
	})
	for want, login := range map[string]Login{
		`{"alice" "" ""}`:    simple,
		`{"alice" "bob" ""}`: {Simple: true, User: "alice", RealUser: "bob"},
		`{"" "" "id"}`:       {Simple: true, User: "alice", Token: token},
	} {
		got, err := ask(t.Context(), open(t, pipeTo(server), login, Timeouts{}), "")
		require.NoError(t, err)
		assert.Equal(t, want, got)
	}
}

func TestLargeMessagesCrossAtEveryLevelAndOnlyPrivacyHidesThem(t *testing.T) {
	name := strings.Repeat("payroll-", 30_000)
	for _, level := range []sasl.Level{sasl.Authentication, sasl.Integrity, sasl.Privacy} {
		levels := sasl.Levels{level}
		network := faultnet.New(dialer(newServer(t, ServerOptions{Password: knowsPassword, Protection: levels}, echo)))
		network.Record()
		got, err := ask(t.Context(), open(t, dial(t, network.Dial), Login{Token: token, Protection: levels}, Timeouts{}), name)
		require.NoError(t, err)
		assert.True(t, got == name, "the text came back changed")
		for _, word := range []string{"payroll-", "getQueueInfo", clientProtocol} {
			assert.Equal(t, level != sasl.Privacy, bytes.Contains(append(network.Sent(), network.Received()...), []byte(word)), "%s at %v", word, level)
		}
	}
}

func TestUnwrappedRepliesAreRefusedEvenIfTheyAreErrors(t *testing.T) {
	standby := responseHeader(idNone, pb.RPCResponseHeader_FATAL)
	standby.ExceptionClassName = new("StandbyException")
	levels := sasl.Levels{sasl.Integrity}
	for _, forged := range []*pb.RPCResponseHeader{responseHeader(0, pb.RPCResponseHeader_SUCCESS), standby} {
		var armed atomic.Bool
		conn := dial(t, faultnet.EditReplies(dialer(newServer(t, ServerOptions{Password: knowsPassword, Protection: levels}, echo)), func(frame []byte) []byte {
			if armed.Load() {
				return appendFrameWithBody(nil, nil, forged)[lengthSize:]
			}
			return frame
		}))
		c := open(t, conn, Login{Token: token, Protection: levels}, Timeouts{})
		armed.Store(true)
		_, err := ask(t.Context(), c, "")
		assert.ErrorIs(t, err, sasl.ErrTampered)
	}
}

func TestRefusedLogins(t *testing.T) {
	expired := func([]byte) ([]byte, error) {
		return nil, &yarn.RemoteError{Class: "SecretManager$InvalidToken", Message: "expired"}
	}
	wrong := yarn.Token{Identifier: token.Identifier}
	for want, tc := range map[string]struct {
		server ServerOptions
		login  Login
	}{
		`only the logins ["TOKEN"]`:    {ServerOptions{Password: knowsPassword}, simple},
		`only the logins ["SIMPLE"]`:   {ServerOptions{Simple: true}, Login{Token: token}},
		"expired (InvalidToken)":       {ServerOptions{Password: expired}, Login{Token: token}},
		"is wrong (SaslException)":     {ServerOptions{Password: knowsPassword}, Login{Token: wrong}},
		`offers only "authentication"`: {ServerOptions{Password: knowsPassword}, Login{Token: token, Protection: sasl.Levels{sasl.Privacy}}},
	} {
		_, err := Open(t.Context(), pipeTo(newServer(t, tc.server, echo)), Config{Service: clientProtocol, Login: tc.login})
		assert.ErrorContains(t, err, want)
	}
}

func TestAServersWordDoesNotReplaceItsProof(t *testing.T) {
	success := appendFrame(nil, responseHeader(idSASL, pb.RPCResponseHeader_SUCCESS), &pb.RPCSasl{State: pb.RPCSasl_SUCCESS.Enum()})
	for replaced, want := range []string{`only the logins ["SIMPLE"]`, "impostor"} {
		frames := 0
		conn := dial(t, faultnet.EditReplies(dialer(newServer(t, ServerOptions{Password: knowsPassword}, echo)), func(frame []byte) []byte {
			if frames++; frames > replaced {
				return success[lengthSize:]
			}
			return frame
		}))
		_, err := Open(t.Context(), conn, Config{Service: clientProtocol, Login: Login{Token: token}})
		assert.ErrorContains(t, err, want)
	}
}

func TestAnotherTokenMechanismIsNamed(t *testing.T) {
	conn := dial(t, faultnet.EditReplies(dialer(newServer(t, ServerOptions{Password: knowsPassword}, echo)), func(frame []byte) []byte {
		return bytes.Replace(frame, []byte("DIGEST-MD5"), []byte("SCRAM-SHA1"), 1)
	}))
	_, err := Open(t.Context(), conn, Config{Service: clientProtocol, Login: Login{Token: token}})
	assert.ErrorContains(t, err, `"SCRAM-SHA1" (hadoop.security.sasl.mechanism)`)
}

func TestAWebPortIsRecognised(t *testing.T) {
	web := httptest.NewServer(http.NotFoundHandler())
	defer web.Close()
	conn, err := net.Dial("tcp", web.Listener.Addr().String())
	require.NoError(t, err)
	_, err = Open(t.Context(), conn, Config{Service: clientProtocol, Login: simple})
	assert.ErrorIs(t, err, ErrWebPort)
}

func TestASilentServerEndsTheLoginWithItsContext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := net.Pipe()
		defer far.Close()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := Open(ctx, near, Config{Service: clientProtocol, Login: simple})
		assert.ErrorAs(t, err, new(*NetworkError))
		assert.ErrorIs(t, err, context.DeadlineExceeded)
	})
}
