// Package sasl holds what Hadoop RPC's logins have in common, and both sides of
// DIGEST-MD5 (RFC 2831), the mechanism by which a token is proven.
//
// The mechanism's algorithms (MD5, triple DES, RC4) are old, and are the only
// ones that Hadoop's daemons accept for tokens.
package sasl

import "errors"

// ErrTampered reports a protected message that was altered, replayed, reordered or not protected at all.
var ErrTampered = errors.New("a protected message failed its integrity check: it was altered or replayed on the way")

// A Mechanism is the client's side of one login.
type Mechanism interface {
	// Step answers the server's next message.
	Step(challenge []byte) (response []byte, err error)
	// Done reports whether the server has proven itself and a level is agreed.
	Done() bool
	// Layer returns the protection for the rest of the connection, which is nil
	// at level [Authentication]. It is valid once Done is true.
	Layer() Layer
}

// A Layer protects a stream of messages. Wrap and Unwrap may run at the same
// time, but each must be called by one goroutine, in the order of the stream.
type Layer interface {
	// Wrap returns the protected form of message.
	Wrap(message []byte) ([]byte, error)
	// Unwrap checks token and returns the message in it. It may overwrite token.
	Unwrap(token []byte) ([]byte, error)
	// MaxMessage is the longest message that the peer asked to be given to Wrap.
	MaxMessage() int
}

// MaxToken is the size of wrapped token that each side announces, and that Hadoop announces.
const MaxToken = 65536
