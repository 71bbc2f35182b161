package datanode

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
	"github.com/yarnkit/yarnkit/internal/rpc"
)

const (
	// Each node waits this much longer than the one after it, so that the node just
	// before a silent one is the first to notice, and can name it.
	timeoutPerNode = 5 * time.Second
	// maxQuiet is half of the minute after which a DataNode gives up on a writer, by default.
	maxQuiet       = 30 * time.Second
	heartbeatSeqno = -1
	// copyRate is the least speed, in bytes a second, that is expected of [Client.Copy].
	copyRate = 2 << 20
)

// A Write says how to start or resume writing a block.
type Write struct {
	// Block lists the nodes of the pipeline, in order.
	Block *pb.LocatedBlock
	// Size is the room for each node to reserve.
	Size  int64
	Stage pb.OpWriteBlock_BlockConstructionStage
	// In a recovery, Stamp is the block's new generation stamp, and Acked and Sent
	// bound how much of the block the nodes have.
	Stamp       uint64
	Acked, Sent int64
}

// A Pipeline carries the packets of one block to a DataNode, which passes them on to the
// others. Its goroutines read the acknowledgements, and keep a quiet pipeline open.
type Pipeline struct {
	client  *Client
	nodes   []*pb.DatanodeInfo
	conn    *conn
	changed chan struct{}
	ended   chan struct{}
	loops   sync.WaitGroup

	writing sync.Mutex // held for each packet
	shut    bool       // nothing may follow a failed write or the last packet

	mu          sync.Mutex
	sent, acked int64
	err         error
}

// Write sets up a pipeline, which ctx governs too. An [*Error] names the node at fault.
func (c *Client) Write(ctx context.Context, w Write) (*Pipeline, error) {
	nodes := w.Block.GetLocs()
	if len(nodes) == 0 {
		return nil, errors.New("the NameNode named no DataNode for a block")
	}
	conn, err := c.connect(ctx, nodes[0], w.Block.GetBlockToken(), c.config.Timeout+time.Duration(len(nodes))*timeoutPerNode)
	if err != nil {
		return nil, err
	}
	if reply, err := conn.request(opWriteBlock, c.writeRequest(w)); err != nil {
		conn.close()
		culprit := slices.IndexFunc(nodes, func(node *pb.DatanodeInfo) bool {
			return reply.GetFirstBadLink() == fmt.Sprintf("%s:%d", node.GetId().GetIpAddr(), node.GetId().GetXferPort())
		})
		if culprit > 0 {
			err = &rpc.NetworkError{Err: fmt.Errorf("%s could not pass the block on to it", c.address(nodes[culprit-1]))}
		}
		return nil, c.blame(ctx, nodes[max(culprit, 0)], err)
	}
	p := &Pipeline{client: c, nodes: nodes, conn: conn, changed: make(chan struct{}, 1), ended: make(chan struct{})}
	p.loops.Go(func() { p.readAcks(ctx) })
	p.loops.Go(p.sendHeartbeats)
	return p, nil
}

func (c *Client) writeRequest(w Write) *pb.OpWriteBlock {
	block := proto.CloneOf(w.Block.GetB())
	block.NumBytes = new(uint64(w.Size))
	request := &pb.OpWriteBlock{
		Header:                c.header(block, w.Block.GetBlockToken()),
		Targets:               w.Block.GetLocs()[1:],
		Stage:                 &w.Stage,
		PipelineSize:          new(uint32(len(w.Block.GetLocs()))),
		MinBytesRcvd:          new(uint64(w.Acked)),
		MaxBytesRcvd:          new(uint64(w.Sent)),
		LatestGenerationStamp: &w.Stamp,
		RequestedChecksum:     &pb.Checksum{Type: pb.ChecksumType_CHECKSUM_CRC32C.Enum(), BytesPerChecksum: new(uint32(ChunkSize))},
	}
	if types := w.Block.GetStorageTypes(); len(types) > 0 {
		request.StorageType, request.TargetStorageTypes = &types[0], types[1:]
	}
	if ids := w.Block.GetStorageIds(); len(ids) > 0 {
		request.StorageId, request.TargetStorageIds = &ids[0], ids[1:]
	}
	return request
}

