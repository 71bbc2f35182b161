package faultnet

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"net"

	"github.com/yarnkit/yarnkit/yarn"
)

// EditReplies returns a dialer on whose connections each Hadoop RPC frame from
// the daemon, less its length, passes through edit. Calls of edit for one
// connection come in order, on the goroutine that reads it.
func EditReplies(dial yarn.Dialer, edit func(frame []byte) []byte) yarn.Dialer {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		inner, err := dial(ctx, network, address)
		if err != nil {
			return nil, err
		}
		return &editedConn{Conn: inner, edit: edit}, nil
	}
}

type editedConn struct {
	net.Conn
	edit   func([]byte) []byte
	unread bytes.Buffer
}

func (c *editedConn) Read(p []byte) (int, error) {
	if c.unread.Len() == 0 {
		var length uint32
		var frame bytes.Buffer
		if err := binary.Read(c.Conn, binary.BigEndian, &length); err != nil {
			return 0, err
		}
		if _, err := io.CopyN(&frame, c.Conn, int64(length)); err != nil {
			return 0, err
		}
		edited := c.edit(frame.Bytes())
		c.unread.Write(binary.BigEndian.AppendUint32(nil, uint32(len(edited))))
		c.unread.Write(edited)
	}
	return c.unread.Read(p)
}
