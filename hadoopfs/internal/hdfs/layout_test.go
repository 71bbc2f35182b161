package hdfs

import (
	"context"
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
	"github.com/yarnkit/yarnkit/yarn"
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

// restarted is a NameNode that knows no DataNode for a file's unfinished last block, until the time finished.
type restarted struct {
	hugeFile
	lastLength uint64
	finished   time.Time
}

func (r *restarted) GetBlockLocations(ctx context.Context, request *pb.GetBlockLocationsRequest, _ ...grpc.CallOption) (*pb.GetBlockLocationsResponse, error) {
	if time.Now().After(r.finished) {
		return (&hugeFile{size: r.size + r.lastLength, firstID: r.firstID}).GetBlockLocations(ctx, request)
	}
	reply, err := r.hugeFile.GetBlockLocations(ctx, request)
	reply.Locations.IsLastBlockComplete = new(false)
	reply.Locations.LastBlock = &pb.LocatedBlock{Offset: &r.size, B: &pb.ExtendedBlock{BlockId: new(r.firstID + 1), NumBytes: &r.lastLength}}
	return reply, err
}

func TestALastBlockOnNoKnownDataNodeIsWaitedForUnlessItIsEmpty(t *testing.T) {
	for name, test := range map[string]struct {
		lastLength uint64
		outage     time.Duration
		want       error
	}{
		"never written": {0, time.Hour, nil},
		"found in time": {5, 10 * time.Second, nil},
		"lost":          {5, time.Hour, yarn.ErrUnreachable},
	} {
		synctest.Test(t, func(t *testing.T) {
			nameNode := &restarted{hugeFile{size: testBlock, firstID: 1}, test.lastLength, time.Now().Add(test.outage)}
			c := &client{nameNode: nameNode, settings: settings{maxWait: time.Minute}}
			l, err := c.findLayout(t.Context(), "/log", 0, math.MaxInt64)
			require.ErrorIs(t, err, test.want, name)
			if err == nil {
				assert.EqualValues(t, testBlock+test.lastLength, l.end, name)
			}
		})
	}
}
