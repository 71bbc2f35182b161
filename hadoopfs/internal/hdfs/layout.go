package hdfs

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/datanode"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
)

// lookAhead is how many bytes' worth of blocks are located at a time, so that a file's size does not show in memory.
const lookAhead = 4 << 30

var errChanged = errors.New("the file was replaced or truncated while it was being read")

// A layout knows where the blocks of one version of a file are.
type layout struct {
	client     *client
	name       string
	encryption *pb.FileEncryptionInfo
	// end is where reading stops: at the end of the range asked for, or of the file as it was when opened.
	end int64
	// blocks follow each other, from the one being read on.
	blocks []*pb.LocatedBlock
	// growing is the id of a last block that is still being written, or 0. It reaches to end.
	growing uint64
}

func (c *client) findLayout(ctx context.Context, name string, offset, end int64) (*layout, error) {
	tries := &setbacks{client: c, name: name}
	for {
		located, err := c.locate(ctx, name, offset, min(end-offset, lookAhead))
		if err != nil {
			return nil, err
		}
		if located.GetEcPolicy() != nil {
			return nil, errErasureCoded
		}
		size, last := int64(located.GetFileLength()), located.GetLastBlock()
		l := &layout{client: c, name: name, encryption: located.GetFileEncryptionInfo(), blocks: blocksOf(located), end: min(end, size)}
		if end <= size || last == nil || located.GetIsLastBlockComplete() {
			return l, nil
		}
		switch length, known, err := c.visibleLength(ctx, last, tries); {
		case err != nil:
			return nil, err
		case known:
			l.growing, l.end = last.GetB().GetBlockId(), min(end, int64(last.GetOffset())+length)
			return l, nil
		}
		// A NameNode that has restarted learns of the replicas only as the DataNodes report them.
		if err := tries.nextRound(ctx, noReplica(last)); err != nil {
			return nil, fmt.Errorf("the file is still open for writing, and its length is unknown: %w", err)
		}
	}
}

// blocksOf adds the file's last block if it comes next. While that is being written, it overlaps no range.
func blocksOf(located *pb.LocatedBlocks) []*pb.LocatedBlock {
	blocks, last := located.GetBlocks(), located.GetLastBlock()
	if last != nil && (len(blocks) == 0 || endOf(blocks[len(blocks)-1]) == int64(last.GetOffset())) {
		return append(blocks, last)
	}
	return blocks
}

func endOf(block *pb.LocatedBlock) int64 {
	return int64(block.GetOffset() + block.GetB().GetNumBytes())
}

// visibleLength returns how much a writer has flushed of a block that it has not finished.
func (c *client) visibleLength(ctx context.Context, block *pb.LocatedBlock, tries *setbacks) (length int64, known bool, err error) {
	if len(block.GetLocs()) == 0 { // An empty block stays so for good if its writer died before it reached a DataNode.
		return 0, block.GetB().GetNumBytes() == 0, nil
	}
	for _, node := range tries.untried(block) {
		switch length, err := c.dataNodes.VisibleLength(ctx, node, block); {
		case err == nil:
			return length, true, nil
		case !hasClass(err, "ReplicaNotFoundException"):
			if err := tries.add(ctx, err); err != nil {
				return 0, false, err
			}
		}
	}
	// If every node says that it lacks the block, the writer has yet to reach them.
	return 0, len(tries.round) == 0, nil
}

func noReplica(block *pb.LocatedBlock) string {
	return fmt.Sprintf("the NameNode knows no live DataNode that has the block blk_%d, at byte %d", int64(block.GetB().GetBlockId()), block.GetOffset())
}

// rangeAt returns what is to be read of the block that holds offset. Offsets must not go backwards.
func (l *layout) rangeAt(ctx context.Context, offset int64) (datanode.Range, error) {
	for refreshed := false; len(l.blocks) > 0; {
		block := l.blocks[0]
		start, end := int64(block.GetOffset()), min(endOf(block), l.end)
		if block.GetB().GetBlockId() == l.growing {
			end = l.end
		}
		switch {
		case offset < start:
			return datanode.Range{}, errChanged
		case offset < end:
			return datanode.Range{Block: block, Start: offset - start, End: end - start}, nil
		case len(l.blocks) > 1:
			l.blocks = l.blocks[1:]
		case refreshed:
			return datanode.Range{}, errChanged
		default:
			if err := l.refresh(ctx, block); err != nil {
				return datanode.Range{}, err
			}
			refreshed = true
		}
	}
	return datanode.Range{}, errChanged
}

// refresh locates the blocks from known on. A block belongs to one file for good,
// so finding it again shows that the name still means the same file.
func (l *layout) refresh(ctx context.Context, known *pb.LocatedBlock) error {
	start := int64(known.GetOffset())
	located, err := l.client.locate(ctx, l.name, start, min(l.end-start, int64(known.GetB().GetNumBytes())+lookAhead))
	if err != nil {
		return err
	}
	l.blocks = blocksOf(located)
	if len(l.blocks) == 0 || l.blocks[0].GetB().GetBlockId() != known.GetB().GetBlockId() {
		return errChanged
	}
	return nil
}

// withNodes returns a copy of block that lists only the nodes to keep.
func withNodes(block *pb.LocatedBlock, keep func(*pb.DatanodeInfo) bool) *pb.LocatedBlock {
	kept := &pb.LocatedBlock{
		B: block.B, Offset: block.Offset, Corrupt: block.Corrupt, BlockToken: block.BlockToken,
		Locs: slices.DeleteFunc(slices.Clone(block.Locs), func(node *pb.DatanodeInfo) bool { return !keep(node) }),
	}
	for i, node := range block.Locs {
		if keep(node) && i < len(block.StorageTypes) && i < len(block.StorageIds) {
			kept.StorageTypes = append(kept.StorageTypes, block.StorageTypes[i])
			kept.StorageIds = append(kept.StorageIds, block.StorageIds[i])
		}
	}
	return kept
}
