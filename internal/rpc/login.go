package rpc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/yarnkit/yarnkit/internal/rpc/pb"
	"github.com/yarnkit/yarnkit/internal/rpc/sasl"
	"github.com/yarnkit/yarnkit/yarn"
)

// Login lists the ways in which a client is willing to log in. Of those that the
// server offers, Kerberos is taken before Token, and Token before Simple.
type Login struct {
	// Kerberos starts a login to the server that calls itself by this principal.
	Kerberos func(ctx context.Context, principal string) (sasl.Mechanism, error)
	// Token is not used if it is zero.
	Token yarn.Token
	// Simple allows a login in which the server takes User on trust.
	Simple bool
	// User is who the calls are made as. A token names its own user.
	User string
	// RealUser is who acts for User, if anybody.
	RealUser string
	// Protection lists the levels acceptable with a token.
	Protection sasl.Levels
}

// A NoLoginError reports a server that offers none of the logins that the client allows.
type NoLoginError struct {
	// Kerberos and Simple say whether the server offered them.
	Kerberos, Simple bool
	offered          []string
}

func (e *NoLoginError) Error() string {
	return fmt.Sprintf("the server accepts only the logins %.20q", e.offered)
}

// Is matches [yarn.ErrAccessDenied].
func (e *NoLoginError) Is(target error) bool { return target == yarn.ErrAccessDenied }

// session is the outcome of a login.
type session struct {
	layer sasl.Layer
	user  *pb.UserInformation
	// unsent is the login's last frame, when that needs no reply.
	unsent []byte
}

// negotiation runs the client's side of the SASL exchange.
//
// Even a simple login negotiates, though it need not. The server's offer shows
// that a live daemon is there before any call is entrusted to the connection.
type negotiation struct {
	r io.Reader
	w io.Writer
	Login
}

func (n *negotiation) run(ctx context.Context) (session, error) {
	offer, err := n.roundTrip(append([]byte(magic), version, 0, authSASL), &pb.RPCSasl{State: pb.RPCSasl_NEGOTIATE.Enum()})
	if err != nil {
		return session{}, err
	}
	if offer.GetState() == pb.RPCSasl_SUCCESS { // a server with no login but the simple one
		if !n.Simple {
			return session{}, &NoLoginError{Simple: true, offered: []string{methodSimple}}
		}
		return session{user: n.simpleUser()}, nil
	}
	kerberos, token, simple := find(offer, methodKerberos), find(offer, methodToken), find(offer, methodSimple)
	switch {
	case kerberos != nil && n.Kerberos != nil:
		return n.withKerberos(ctx, kerberos)
	case token != nil && !n.Token.IsZero():
		return n.withToken(token)
	case simple != nil && n.Simple:
		choice := &pb.RPCSasl{State: pb.RPCSasl_INITIATE.Enum(), Auths: []*pb.RPCSasl_SaslAuth{simple}}
		return session{user: n.simpleUser(), unsent: appendFrame(nil, requestHeader(idSASL), choice)}, nil
	}
	refusal := &NoLoginError{Kerberos: kerberos != nil, Simple: simple != nil}
	for _, auth := range offer.GetAuths() {
		refusal.offered = append(refusal.offered, auth.GetMethod())
	}
	return session{}, refusal
}

func find(offer *pb.RPCSasl, method string) *pb.RPCSasl_SaslAuth {
	i := slices.IndexFunc(offer.GetAuths(), func(a *pb.RPCSasl_SaslAuth) bool { return a.GetMethod() == method })
	if i < 0 {
		return nil
	}
	return offer.GetAuths()[i]
}

func (n *negotiation) simpleUser() *pb.UserInformation {
	user := &pb.UserInformation{EffectiveUser: &n.User}
	if n.RealUser != "" {
		user.RealUser = &n.RealUser
	}
	return user
}

// ErrUnmapped reports a principal that the daemon has no user for. That is only the likely cause,
// as a daemon that has just died looks the same.
var ErrUnmapped = errors.New("the peer closed the connection at the end of the Kerberos login, " +
	"as a daemon does when no rule of its hadoop.security.auth_to_local maps the principal to a user")

func (n *negotiation) withKerberos(ctx context.Context, auth *pb.RPCSasl_SaslAuth) (s session, err error) {
	mechanism, err := n.Kerberos(ctx, auth.GetProtocol()+"/"+auth.GetServerId())
	if err != nil {
		return s, err
	}
	// Any name in the context is a request to impersonate, even the principal's own short name.
	if n.RealUser != "" {
		s.user = &pb.UserInformation{EffectiveUser: &n.User}
	}
	s.layer, err = n.prove(auth, mechanism)
	if broken, ok := errors.AsType[*NetworkError](err); ok && broken.hungUp() && mechanism.Done() {
		err = &NetworkError{ErrUnmapped}
	}
	return s, err
}

func (n *negotiation) withToken(auth *pb.RPCSasl_SaslAuth) (s session, err error) {
	if auth.GetMechanism() != sasl.DigestMD5 {
		return s, fmt.Errorf("the server checks tokens with %.40q (hadoop.security.sasl.mechanism), and only %s is supported", auth.GetMechanism(), sasl.DigestMD5)
	}
	uri := auth.GetProtocol() + "/" + auth.GetServerId()
	s.layer, err = n.prove(auth, sasl.NewDigestClient(n.Token.Identifier, n.Token.Password.Reveal(), uri, n.Protection))
	return s, err
}

// prove runs a mechanism to its end. The server's word that the login succeeded
// counts only once the mechanism has seen the server's proof.
func (n *negotiation) prove(auth *pb.RPCSasl_SaslAuth, mechanism sasl.Mechanism) (sasl.Layer, error) {
	challenge := auth.GetChallenge()
	auth.Challenge = nil
	next := &pb.RPCSasl{State: pb.RPCSasl_INITIATE.Enum(), Auths: []*pb.RPCSasl_SaslAuth{auth}}
	for {
		response, err := mechanism.Step(challenge)
		if err != nil {
			return nil, err
		}
		next.Token = append([]byte{}, response...) // an empty token must still be present
		reply, err := n.roundTrip(nil, next)
		if err != nil {
			return nil, err
		}
		if reply.GetState() == pb.RPCSasl_SUCCESS {
			return finish(mechanism, reply.GetToken())
		}
		challenge, next = reply.GetToken(), &pb.RPCSasl{State: pb.RPCSasl_RESPONSE.Enum()}
	}
}

func finish(mechanism sasl.Mechanism, proof []byte) (sasl.Layer, error) {
	if len(proof) > 0 {
		if _, err := mechanism.Step(proof); err != nil {
			return nil, err
		}
	}
	if !mechanism.Done() {
		return nil, errors.New("the server ended the login without proving itself, so it may be an impostor")
	}
	return mechanism.Layer(), nil
}

func (n *negotiation) roundTrip(prefix []byte, message *pb.RPCSasl) (*pb.RPCSasl, error) {
	if _, err := n.w.Write(appendFrame(prefix, requestHeader(idSASL), message)); err != nil {
		return nil, err
	}
	payload, err := readFrame(n.r, nil, maxLoginFrame)
	if err != nil {
		return nil, err
	}
	return saslFromServer(payload)
}
