package hdfs

import (
	"context"
	"errors"
	"io"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/datanode"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/internal/wire/phrase"
	"github.com/yarnkit/yarnkit/yarn"
)

const (
	// window is how many packets an upload holds for sending again, which bounds its memory.
	window = 16
	// maxRound is how many DataNodes may fail a write before it pauses.
	maxRound = 5
)

// A blockWriter writes one block, through as many pipelines as it takes.
type blockWriter struct {
	*upload
	block    *pb.LocatedBlock
	pipeline *datanode.Pipeline // nil while there is none
	// held are the latest packets sent, in order. The last unacked of them may not have arrived.
	held    []*datanode.Packet
	unacked int
	// furthest is the most of the block that any pipeline has acknowledged.
	furthest int64
	setbacks setbacks
	dropped  []*pb.DatanodeInfo // hold a stale replica of block
}

// writeBlock sends the source's packets until the block is full or the content ends. The first has been peeked.
func (u *upload) writeBlock(ctx context.Context) (*pb.ExtendedBlock, error) {
	b := &blockWriter{upload: u, setbacks: setbacks{client: u.client, name: u.target}}
	defer b.release()
	if err := b.allocate(ctx); err != nil {
		return nil, err
	}
	for b.sent() < u.blockSize {
		err := b.sendNext(ctx)
		if err == io.EOF { //nolint:errorlint // Only io.EOF itself is a clean end.
			break
		}
		if err != nil {
			return nil, err
		}
	}
	// A node that has seen the last packet cannot resume streaming. So that packet waits
	// for all the data to arrive, unless the block can be written again from its start.
	if !b.holdsAll() {
		if err := b.await(ctx, 0); err != nil {
			return nil, err
		}
	}
	b.send(datanode.EndOfBlock(b.sent()))
	if err := b.await(ctx, 0); err != nil {
		return nil, err
	}
	return b.version(b.sent()), nil
}

// sendNext waits for the source's next packet, and looks after the pipeline meanwhile.
func (b *blockWriter) sendNext(ctx context.Context) error {
	for b.source.peeked == nil {
		if err := b.source.peek(ctx, b.pipeline.Changed()); err != nil {
			return err
		}
		if err := b.await(ctx, window-1); err != nil {
			return err
		}
	}
	if len(b.held) == window { // await has seen to it that the oldest has arrived
		b.held[0].Release()
		b.held = slices.Delete(b.held, 0, 1)
	}
	packet := b.source.take()
	if b.encrypter != nil {
		b.encrypter.XORKeyStream(packet.Data, packet.Data)
	}
	b.send(packet)
	return nil
}

func (b *blockWriter) send(packet *datanode.Packet) {
	b.held = append(b.held, packet)
	b.pipeline.Send(packet)
}

// await returns once the pipeline works and at most limit packets are unacknowledged.
func (b *blockWriter) await(ctx context.Context, limit int) error {
	for {
		var failure error
		b.unacked, failure = b.pipeline.Status()
		if acked := b.acked(); acked > b.furthest {
			b.furthest = acked
			b.setbacks.forget()
		}
		switch {
		case b.unacked == 0 && b.closing(): // The nodes hang up after the last packet.
			return nil
		case failure != nil:
			if err := b.mend(ctx, failure); err != nil {
				return err
			}
		case b.unacked <= limit:
			return nil
		default:
			<-b.pipeline.Changed() // The pipeline fails when ctx ends or a node stays silent.
		}
	}
}

// sent is how much of the block has been sent.
func (b *blockWriter) sent() int64 {
	if len(b.held) == 0 {
		return 0
	}
	return b.held[len(b.held)-1].End()
}

// acked is how much of the block every node of the pipeline has.
func (b *blockWriter) acked() int64 {
	if b.unacked == 0 {
		return b.sent()
	}
	return b.held[len(b.held)-b.unacked].Offset
}

func (b *blockWriter) holdsAll() bool { return len(b.held) == 0 || b.held[0].Offset == 0 }
func (b *blockWriter) closing() bool  { return len(b.held) > 0 && b.held[len(b.held)-1].Last }

// version returns the block as it is now, with this length.
func (b *blockWriter) version(length int64) *pb.ExtendedBlock {
	version := proto.CloneOf(b.block.GetB())
	version.NumBytes = new(uint64(length))
	return version
}

func (b *blockWriter) closePipeline() {
	if b.pipeline != nil {
		b.pipeline.Close()
		b.pipeline = nil
	}
}

func (b *blockWriter) release() {
	b.closePipeline()
	for _, packet := range b.held {
		packet.Release()
	}
}

// allocate gets a new block whose DataNodes all answer.
func (b *blockWriter) allocate(ctx context.Context) error {
	for avoid := b.suspects.list(); ; {
		if len(b.setbacks.round) >= maxRound {
			if err := b.setbacks.nextRound(ctx, ""); err != nil {
				return err
			}
		}
		err := b.addBlock(ctx, append(b.setbacks.nodes(), avoid...))
		remote, refused := errors.AsType[*yarn.RemoteError](err)
		switch {
		case err == nil:
			b.pipeline, err = b.dataNodes.Write(ctx, datanode.Write{Block: b.block, Size: b.blockSize, Stage: pb.OpWriteBlock_PIPELINE_SETUP_CREATE})
			if err == nil {
				b.suspects.clear(b.block.GetLocs()...)
				return nil
			}
			err = b.abandon(ctx, err)
		case !refused || !phrase.NoDataNodeLeft.In(remote.Message):
		case len(avoid) > 0:
			avoid, err = nil, nil
		default:
			err = b.setbacks.nextRound(ctx, text.Line(remote.Message))
		}
		if err != nil {
			return err
		}
	}
}

func (b *blockWriter) addBlock(ctx context.Context, exclude []*pb.DatanodeInfo) error {
	return b.awaitReports(ctx, func() (bool, error) {
		reply, err := b.nameNode.AddBlock(ctx, &pb.AddBlockRequest{
			Src: &b.temporary, ClientName: &b.name, Previous: b.previous, ExcludeNodes: exclude, FileId: &b.id,
		})
		if hasClass(err, "NotReplicatedYetException") {
			return false, nil
		}
		b.block = reply.GetBlock()
		return true, err
	})
}

// abandon gives the block up after a DataNode's failure. It returns any other kind of failure.
func (b *blockWriter) abandon(ctx context.Context, failure error) error {
	if err := b.setbacks.add(ctx, failure); err != nil {
		return err
	}
	_, err := b.nameNode.AbandonBlock(ctx, &pb.AbandonBlockRequest{B: b.block.GetB(), Src: &b.temporary, Holder: &b.name, FileId: &b.id})
	return err
}