// Send writes a packet. A failure shows in [Pipeline.Status], since only the
// acknowledgements can tell which node is at fault.
func (p *Pipeline) Send(packet *Packet) {
	p.mu.Lock()
	seqno := p.sent
	p.sent++
	p.mu.Unlock()
	p.write(packet, seqno)
}

func (p *Pipeline) write(packet *Packet, seqno int64) {
	p.writing.Lock()
	defer p.writing.Unlock()
	if !p.shut {
		_, err := p.conn.w.Write(packet.encode(seqno))
		p.shut = err != nil || packet.Last
	}
}

// Status returns how many of the packets sent some node has yet to acknowledge, and
// why the pipeline has ended, if it has.
func (p *Pipeline) Status() (unacked int, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return int(p.sent - p.acked), p.err
}

// Changed receives a value when [Pipeline.Status] has news.
func (p *Pipeline) Changed() <-chan struct{} { return p.changed }

// Close ends the pipeline and waits for its goroutines.
func (p *Pipeline) Close() {
	p.conn.close()
	p.loops.Wait()
}

func (p *Pipeline) readAcks(ctx context.Context) {
	defer close(p.ended)
	defer p.conn.close() // frees a blocked Send
	for {
		var ack pb.PipelineAck
		culprit, err := 0, p.conn.receive(&ack)
		p.mu.Lock()
		if err == nil {
			culprit, err = p.count(&ack)
		}
		if err != nil {
			p.err = p.client.blame(ctx, p.nodes[culprit], err)
		}
		p.mu.Unlock()
		select {
		case p.changed <- struct{}{}:
		default:
		}
		if err != nil {
			return
		}
	}
}

// count takes in an acknowledgement, or returns the index of the node at fault. The caller holds mu.
func (p *Pipeline) count(ack *pb.PipelineAck) (culprit int, err error) {
	replies := ack.GetReply()
	for i, status := range slices.Backward(replies[:min(len(replies), len(p.nodes))]) {
		switch status {
		case pb.Status_SUCCESS:
		case pb.Status_ERROR, pb.Status_OOB_RESTART: // the node before it lost it, or it is about to stop
			return i, &rpc.NetworkError{Err: fmt.Errorf("it dropped out of the write (%v)", status)}
		default:
			return i, fmt.Errorf("it answered a packet with %v", status)
		}
	}
	switch {
	case ack.GetSeqno() == heartbeatSeqno:
	case len(replies) != len(p.nodes) || ack.GetSeqno() != p.acked || p.acked == p.sent:
		return 0, fmt.Errorf("it acknowledged packet %d for %d nodes, in place of packet %d for %d", ack.GetSeqno(), len(replies), p.acked, len(p.nodes))
	default:
		p.acked++
	}
	return 0, nil
}

// sendHeartbeats keeps the nodes from giving up on a writer whose source is slow. They
// acknowledge heartbeats too, so a silence always means that a node has failed.
func (p *Pipeline) sendHeartbeats() {
	ticker := time.NewTicker(min(p.client.config.Timeout/2, maxQuiet))
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			p.write(new(Packet), heartbeatSeqno)
		case <-p.ended:
			return
		}
	}
}

// Copy has source copy its unfinished replica, of about size bytes, to the nodes that block lists.
func (c *Client) Copy(ctx context.Context, source *pb.DatanodeInfo, block *pb.LocatedBlock, size int64) error {
	conn, err := c.connect(ctx, source, block.GetBlockToken(), c.config.Timeout+2*timeoutPerNode+time.Duration(size/copyRate)*time.Second)
	if err != nil {
		return err
	}
	defer conn.close()
	if _, err := conn.request(opTransferBlock, &pb.OpTransferBlock{
		Header:             c.header(block.GetB(), block.GetBlockToken()),
		Targets:            block.GetLocs(),
		TargetStorageTypes: block.GetStorageTypes(),
		TargetStorageIds:   block.GetStorageIds(),
	}); err != nil {
		return c.blame(ctx, source, err)
	}
	return nil
}
