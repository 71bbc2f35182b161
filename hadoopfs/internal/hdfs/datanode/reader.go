package datanode

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
)

// goodbyeTimeout is how long a finished read waits for its last, empty packet, for the sake of keeping the connection.
const goodbyeTimeout = 100 * time.Millisecond

// A Range is part of a block.
type Range struct {
	Block *pb.LocatedBlock
	// Start and End are offsets in the block.
	Start, End int64
}

// A Reader reads a [Range] from one DataNode.
type Reader struct {
	client *Client
	ctx    context.Context
	node   *pb.DatanodeInfo
	conn   *conn
	Range

	check  checker
	header pb.PacketHeader
	at     int64 // the offset of the next packet
}

// Read asks node for a range that is not empty. The context governs the reader too, and
// timeout is how long the node may stay silent.
func (c *Client) Read(ctx context.Context, node *pb.DatanodeInfo, part Range, timeout time.Duration) (*Reader, error) {
	r := &Reader{client: c, ctx: ctx, node: node, Range: part}
	if r.conn = c.idle.take(c.address(node)); r.conn != nil {
		r.conn.watch(ctx, timeout)
		err := r.start()
		if err == nil {
			return r, nil
		}
		// The node may have hung up on the idle connection, which says nothing against it.
		if !isNetwork(err) || errors.Is(err, errSilent) {
			return nil, c.blame(ctx, node, err)
		}
	}
	var err error
	if r.conn, err = c.connect(ctx, node, part.Block.GetBlockToken(), timeout); err != nil {
		return nil, err
	}
	if err := r.start(); err != nil {
		return nil, c.blame(ctx, node, err)
	}
	return r, nil
}

// start sends the request. If that fails, it closes the connection.
func (r *Reader) start() error {
	reply, err := r.conn.request(opReadBlock, &pb.OpReadBlock{
		Header: r.client.header(r.Block.GetB(), r.Block.GetBlockToken()),
		Offset: new(uint64(r.Start)),
		Len:    new(uint64(r.End - r.Start)),
	})
	if err == nil {
		r.check, err = newChecker(reply.GetReadOpChecksumInfo().GetChecksum())
	}
	r.at = int64(reply.GetReadOpChecksumInfo().GetChunkOffset())
	if err == nil && (r.at < 0 || r.at > r.Start || r.Start-r.at >= int64(r.check.chunkSize)) {
		err = fmt.Errorf("it offered to start at byte %d of the block, not %d", r.at, r.Start)
	}
	if err != nil {
		r.conn.close()
	}
	return err
}

// Next returns the next bytes of the range, verified and never none, or [io.EOF] after
// the last. The caller may change them, and use them until it next calls the reader.
func (r *Reader) Next() ([]byte, error) {
	for r.at < r.End {
		data, err := r.conn.readPacket(r.check, &r.header)
		switch {
		case err != nil:
		case len(data) == 0:
			err = fmt.Errorf("its replica ends at byte %d, before %d", r.at, r.End)
		case r.header.GetOffsetInBlock() != r.at:
			err = fmt.Errorf("it sent byte %d of the block in place of %d", r.header.GetOffsetInBlock(), r.at)
		}
		if err != nil {
			return nil, r.client.blame(r.ctx, r.node, err)
		}
		// The node sends whole chunks, so the first and last packets may hold more than was asked for.
		from, to := max(r.Start-r.at, 0), min(r.End-r.at, int64(len(data)))
		r.at += int64(len(data))
		if from < to {
			return data[from:to], nil
		}
	}
	return nil, io.EOF
}

// Close keeps the connection for another read if the whole range has come, and otherwise closes it.
func (r *Reader) Close() {
	if r.at >= r.End && r.finish() && r.conn.unwatch() {
		r.client.idle.put(r.client.address(r.node), r.conn)
	} else {
		r.conn.close()
	}
}

func (r *Reader) finish() bool {
	r.conn.socket.timeout = goodbyeTimeout
	data, err := r.conn.readPacket(r.check, &r.header)
	return err == nil && len(data) == 0 && r.header.GetLastPacketInBlock() && len(r.conn.unread) == 0 &&
		r.conn.send(nil, &pb.ClientReadStatus{Status: pb.Status_CHECKSUM_OK.Enum()}) == nil
}
