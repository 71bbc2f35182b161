package sasl

import (
	"crypto/hmac"
	"crypto/md5"
	"encoding/binary"
	"hash"
	"slices"
)

// A wrapped message is: data, padding, MAC, message type, sequence number.
// Under privacy the first three are encrypted together.
const (
	macSize      = 10
	trailerSize  = 2 + 4
	messageType  = 1
	wrapOverhead = 8 + macSize + trailerSize
)

// RFC 2831 derives each direction's keys from these words.
const (
	clientToServer = "client-to-server"
	serverToClient = "server-to-client"
)

type digestLayer struct {
	out, in    stream
	maxMessage int
}

// stream is the state of one direction.
type stream struct {
	sequence uint32
	mac      hash.Hash
	sealer   sealer // nil under integrity
}

func (e *exchange) newLayer(send, receive string) (Layer, error) {
	if e.level == Authentication {
		return nil, nil
	}
	out, err := e.newStream(send, encrypt)
	if err != nil {
		return nil, err
	}
	in, err := e.newStream(receive, decrypt)
	if err != nil {
		return nil, err
	}
	return &digestLayer{out: out, in: in, maxMessage: e.peerBuffer - wrapOverhead}, nil
}

func (e *exchange) newStream(direction string, use cipherUse) (s stream, err error) {
	s.mac = hmac.New(md5.New, e.derive("Digest session key to "+direction+" signing key magic constant"))
	if e.level == Privacy {
		s.sealer, err = newSealer(e.cipher, e.derive("Digest H(A1) to "+direction+" sealing key magic constant"), use)
	}
	return s, err
}

func (e *exchange) derive(purpose string) []byte {
	key := md5.Sum(slices.Concat(e.key[:], []byte(purpose)))
	return key[:]
}

// next returns the MAC and the trailer of the stream's next message.
func (s *stream) next(message []byte) (mac, trailer []byte) {
	trailer = binary.BigEndian.AppendUint16(make([]byte, 0, trailerSize), messageType)
	trailer = binary.BigEndian.AppendUint32(trailer, s.sequence)
	s.sequence++
	s.mac.Reset()
	s.mac.Write(trailer[2:])
	s.mac.Write(message)
	return s.mac.Sum(nil)[:macSize], trailer
}

func (l *digestLayer) MaxMessage() int { return l.maxMessage }

func (l *digestLayer) Wrap(message []byte) ([]byte, error) {
	mac, trailer := l.out.next(message)
	token := append(make([]byte, 0, len(message)+wrapOverhead), message...)
	sealer := l.out.sealer
	if sealer != nil && sealer.BlockSize() > 1 {
		padding := sealer.BlockSize() - (len(message)+macSize)%sealer.BlockSize()
		for range padding {
			token = append(token, byte(padding))
		}
	}
	token = append(token, mac...)
	if sealer != nil {
		sealer.CryptBlocks(token, token)
	}
	return append(token, trailer...), nil
}

func (l *digestLayer) Unwrap(token []byte) ([]byte, error) {
	if len(token) < macSize+trailerSize {
		return nil, ErrTampered
	}
	body, trailer := token[:len(token)-trailerSize], token[len(token)-trailerSize:]
	message, mac := body[:len(body)-macSize], body[len(body)-macSize:]
	padded := true
	if sealer := l.in.sealer; sealer != nil {
		if len(body)%sealer.BlockSize() != 0 {
			return nil, ErrTampered
		}
		sealer.CryptBlocks(body, body)
		message, padded = unpad(message, sealer.BlockSize())
	}
	// The MAC is computed even after bad padding, so that the two faults look alike.
	wantMAC, wantTrailer := l.in.next(message)
	if !hmac.Equal(mac, wantMAC) || !hmac.Equal(trailer, wantTrailer) || !padded {
		return nil, ErrTampered
	}
	return message, nil
}

// unpad removes 1 to blockSize bytes that each hold their count. A stream cipher has none.
func unpad(message []byte, blockSize int) (_ []byte, ok bool) {
	if blockSize == 1 {
		return message, true
	}
	count := message[len(message)-1]
	end := len(message) - int(count)
	if count == 0 || int(count) > blockSize || end < 0 {
		return message, false
	}
	return message[:end], !slices.ContainsFunc(message[end:], func(b byte) bool { return b != count })
}
