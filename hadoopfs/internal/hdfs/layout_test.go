package hdfs

import (
	"context"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
)

const testBlock = 128 << 20

// hugeFile is a NameNode with one file, whose blocks have ids from firstID on.
type hugeFile struct {
	pb.ClientNamenodeProtocolClient
	size, firstID uint64
}

func (f *hugeFile) block(index uint64) *pb.LocatedBlock {
	return &pb.LocatedBlock{
		Offset: new(index * testBlock),
		B:      &pb.ExtendedBlock{BlockId: new(f.firstID + index), NumBytes: new(min(testBlock, f.size-index*testBlock))},
	}
}

func (f *hugeFile) GetBlockLocations(_ context.Context, r *pb.GetBlockLocationsRequest, _ ...grpc.CallOption) (*pb.GetBlockLocationsResponse, error) {
	located := &pb.LocatedBlocks{FileLength: &f.size, IsLastBlockComplete: new(true), LastBlock: f.block((f.size - 1) / testBlock)}
	for i := r.GetOffset() / testBlock; i*testBlock < min(f.size, r.GetOffset()+r.GetLength()); i++ {
		located.Blocks = append(located.Blocks, f.block(i))
	}
	return &pb.GetBlockLocationsResponse{Locations: located}, nil
}

// walk follows a read from offset to the end, and calls change halfway.
func walk(t *testing.T, file *hugeFile, offset int64, change func()) (end int64, err error) {
	l, err := (&client{nameNode: file}).findLayout(t.Context(), "/huge", offset, math.MaxInt64)
	require.NoError(t, err)
	for offset < l.end {
		if offset == 500<<30 {
			change()
		}
		part, err := l.rangeAt(t.Context(), offset)
		if err != nil {
			return offset, err
		}
		require.Equal(t, offset, int64(part.Block.GetOffset())+part.Start)
		require.LessOrEqual(t, len(l.blocks), lookAhead/testBlock+2)
		offset += part.End - part.Start
	}
	return offset, nil
}

func TestATerabyteIsLocatedAFewBlocksAtATime(t *testing.T) {
	file := &hugeFile{size: 1<<40 + 5, firstID: 1}
	end, err := walk(t, file, 12345, func() { file.size += 1 << 30 })
	require.NoError(t, err)
	assert.EqualValues(t, 1<<40+5, end, "what is appended later is not read")
}

func TestAFileThatChangesBetweenTwoLookupsIsNoticed(t *testing.T) {
	replaced, truncated := &hugeFile{size: 1 << 40, firstID: 1}, &hugeFile{size: 1 << 40, firstID: 1}
	_, err := walk(t, replaced, 0, func() { replaced.firstID = 1 << 20 })
	assert.ErrorIs(t, err, errChanged)
	_, err = walk(t, truncated, 0, func() { truncated.size = 600<<30 + 1 })
	assert.ErrorIs(t, err, errChanged)
}
