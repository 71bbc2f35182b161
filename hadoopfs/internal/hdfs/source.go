package hdfs

import (
	"cmp"
	"context"
	"errors"
	"io"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/datanode"
	"github.com/yarnkit/yarnkit/internal/pace"
)

// A source reads an upload's content on a goroutine of its own. So the upload can mend its
// pipeline, or give up, while the content keeps it waiting.
type source struct {
	content io.Reader
	packets chan *datanode.Packet // nil until start; closed after the last packet
	err     error                 // why, if not for the content's end; set before packets is closed
	// peeked was taken from packets and is not yet sent.
	peeked *datanode.Packet
	taken  int  // how much of peeked Read has returned
	begun  bool // whether a packet has been sent
}

// start cuts the content into packets that are not empty and stay within their blocks, until ctx ends.
func (s *source) start(ctx context.Context, blockSize int64) {
	s.packets = make(chan *datanode.Packet, 1)
	go func() {
		defer close(s.packets)
		for offset, more := int64(0), true; more; offset %= blockSize {
			packet := datanode.NewPacket()
			packet.Offset = offset
			if more = s.fill(ctx, packet, int(min(datanode.PacketSize, blockSize-offset))); s.err != nil || len(packet.Data) == 0 {
				packet.Release()
				return
			}
			offset = packet.End()
			select {
			case s.packets <- packet:
			case <-ctx.Done():
				s.err = pace.ContextError(ctx)
				return
			}
		}
	}()
}

// fill is not [io.ReadFull], which would confuse the content's end with an [io.ErrUnexpectedEOF] from it.
func (s *source) fill(ctx context.Context, packet *datanode.Packet, size int) (more bool) {
	for len(packet.Data) < size {
		if s.err = pace.ContextError(ctx); s.err != nil {
			return false
		}
		n, err := s.content.Read(packet.Data[len(packet.Data):size:size])
		packet.Data = packet.Data[:len(packet.Data)+n]
		if err != nil {
			if err != io.EOF { // An error that wraps EOF is a failure, not an end.
				s.err = err
			}
			return false
		}
	}
	return true
}

// peek waits until the next packet is in peeked, or wake receives a value. It returns [io.EOF] at the end of the content.
func (s *source) peek(ctx context.Context, wake <-chan struct{}) error {
	if s.peeked != nil {
		return nil
	}
	select {
	case s.peeked = <-s.packets:
		switch {
		case s.peeked != nil:
			return nil
		case s.err != nil:
			return contentError{s.err}
		}
		return io.EOF
	case <-wake:
		return nil
	case <-ctx.Done():
		return pace.ContextError(ctx)
	}
}

// take returns the peeked packet for sending.
func (s *source) take() (packet *datanode.Packet) {
	packet, s.peeked, s.begun = s.peeked, nil, true
	return packet
}

// Read returns the whole content, for WebHDFS to take over an upload that could send nothing.
func (s *source) Read(p []byte) (int, error) {
	if s.begun {
		return 0, errors.New("the upload cannot start again: part of its content has been read")
	}
	if s.packets == nil {
		return s.content.Read(p)
	}
	if s.peeked == nil {
		if s.peeked, s.taken = <-s.packets, 0; s.peeked == nil {
			return 0, cmp.Or(s.err, io.EOF)
		}
	}
	n := copy(p, s.peeked.Data[s.taken:])
	if s.taken += n; s.taken == len(s.peeked.Data) {
		s.peeked.Release()
		s.peeked = nil
	}
	return n, nil
}
