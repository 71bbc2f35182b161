package sasl

import (
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// A DigestServer checks one client's token.
type DigestServer struct {
	nonce string
	offer Levels
}

// A DigestLogin is the outcome of a successful login.
type DigestLogin struct {
	Identifier []byte // of the token that the client proved
	Proof      []byte // the server's last message
	Layer      Layer  // nil at level Authentication
}

// NewDigestServer starts a login at one of the given levels.
func NewDigestServer(offer Levels) *DigestServer {
	return &DigestServer{nonce: rand.Text(), offer: offer.orDefault()}
}

// Challenge returns the server's first message.
func (s *DigestServer) Challenge() []byte {
	challenge := fmt.Appendf(nil, "realm=%s,nonce=%s,qop=%s,charset=utf-8,", quote(Realm), quote(s.nonce), quote(s.offer.join(qopNames)))
	if slices.Contains(s.offer, Privacy) {
		challenge = fmt.Appendf(challenge, "cipher=%s,", quote(strings.Join(ciphers, ",")))
	}
	return append(challenge, "algorithm=md5-sess"...)
}

// Verify checks the client's response against the password of the token that it
// names. An error from password is returned as it is.
func (s *DigestServer) Verify(response []byte, password func(identifier []byte) ([]byte, error)) (DigestLogin, error) {
	d, err := parseDirectives(response)
	if err != nil {
		return DigestLogin{}, err
	}
	e, err := s.terms(d)
	if err != nil {
		return DigestLogin{}, err
	}
	identifier, err := base64.StdEncoding.DecodeString(e.user)
	if err != nil {
		return DigestLogin{}, fmt.Errorf("DIGEST-MD5 user name is not a token identifier: %w", err)
	}
	secret, err := password(identifier)
	if err != nil {
		return DigestLogin{}, err
	}
	e.setPassword(asText(secret))
	if subtle.ConstantTimeCompare([]byte(d["response"]), []byte(e.clientProof())) != 1 {
		return DigestLogin{}, errors.New("DIGEST-MD5: mismatched response: the token's password is wrong")
	}
	layer, err := e.newLayer(serverToClient, clientToServer)
	return DigestLogin{Identifier: identifier, Proof: []byte("rspauth=" + e.serverProof()), Layer: layer}, err
}

// terms checks that the response keeps to what the challenge offered.
func (s *DigestServer) terms(d directives) (e exchange, err error) {
	e = exchange{user: d["username"], realm: Realm, uri: d["digest-uri"], nonce: s.nonce, cnonce: d["cnonce"], cipher: d["cipher"]}
	if d["nonce"] != s.nonce || d["nc"] != firstUse || e.cnonce == "" {
		return e, errors.New("DIGEST-MD5 response does not answer this challenge")
	}
	chosen := parseQOP(d["qop"])
	if len(chosen) != 1 || !slices.Contains(s.offer, chosen[0]) {
		return e, fmt.Errorf("DIGEST-MD5 response chooses the qop %.40q, which was not offered", d["qop"])
	}
	e.level = chosen[0]
	e.peerBuffer, err = d.maxBuffer()
	return e, err
}
