package sasl

import (
	"crypto/md5"
	"encoding/base64"
	"encoding/hex"
	"slices"
	"strings"
)

// DigestMD5 is the mechanism's name on the wire.
const DigestMD5 = "DIGEST-MD5"

// Realm is the realm, and the server name, of every token login.
const Realm = "default"

// firstUse is the nonce count. A nonce is never used twice.
const firstUse = "00000001"

// exchange holds the values from which both sides compute their proofs and keys.
type exchange struct {
	user, realm, uri string
	nonce, cnonce    string
	level            Level
	cipher           string
	peerBuffer       int
	key              [md5.Size]byte // H(A1)
}

// setPassword derives the session key. The fields above key must be set.
func (e *exchange) setPassword(password string) {
	secret := md5.Sum([]byte(e.user + ":" + e.realm + ":" + password))
	e.key = md5.Sum(slices.Concat(secret[:], []byte(":"+e.nonce+":"+e.cnonce)))
}

func (e *exchange) clientProof() string { return e.proof("AUTHENTICATE") }
func (e *exchange) serverProof() string { return e.proof("") }

func (e *exchange) proof(method string) string {
	a2 := method + ":" + e.uri
	if e.level != Authentication {
		a2 += ":" + strings.Repeat("0", 32)
	}
	parts := []string{hex.EncodeToString(e.key[:]), e.nonce, firstUse, e.cnonce, qopNames[e.level], hexMD5(a2)}
	return hexMD5(strings.Join(parts, ":"))
}

func hexMD5(s string) string {
	sum := md5.Sum([]byte(s))
	return hex.EncodeToString(sum[:])
}

// asText turns a token's identifier or password into a user name or password.
func asText(b []byte) string { return base64.StdEncoding.EncodeToString(b) }
