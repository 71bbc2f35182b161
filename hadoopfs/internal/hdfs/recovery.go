package hdfs

import (
	"context"

	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/datanode"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
)

// mend replaces a pipeline that has failed, and sends again what may not have arrived.
func (b *blockWriter) mend(ctx context.Context, failure error) error {
	b.closePipeline()
	again := b.held
	if b.holdsAll() {
		// A new block costs no more than a recovery, and has all its replicas.
		if err := b.abandon(ctx, failure); err != nil {
			return err
		}
		if err := b.allocate(ctx); err != nil {
			return err
		}
	} else {
		if err := b.resume(ctx, failure); err != nil {
			return err
		}
		again = b.held[len(b.held)-b.unacked:]
		if b.closing() { // Setting up the pipeline has finished the block.
			again = nil
		}
	}
	for _, packet := range again {
		b.pipeline.Send(packet)
	}
	return nil
}

// resume goes on with the same block on the nodes that are left. They get a new
// generation stamp, by which the NameNode tells their replicas from that of the node that failed.
func (b *blockWriter) resume(ctx context.Context, failure error) error {
	write := datanode.Write{Size: b.blockSize, Stage: pb.OpWriteBlock_PIPELINE_SETUP_STREAMING_RECOVERY, Acked: b.acked(), Sent: b.sent()}
	if b.closing() {
		write.Stage = pb.OpWriteBlock_PIPELINE_CLOSE_RECOVERY
	}
	for failure != nil {
		if err := b.dropNode(ctx, failure); err != nil {
			return err
		}
		reply, err := b.nameNode.UpdateBlockForPipeline(ctx, &pb.UpdateBlockForPipelineRequest{Block: b.version(write.Acked), ClientName: &b.name})
		if err != nil {
			return err
		}
		b.block.BlockToken = reply.GetBlock().GetBlockToken()
		write.Block, write.Stamp = b.block, reply.GetBlock().GetB().GetGenerationStamp()
		b.pipeline, failure = b.dataNodes.Write(ctx, write)
	}

	request := &pb.UpdatePipelineRequest{ClientName: &b.name, OldBlock: b.version(write.Acked), StorageIds: b.block.GetStorageIds()}
	b.block.B.GenerationStamp = &write.Stamp
	request.NewBlock = b.version(write.Acked)
	for _, node := range b.block.GetLocs() {
		request.NewNodes = append(request.NewNodes, node.GetId())
	}
	_, err := b.nameNode.UpdatePipeline(ctx, request)
	return err
}

// dropNode takes the node that failed out of the block's list. The last node cannot
// be spared, so it is waited for: perhaps only its connection broke.
func (b *blockWriter) dropNode(ctx context.Context, failure error) error {
	if err := b.setbacks.add(ctx, failure); err != nil {
		return err
	}
	if len(b.block.GetLocs()) == 1 {
		return b.setbacks.nextRound(ctx, "")
	}
	culprit := b.setbacks.round[len(b.setbacks.round)-1].Node
	b.dropped = append(b.dropped, culprit)
	b.block = withNodes(b.block, func(node *pb.DatanodeInfo) bool { return node != culprit })

	// The NameNode makes up for missing replicas once the block is finished. Copying it now is
	// worth the wait only if the write would otherwise be close to losing its last node.
	if b.replaceNodes && !b.closing() && len(b.block.GetLocs()) <= b.copies/2 && len(b.setbacks.round) < maxRound {
		if err := b.addNode(ctx); err != nil {
			b.logger.WarnContext(ctx, "could not add a DataNode; writing on with those that are left", "file", b.url(b.target), "error", err)
		}
	}
	return nil
}

// addNode has the block so far copied to a further node, if the cluster has one.
func (b *blockWriter) addNode(ctx context.Context) error {
	existing := b.block.GetLocs()
	reply, err := b.nameNode.GetAdditionalDatanode(ctx, &pb.GetAdditionalDatanodeRequest{
		Src: &b.temporary, Blk: b.version(b.acked()), ClientName: &b.name, FileId: &b.id, NumAdditionalNodes: new(uint32(1)),
		Existings: existing, ExistingStorageUuids: b.block.GetStorageIds(), Excludes: append(b.suspects.list(), b.dropped...),
	})
	if err != nil {
		return err
	}
	grown := reply.GetBlock()
	added := withNodes(grown, func(node *pb.DatanodeInfo) bool { return !includes(existing, node) })
	if len(added.GetLocs()) != 1 || len(grown.GetLocs()) != len(existing)+1 {
		return nil
	}
	if err := b.dataNodes.Copy(ctx, existing[0], added, b.acked()); err != nil {
		return err
	}
	grown.B = proto.CloneOf(b.block.GetB())
	b.block = grown
	return nil
}
