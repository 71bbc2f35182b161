package kerberos

import (
	"bytes"
	"crypto/hmac"
	"encoding/binary"
	"slices"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/crypto/etype"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/types"

	"github.com/yarnkit/yarnkit/internal/rpc/sasl"
)

// A wrap token's header is: 05 04, flags, FF, extra count (2), rotation (2), sequence number (8).
const (
	headerSize   = 16
	extraAt      = 4
	rotationAt   = 6
	sequenceAt   = 8
	wrapOverhead = 2*headerSize + 16 + 24 // with a confounder and the longest checksum

	flagFromAcceptor   = 1
	flagSealed         = 2
	flagAcceptorSubkey = 4
)

// A wrapper makes and checks the wrap tokens of RFC 4121.
type wrapper struct {
	cipher     etype.EType
	key        []byte
	out, in    direction
	sealed     bool // encrypt, and accept nothing that is only signed
	maxMessage int
}

type direction struct {
	flags    byte
	usage    uint32
	sequence uint64
}

func newWrapper(key types.EncryptionKey, flags byte, sendFrom, receiveFrom uint64) (*wrapper, error) {
	if !slices.Contains(aesKeyTypes, key.KeyType) {
		return nil, errorf("the session key has type %d, and only AES keys are supported", key.KeyType)
	}
	cipher, err := crypto.GetEtype(key.KeyType)
	return &wrapper{
		cipher: cipher,
		key:    key.KeyValue,
		out:    direction{flags, keyusage.GSSAPI_INITIATOR_SEAL, sendFrom},
		in:     direction{flags | flagFromAcceptor, keyusage.GSSAPI_ACCEPTOR_SEAL, receiveFrom},
	}, err
}

// nextHeader returns the header of the direction's next token, with both counts zero.
func (d *direction) nextHeader(sealed bool) []byte {
	header := []byte{0x05, 0x04, d.flags, 0xFF, 0, 0, 0, 0}
	if sealed {
		header[2] |= flagSealed
	}
	d.sequence++
	return binary.BigEndian.AppendUint64(header, d.sequence-1)
}

func (w *wrapper) MaxMessage() int { return w.maxMessage }

func (w *wrapper) Wrap(message []byte) ([]byte, error) {
	header := w.out.nextHeader(w.sealed)
	covered := slices.Concat(message, header)
	if w.sealed {
		_, encrypted, err := w.cipher.EncryptMessage(w.key, covered, w.out.usage)
		return slices.Concat(header, encrypted), err
	}
	checksum, err := w.cipher.GetChecksumHash(w.key, covered, w.out.usage)
	binary.BigEndian.PutUint16(header[extraAt:], uint16(len(checksum)))
	return slices.Concat(header, message, checksum), err
}

func (w *wrapper) Unwrap(token []byte) ([]byte, error) {
	want := w.in.nextHeader(w.sealed)
	if len(token) <= headerSize || !bytes.Equal(token[:extraAt], want[:extraAt]) || !bytes.Equal(token[sequenceAt:headerSize], want[sequenceAt:]) {
		return nil, sasl.ErrTampered
	}
	extra, body := int(binary.BigEndian.Uint16(token[extraAt:])), token[headerSize:]
	if rotation := int(binary.BigEndian.Uint16(token[rotationAt:])) % len(body); rotation > 0 {
		body = slices.Concat(body[rotation:], body[:rotation])
	}
	if w.sealed {
		return w.open(body, want, extra)
	}
	return w.verify(body, want, extra)
}

// open decrypts the message, which is followed by filler and a copy of the header.
func (w *wrapper) open(body, header []byte, filler int) ([]byte, error) {
	if len(body) < w.cipher.GetConfounderByteSize()+filler+headerSize+w.checksumSize() {
		return nil, sasl.ErrTampered
	}
	plain, err := w.cipher.DecryptMessage(w.key, body, w.in.usage)
	binary.BigEndian.PutUint16(header[extraAt:], uint16(filler))
	if err != nil || !bytes.HasSuffix(plain, header) {
		return nil, sasl.ErrTampered
	}
	return plain[:len(plain)-headerSize-filler], nil
}

// verify checks the checksum that follows the message.
func (w *wrapper) verify(body, header []byte, checksumSize int) ([]byte, error) {
	if checksumSize != w.checksumSize() || len(body) < checksumSize {
		return nil, sasl.ErrTampered
	}
	message, checksum := body[:len(body)-checksumSize], body[len(body)-checksumSize:]
	want, err := w.cipher.GetChecksumHash(w.key, slices.Concat(message, header), w.in.usage)
	if err != nil || !hmac.Equal(checksum, want) {
		return nil, sasl.ErrTampered
	}
	return message, nil
}

func (w *wrapper) checksumSize() int { return w.cipher.GetHMACBitLength() / 8 }
