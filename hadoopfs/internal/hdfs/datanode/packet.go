package datanode

import (
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"slices"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
)

// On the wire a packet is two lengths, a header, a checksum for each chunk of the
// data, and the data. The first length counts itself, the checksums and the data.
const (
	payloadLengthSize = 4
	lengthsSize       = payloadLengthSize + 2
	headerSize        = 25 // every field has a fixed width
	checksumSize      = 4
	// maxPacket is Hadoop's own limit.
	maxPacket = 16 << 20
)

const (
	// ChunkSize is how many bytes each checksum of a written block covers. A block's size is a multiple of it.
	ChunkSize = 512
	// PacketSize is the most data in a [Packet]. A DataNode flushes its files and sends an
	// acknowledgement for each packet, so it takes a few large ones faster than Java's of 64 KB.
	PacketSize = 512 << 10

	headroom = lengthsSize + headerSize + PacketSize/ChunkSize*checksumSize
)

// A Packet is a piece of a block on its way to the DataNodes.
type Packet struct {
	// Data starts with length 0 and capacity [PacketSize]. It must stay in that array.
	Data []byte
	// Offset is where Data lies in its block.
	Offset int64
	// Last marks the empty packet that ends a block.
	Last bool

	buffer []byte // Data, and before it room for the rest of the packet
}

var packets = sync.Pool{New: func() any { return &Packet{buffer: make([]byte, headroom+PacketSize)} }}

// NewPacket returns an empty packet.
func NewPacket() *Packet {
	p := packets.Get().(*Packet)
	*p = Packet{Data: p.buffer[headroom:headroom], buffer: p.buffer}
	return p
}

// EndOfBlock returns the packet that ends a block of this length.
func EndOfBlock(length int64) *Packet { return &Packet{Offset: length, Last: true} }

// End is the offset in the block that follows the packet's data.
func (p *Packet) End() int64 { return p.Offset + int64(len(p.Data)) }

// Release lets [NewPacket] use the packet again.
func (p *Packet) Release() {
	if p.buffer != nil {
		packets.Put(p)
	}
}

// encode returns the packet as it goes on the wire, without moving its data.
func (p *Packet) encode(seqno int64) []byte {
	checksums := chunks(len(p.Data), ChunkSize) * checksumSize
	var wire []byte
	if p.buffer != nil {
		start := headroom - checksums - headerSize - lengthsSize
		wire = p.buffer[start:start]
	}
	wire = binary.BigEndian.AppendUint32(wire, uint32(payloadLengthSize+checksums+len(p.Data)))
	wire = binary.BigEndian.AppendUint16(wire, headerSize)
	// Only a missing field could fail this.
	wire, _ = proto.MarshalOptions{}.MarshalAppend(wire, &pb.PacketHeader{
		OffsetInBlock: &p.Offset, Seqno: &seqno, LastPacketInBlock: &p.Last, DataLen: new(int32(len(p.Data))),
	})
	table := crc32.MakeTable(crc32.Castagnoli)
	for chunk := range slices.Chunk(p.Data, ChunkSize) {
		wire = binary.BigEndian.AppendUint32(wire, crc32.Checksum(chunk, table))
	}
	return wire[:len(wire)+len(p.Data)]
}

func chunks(length, chunkSize int) int { return (length + chunkSize - 1) / chunkSize }

// A checker verifies the checksums of a replica, which are of whatever kind its writer chose.
type checker struct {
	table     *crc32.Table // nil if the writer chose to have none
	chunkSize int
}

func newChecker(checksum *pb.Checksum) (checker, error) {
	size := checksum.GetBytesPerChecksum()
	if size == 0 || size > maxPacket {
		return checker{}, fmt.Errorf("it has a checksum for every %d bytes", size)
	}
	switch checksum.GetType() {
	case pb.ChecksumType_CHECKSUM_CRC32C:
		return checker{crc32.MakeTable(crc32.Castagnoli), int(size)}, nil
	case pb.ChecksumType_CHECKSUM_CRC32:
		return checker{crc32.IEEETable, int(size)}, nil
	case pb.ChecksumType_CHECKSUM_NULL:
		return checker{nil, int(size)}, nil
	}
	return checker{}, fmt.Errorf("it has checksums of the unknown type %v", checksum.GetType())
}

// readPacket returns a packet's data once its checksums have matched. The data is valid until the next read.
func (c *conn) readPacket(check checker, header *pb.PacketHeader) ([]byte, error) {
	lengths, err := c.next(lengthsSize)
	if err != nil {
		return nil, err
	}
	payload := int64(binary.BigEndian.Uint32(lengths)) - payloadLengthSize
	headerLength := int(binary.BigEndian.Uint16(lengths[payloadLengthSize:]))
	if payload < 0 || payload > maxPacket {
		return nil, fmt.Errorf("it announced a packet of %d bytes, and the limit is %d", payload, maxPacket)
	}
	packet, err := c.next(headerLength + int(payload))
	if err != nil {
		return nil, err
	}
	if err := proto.Unmarshal(packet[:headerLength], header); err != nil {
		return nil, fmt.Errorf("malformed packet header: %w", err)
	}
	length, checksums := int(header.GetDataLen()), 0
	if check.table != nil {
		checksums = chunks(length, check.chunkSize) * checksumSize
	}
	if length < 0 || int64(checksums)+int64(length) != payload {
		return nil, fmt.Errorf("a packet of %d bytes claims to hold %d bytes of data", payload, length)
	}
	sums, data := packet[headerLength:][:checksums], packet[headerLength+checksums:]
	for at := 0; len(sums) > 0; at, sums = at+check.chunkSize, sums[checksumSize:] {
		if crc32.Checksum(data[at:min(at+check.chunkSize, length)], check.table) != binary.BigEndian.Uint32(sums) {
			return nil, fmt.Errorf("%w at byte %d of the block", ErrChecksum, header.GetOffsetInBlock()+int64(at))
		}
	}
	return data, nil
}
