package rpc

import (
	"fmt"
	"io"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/internal/rpc/pb"
	"github.com/yarnkit/yarnkit/internal/rpc/sasl"
)

var errNotWrapped = fmt.Errorf("the peer sent an unprotected frame: %w", sasl.ErrTampered)

// wrapWriter sends a byte stream as wrapped pieces.
type wrapWriter struct {
	w      io.Writer
	layer  sasl.Layer
	header proto.Message // of this side's SASL frames
	frame  []byte
}

func (w *wrapWriter) Write(p []byte) (n int, err error) {
	for piece := range slices.Chunk(p, w.layer.MaxMessage()) {
		token, err := w.layer.Wrap(piece)
		if err != nil {
			return n, err
		}
		w.frame = appendFrame(w.frame[:0], w.header, &pb.RPCSasl{State: pb.RPCSasl_WRAP.Enum(), Token: token})
		if _, err := w.w.Write(w.frame); err != nil {
			return n, err
		}
		n += len(piece)
	}
	return n, nil
}

// unwrapReader recovers a byte stream from wrapped pieces, and accepts nothing else.
type unwrapReader struct {
	r      io.Reader
	layer  sasl.Layer
	decode func(payload []byte) (*pb.RPCSasl, error)
	limit  int // Hadoop wraps a reply whole, whatever size was announced
	unread []byte
}

func (r *unwrapReader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 {
		payload, err := readFrame(r.r, nil, r.limit)
		if err != nil {
			return 0, err
		}
		// Even an error is refused when it comes unwrapped: anybody could have written it.
		message, err := r.decode(payload)
		if err != nil || message.GetState() != pb.RPCSasl_WRAP {
			return 0, errNotWrapped
		}
		if r.unread, err = r.layer.Unwrap(message.GetToken()); err != nil {
			return 0, err
		}
	}
	n := copy(p, r.unread)
	if r.unread = r.unread[n:]; len(r.unread) == 0 {
		r.unread = nil
	}
	return n, nil
}
