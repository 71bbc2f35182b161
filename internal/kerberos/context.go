package kerberos

import (
	"bytes"
	"encoding/asn1"
	"encoding/binary"
	"errors"
	"slices"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/gssapi"
	"github.com/jcmturner/gokrb5/v8/iana/chksumtype"
	"github.com/jcmturner/gokrb5/v8/iana/flags"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
)

// The DER of the two mechanisms' object identifiers, and the ids of RFC 4121's context tokens.
const (
	oidKerberos = "\x06\x09\x2a\x86\x48\x86\xf7\x12\x01\x02\x02"
	oidSPNEGO   = "\x06\x06\x2b\x06\x01\x05\x05\x02"
	idRequest   = "\x01\x00"
	idReply     = "\x02\x00"
)

var errImpostor = errors.New("the server could not prove that it holds its Kerberos key, so it may be an impostor")

// An initiator is the client's side of one GSS-API context (RFC 4121).
type initiator struct {
	ticket        ticket
	authenticator types.Authenticator
}

// initiate returns a new context and its first token.
func (l *Login) initiate(t ticket) (*initiator, []byte, error) {
	authenticator, err := types.NewAuthenticator(l.principal.realm, l.principal.wire())
	if err != nil {
		return nil, nil, err
	}
	// The "checksum" holds the length of the channel bindings, none, and the services wanted.
	const bindingsSize = 16
	const wanted = gssapi.ContextFlagMutual | gssapi.ContextFlagReplay | gssapi.ContextFlagSequence | gssapi.ContextFlagConf | gssapi.ContextFlagInteg
	checksum := append(binary.LittleEndian.AppendUint32(nil, bindingsSize), make([]byte, bindingsSize)...)
	authenticator.Cksum = types.Checksum{CksumType: chksumtype.GSSAPI, Checksum: binary.LittleEndian.AppendUint32(checksum, wanted)}

	request, err := messages.NewAPReq(t.sealed, t.sessionKey(), authenticator)
	if err != nil {
		return nil, nil, err
	}
	types.SetFlag(&request.APOptions, flags.APOptionMutualRequired)
	encoded, err := request.Marshal()
	if err != nil {
		return nil, nil, err
	}
	return &initiator{t, authenticator}, der(asn1.ClassApplication, 0, []byte(oidKerberos+idRequest), encoded), nil
}

// complete checks the server's proof, and returns the means to protect messages to and from it.
func (i *initiator) complete(token []byte) (*wrapper, error) {
	var framed asn1.RawValue
	if _, err := asn1.Unmarshal(token, &framed); err != nil {
		return nil, errImpostor
	}
	encoded, ok := bytes.CutPrefix(framed.Bytes, []byte(oidKerberos+idReply))
	var reply messages.APRep
	if !ok || !parses(reply.Unmarshal, encoded) {
		return nil, errImpostor
	}
	key := i.ticket.sessionKey()
	var proof messages.EncAPRepPart
	open := func(sealed []byte) error {
		plain, err := crypto.DecryptMessage(sealed, key, keyusage.AP_REP_ENCPART)
		return errors.Join(err, proof.Unmarshal(plain))
	}
	if !parses(open, reply.EncPart.Cipher) || proof.CTime.Unix() != i.authenticator.CTime.Unix() || proof.Cusec != i.authenticator.Cusec {
		return nil, errImpostor
	}
	var subkeyFlag byte
	if len(proof.Subkey.KeyValue) > 0 {
		key, subkeyFlag = proof.Subkey, flagAcceptorSubkey
	}
	// Sequence numbers are 32 bits here, and some peers encode them as signed.
	return newWrapper(key, subkeyFlag, uint64(i.authenticator.SeqNumber), uint64(uint32(proof.SequenceNumber)))
}

// der returns a constructed ASN.1 value with the given content.
func der(class, tag int, content ...[]byte) []byte {
	encoded, _ := asn1.Marshal(asn1.RawValue{Class: class, Tag: tag, IsCompound: true, Bytes: slices.Concat(content...)}) // a raw value cannot fail
	return encoded
}
