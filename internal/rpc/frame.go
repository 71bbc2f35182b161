package rpc

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
)

const (
	// MaxReply is the largest frame that a client accepts, twice what Java's does.
	MaxReply = 256 << 20
	// MaxRequest is the largest frame that a client sends, and that every version of Hadoop accepts.
	MaxRequest = 64 << 20
	// maxLoginFrame applies until the peer has logged in.
	maxLoginFrame = 1 << 20
	// maxKeptBuffer is the largest buffer worth keeping for the next frame.
	maxKeptBuffer = 256 << 10
)

const (
	magic      = "hrpc"
	version    = 9
	authNone   = 0
	authSASL   = 0xDF
	lengthSize = 4
)

// Call ids of the frames that are not calls.
const (
	idNone    = -1
	idContext = -3
	idPing    = -4
	idSASL    = -33
)

var (
	// ErrWebPort reports a peer that answered in HTTP or TLS.
	ErrWebPort = errors.New("this is a web port, not a Hadoop RPC port")
	// ErrFrameTooLarge reports a frame over [MaxReply] or [MaxRequest].
	ErrFrameTooLarge = errors.New("frame is too large")
)

// A NetworkError is a failure of the connection itself, which a new connection may not share.
type NetworkError struct{ Err error }

func (e *NetworkError) Error() string {
	if e.hungUp() {
		return "the peer closed the connection"
	}
	return e.Err.Error()
}

// Unwrap hides [io.EOF], which the reader of a file could take for the file's end.
func (e *NetworkError) Unwrap() error {
	if e.hungUp() {
		return nil
	}
	return e.Err
}

func (e *NetworkError) hungUp() bool {
	return errors.Is(e.Err, io.EOF) || errors.Is(e.Err, io.ErrUnexpectedEOF)
}

// networkIO marks the errors of a connection, to tell them from errors in what it carries.
type networkIO struct{ io.ReadWriter }

func (n networkIO) Read(p []byte) (int, error)  { return marked(n.ReadWriter.Read(p)) }
func (n networkIO) Write(p []byte) (int, error) { return marked(n.ReadWriter.Write(p)) }

func marked(n int, err error) (int, error) {
	if err != nil {
		return n, &NetworkError{err}
	}
	return n, nil
}

// readFrame reads a frame's payload into buf. The buffer grows as bytes arrive,
// so a length that the peer merely names costs nothing.
func readFrame(r io.Reader, buf []byte, limit int) ([]byte, error) {
	buf = slices.Grow(buf[:0], lengthSize)[:lengthSize]
	if _, err := io.ReadFull(r, buf); err != nil {
		return nil, err
	}
	length := binary.BigEndian.Uint32(buf)
	if int64(length) > int64(limit) {
		const tlsAlert = "\x15\x03"
		if start := string(buf); start == "HTTP" || strings.HasPrefix(start, tlsAlert) {
			return nil, ErrWebPort
		}
		return nil, fmt.Errorf("%w: the peer announced %d bytes (%q) and the limit is %d; it may not speak Hadoop RPC", ErrFrameTooLarge, length, buf, limit)
	}
	for buf = buf[:0]; len(buf) < int(length); {
		have := len(buf)
		// Growing sixteenfold, a reply of megabytes is copied twice, where doubling would copy it seven times.
		more := min(int(length)-have, max(15*have, 32<<10))
		buf = slices.Grow(buf, more)[:have+more]
		if _, err := io.ReadFull(r, buf[have:]); err != nil {
			return nil, err
		}
	}
	return buf, nil
}

// cutMessage decodes the delimited message at the start of payload and returns what follows it.
func cutMessage(payload []byte, m proto.Message) (rest []byte, err error) {
	encoded, n := protowire.ConsumeBytes(payload)
	if err = protowire.ParseError(n); err == nil {
		err = proto.Unmarshal(encoded, m)
	}
	if err != nil {
		return nil, fmt.Errorf("malformed %s: %w", m.ProtoReflect().Descriptor().Name(), err)
	}
	return payload[n:], nil
}

// appendFrame appends a frame of envelope messages.
func appendFrame(buf []byte, envelope ...proto.Message) []byte {
	start := len(buf)
	buf = append(buf, make([]byte, lengthSize)...)
	for _, m := range envelope {
		buf = protowire.AppendVarint(buf, uint64(proto.Size(m)))
		// Only a missing required field can fail a proto2 message, and that check is off.
		buf, _ = proto.MarshalOptions{AllowPartial: true, UseCachedSize: true}.MarshalAppend(buf, m)
	}
	return endFrame(buf, start)
}

// appendFrameWithBody appends a frame of envelope messages and an encoded request or reply.
func appendFrameWithBody(buf, body []byte, envelope ...proto.Message) []byte {
	return endFrame(protowire.AppendBytes(appendFrame(buf, envelope...), body), len(buf))
}

func endFrame(buf []byte, start int) []byte {
	binary.BigEndian.PutUint32(buf[start:], uint32(len(buf)-start-lengthSize))
	return buf
}

// buffers carry frames from a connection's reader to the goroutines that decode them.
var buffers = sync.Pool{New: func() any { return new([]byte) }}

func recycle(buf *[]byte) {
	if cap(*buf) <= maxKeptBuffer {
		buffers.Put(buf)
	}
}
