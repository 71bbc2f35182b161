package sasl

import (
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"slices"
)

// A DigestClient proves that it holds a token, and checks that the server knows the token too.
type DigestClient struct {
	exchange
	password string
	accept   Levels
	answered bool
	done     bool
	layer    Layer
}

// NewDigestClient starts a login with a token. The uri is "protocol/server" from the server's offer.
func NewDigestClient(identifier, password []byte, uri string, accept Levels) *DigestClient {
	return NewDigestClientAs(asText(identifier), asText(password), uri, accept)
}

// NewDigestClientAs starts a login with a user name and password that are text already.
func NewDigestClientAs(user, password, uri string, accept Levels) *DigestClient {
	return &DigestClient{
		exchange: exchange{user: user, uri: uri, cnonce: rand.Text()},
		password: password,
		accept:   accept,
	}
}

// Step answers the challenge when first called, and then checks the server's proof.
func (c *DigestClient) Step(challenge []byte) ([]byte, error) {
	d, err := parseDirectives(challenge)
	switch {
	case err != nil:
		return nil, err
	case c.done:
		return nil, errors.New("the server sent a DIGEST-MD5 challenge after the login had ended")
	case c.answered:
		return nil, c.verify(d)
	}
	return c.respond(d)
}

// Done implements [Mechanism].
func (c *DigestClient) Done() bool { return c.done }

// Layer implements [Mechanism].
func (c *DigestClient) Layer() Layer { return c.layer }

func (c *DigestClient) respond(d directives) (response []byte, err error) {
	c.realm, c.nonce = d["realm"], d["nonce"]
	if c.nonce == "" || d["algorithm"] != "md5-sess" {
		return nil, errors.New("the server's DIGEST-MD5 challenge lacks a nonce or the algorithm md5-sess")
	}
	if c.peerBuffer, err = d.maxBuffer(); err != nil {
		return nil, err
	}
	if c.level, err = c.accept.Choose(parseQOP(d["qop"])); err != nil {
		return nil, err
	}
	c.setPassword(c.password)
	response = fmt.Appendf(nil, "charset=utf-8,username=%s,realm=%s,nonce=%s,nc=%s,cnonce=%s,digest-uri=%s,maxbuf=%d,response=%s,qop=%s",
		quote(c.user), quote(c.realm), quote(c.nonce), firstUse, quote(c.cnonce), quote(c.uri), MaxToken, c.clientProof(), qopNames[c.level])
	if c.level == Privacy {
		offered := splitList(d["cipher"])
		i := slices.IndexFunc(ciphers, func(name string) bool { return slices.Contains(offered, name) })
		if i < 0 {
			return nil, fmt.Errorf("the server offers only the ciphers %.80q; privacy needs one of %q", d["cipher"], ciphers)
		}
		c.cipher = ciphers[i]
		response = fmt.Appendf(response, ",cipher=%s", quote(c.cipher))
	}
	c.answered = true
	return response, nil
}

func (c *DigestClient) verify(d directives) (err error) {
	if subtle.ConstantTimeCompare([]byte(d["rspauth"]), []byte(c.serverProof())) != 1 {
		return errors.New("the server could not prove that it knows the token, so it may be an impostor")
	}
	c.layer, err = c.newLayer(clientToServer, serverToClient)
	c.done = err == nil
	return err
}
