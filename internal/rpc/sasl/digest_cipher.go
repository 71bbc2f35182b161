package sasl

import (
	"crypto/cipher"
	"crypto/des"
	"crypto/rc4"
	"fmt"
	"slices"
)

// ciphers are those of RFC 2831 with full-length keys, the preferred one first.
var ciphers = []string{"3des", "rc4"}

// A sealer encrypts or decrypts one direction. Its state carries on from message to message.
type sealer = cipher.BlockMode

type cipherUse func(block cipher.Block, iv []byte) cipher.BlockMode

var encrypt, decrypt cipherUse = cipher.NewCBCEncrypter, cipher.NewCBCDecrypter

func newSealer(name string, key []byte, use cipherUse) (sealer, error) {
	switch name {
	case "3des":
		k1, k2 := desKey(key[:7]), desKey(key[7:14])
		block, err := des.NewTripleDESCipher(slices.Concat(k1, k2, k1))
		if err != nil {
			return nil, err
		}
		return use(block, key[8:]), nil
	case "rc4":
		stream, err := rc4.NewCipher(key)
		return streamSealer{stream}, err
	}
	return nil, fmt.Errorf("DIGEST-MD5 cipher %.40q is not supported", name)
}

// desKey spreads 56 bits over 8 bytes, leaving the parity bits, which DES ignores.
func desKey(seven []byte) []byte {
	var bits uint64
	for _, b := range seven {
		bits = bits<<8 | uint64(b)
	}
	key := make([]byte, 8)
	for i := range key {
		key[i] = byte(bits>>(49-7*i)) << 1
	}
	return key
}

// streamSealer treats a stream cipher as a block mode with one-byte blocks.
type streamSealer struct{ cipher.Stream }

func (streamSealer) BlockSize() int                { return 1 }
func (s streamSealer) CryptBlocks(dst, src []byte) { s.XORKeyStream(dst, src) }
