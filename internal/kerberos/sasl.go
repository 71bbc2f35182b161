package kerberos

import (
	"context"
	"encoding/binary"
	"errors"

	"github.com/yarnkit/yarnkit/internal/rpc/sasl"
)

// mechanism is the client's side of SASL's GSSAPI mechanism (RFC 4752).
type mechanism struct {
	accept    sasl.Levels
	initiator *initiator
	request   []byte     // until it is sent
	wrapper   *wrapper   // once the server has proven itself
	level     sasl.Level // once it is agreed
}

// SASL fetches a ticket for a server's full principal, and starts a login at one of the given levels.
func (l *Login) SASL(ctx context.Context, server string, accept sasl.Levels) (sasl.Mechanism, error) {
	t, err := l.ticketFor(ctx, parsePrincipal(server))
	if err != nil {
		return nil, err
	}
	m := &mechanism{accept: accept}
	m.initiator, m.request, err = l.initiate(t)
	return m, err
}

func (m *mechanism) Step(challenge []byte) (response []byte, err error) {
	switch {
	case m.request != nil:
		response, m.request = m.request, nil
	case m.wrapper == nil:
		m.wrapper, err = m.initiator.complete(challenge)
	case !m.Done():
		response, err = m.chooseLevel(challenge)
	default:
		err = errors.New("the server sent a GSSAPI challenge after the login had ended")
	}
	return response, err
}

// chooseLevel answers the server's signed offer: a mask of levels, and a size in three bytes.
func (m *mechanism) chooseLevel(token []byte) ([]byte, error) {
	offer, err := m.wrapper.Unwrap(token)
	if err != nil {
		return nil, err
	}
	if len(offer) != 4 {
		return nil, errors.New("the server's offer of protection levels is malformed")
	}
	level, err := m.accept.Choose(sasl.LevelsIn(offer[0]))
	if err != nil {
		return nil, err
	}
	m.wrapper.maxMessage = min(int(binary.BigEndian.Uint32(offer)&0xFFFFFF), sasl.MaxToken) - wrapOverhead
	if level != sasl.Authentication && m.wrapper.maxMessage <= 0 {
		return nil, errors.New("the server's limit on the size of messages is too small to use")
	}
	response, err := m.wrapper.Wrap(binary.BigEndian.AppendUint32(nil, uint32(level)<<24|sasl.MaxToken))
	m.level, m.wrapper.sealed = level, level == sasl.Privacy
	return response, err
}

func (m *mechanism) Done() bool { return m.level != 0 }

func (m *mechanism) Layer() sasl.Layer {
	if m.level == sasl.Authentication {
		return nil
	}
	return m.wrapper
}
