package rpc

import (
	"errors"
	"fmt"
	"io"

	"github.com/yarnkit/yarnkit/internal/rpc/pb"
	"github.com/yarnkit/yarnkit/internal/rpc/sasl"
	"github.com/yarnkit/yarnkit/yarn"
)

var errNoSimpleLogin = &yarn.RemoteError{Class: classAccessControl, Message: "SIMPLE authentication is not enabled: this port needs a token"}

// login reads everything that comes before a connection's first call.
func (c *serverConn) login() (caller Caller, err error) {
	var opening [len(magic) + 3]byte
	if _, err := io.ReadFull(c.r, opening[:]); err != nil {
		return caller, err
	}
	switch auth := opening[len(magic)+2]; {
	case string(opening[:len(magic)]) != magic || opening[len(magic)] != version:
		err = fmt.Errorf("this port speaks version %d of Hadoop RPC", version)
	case auth == authSASL:
		caller.TokenIdentifier, err = c.negotiate()
	case auth != authNone || !c.server.options.Simple:
		err = errNoSimpleLogin
	}
	if err != nil {
		return caller, err
	}
	user, err := c.readContext()
	if caller.TokenIdentifier == nil {
		caller.User, caller.RealUser = user.GetEffectiveUser(), user.GetRealUser()
	}
	return caller, err
}

// negotiate returns the identifier of the token that the client proved, or nil after a simple login.
func (c *serverConn) negotiate() (identifier []byte, err error) {
	options := c.server.options
	if _, err := c.readSASL(pb.RPCSasl_NEGOTIATE); err != nil {
		return nil, err
	}
	digest := sasl.NewDigestServer(options.Protection)
	c.writeSASL(offer(options, digest))

	choice, err := c.readSASL(pb.RPCSasl_INITIATE)
	switch {
	case err != nil:
		return nil, err
	case options.Simple && find(choice, methodSimple) != nil:
		return nil, nil
	case options.Password == nil || find(choice, methodToken) == nil:
		return nil, &yarn.RemoteError{Class: classAccessControl, Message: "the client chose a login that was not offered"}
	}
	login, err := digest.Verify(choice.GetToken(), options.Password)
	if err != nil {
		return nil, err
	}
	c.writeSASL(&pb.RPCSasl{State: pb.RPCSasl_SUCCESS.Enum(), Token: login.Proof})
	if login.Layer != nil {
		c.r = &unwrapReader{r: c.r, layer: login.Layer, decode: saslFromClient, limit: MaxRequest}
		c.w = &wrapWriter{w: c.w, layer: login.Layer, header: responseHeader(idSASL, pb.RPCResponseHeader_SUCCESS)}
	}
	return login.Identifier, nil
}

func offer(options ServerOptions, digest *sasl.DigestServer) *pb.RPCSasl {
	message := &pb.RPCSasl{State: pb.RPCSasl_NEGOTIATE.Enum()}
	if options.Password != nil {
		message.Auths = append(message.Auths, &pb.RPCSasl_SaslAuth{
			Method: new(methodToken), Mechanism: new(sasl.DigestMD5),
			Protocol: new(""), ServerId: new(sasl.Realm), Challenge: digest.Challenge(),
		})
	}
	if options.Simple {
		message.Auths = append(message.Auths, &pb.RPCSasl_SaslAuth{Method: new(methodSimple), Mechanism: new("")})
	}
	return message
}

func (c *serverConn) readSASL(want pb.RPCSasl_SaslState) (*pb.RPCSasl, error) {
	payload, err := readFrame(c.r, nil, maxLoginFrame)
	if err != nil {
		return nil, err
	}
	message, err := saslFromClient(payload)
	if err == nil && message.GetState() != want {
		err = fmt.Errorf("got SASL state %v in place of %v", message.GetState(), want)
	}
	return message, err
}

func (c *serverConn) writeSASL(message *pb.RPCSasl) {
	c.write(appendFrame(nil, responseHeader(idSASL, pb.RPCResponseHeader_SUCCESS), message))
}

func (c *serverConn) readContext() (*pb.UserInformation, error) {
	payload, err := readFrame(c.r, nil, maxLoginFrame)
	if err != nil {
		return nil, err
	}
	var header pb.RPCRequestHeader
	if payload, err = cutMessage(payload, &header); err != nil {
		return nil, err
	}
	if header.GetCallId() != idContext {
		return nil, errors.New("the connection context must come before the first call")
	}
	var context pb.IPCConnectionContext
	_, err = cutMessage(payload, &context)
	return context.GetUserInfo(), err
}
