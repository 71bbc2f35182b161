package datanode

import (
	"bufio"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
	"github.com/yarnkit/yarnkit/internal/rpc/sasl"
)

// useAES encrypts each direction as a bare AES-CTR stream, with the keys that the node chose.
func (c *conn) useAES(layer sasl.Layer, option *pb.CipherOption) error {
	if option.GetSuite() != pb.CipherSuite_AES_CTR_NOPADDING {
		return fmt.Errorf("it chose the cipher %v, which was not on offer", option.GetSuite())
	}
	// The layer counts its messages, so the keys must be unwrapped in this order.
	send, err := newCTR(layer, option.GetInKey(), option.GetInIv())
	if err != nil {
		return err
	}
	receive, err := newCTR(layer, option.GetOutKey(), option.GetOutIv())
	if err != nil {
		return err
	}
	c.r, c.w = cipher.StreamReader{S: receive, R: c.socket}, &encrypter{w: c.socket, stream: send}
	return nil
}

func newCTR(layer sasl.Layer, wrappedKey, iv []byte) (cipher.Stream, error) {
	key, err := layer.Unwrap(wrappedKey)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil || len(iv) != aes.BlockSize {
		return nil, errors.New("it sent an AES key or IV of the wrong size")
	}
	return cipher.NewCTR(block, iv), nil
}

// An encrypter is a [cipher.StreamWriter] that does not allocate for each write.
type encrypter struct {
	w       io.Writer
	stream  cipher.Stream
	scratch []byte
}

func (e *encrypter) Write(p []byte) (int, error) {
	e.scratch = slices.Grow(e.scratch[:0], len(p))[:len(p)]
	e.stream.XORKeyStream(e.scratch, p)
	return e.w.Write(e.scratch)
}

// useLayer carries each direction in wrapped pieces, each with a four-byte length.
func (c *conn) useLayer(layer sasl.Layer) {
	c.r, c.w = &unwrapper{r: bufio.NewReader(c.socket), layer: layer}, &wrapper{w: c.socket, layer: layer}
}

type wrapper struct {
	w     io.Writer
	layer sasl.Layer
	frame []byte
}

func (w *wrapper) Write(p []byte) (n int, err error) {
	for piece := range slices.Chunk(p, w.layer.MaxMessage()) {
		token, err := w.layer.Wrap(piece)
		if err != nil {
			return n, err
		}
		w.frame = append(binary.BigEndian.AppendUint32(w.frame[:0], uint32(len(token))), token...)
		if _, err := w.w.Write(w.frame); err != nil {
			return n, err
		}
		n += len(piece)
	}
	return n, nil
}

type unwrapper struct {
	r      io.Reader
	layer  sasl.Layer
	token  []byte
	unread []byte
}

func (u *unwrapper) Read(p []byte) (n int, err error) {
	for len(u.unread) == 0 {
		var length uint32
		if err := binary.Read(u.r, binary.BigEndian, &length); err != nil {
			return 0, err
		}
		// A DataNode wraps a packet whole, whatever size was announced.
		if length > maxPacket+sasl.MaxToken {
			return 0, sasl.ErrTampered
		}
		u.token = slices.Grow(u.token[:0], int(length))[:length]
		if _, err := io.ReadFull(u.r, u.token); err != nil {
			return 0, err
		}
		if u.unread, err = u.layer.Unwrap(u.token); err != nil {
			return 0, err
		}
	}
	n = copy(p, u.unread)
	u.unread = u.unread[n:]
	return n, nil
}
