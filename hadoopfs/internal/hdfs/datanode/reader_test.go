package datanode

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"net"
	"slices"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
	"github.com/yarnkit/yarnkit/internal/rpc/sasl"
	"github.com/yarnkit/yarnkit/yarn"
)

// A scripted connection says what its script does, whatever it is told.
type scripted struct {
	net.Conn
	script io.Reader
}

func (s scripted) Read(p []byte) (int, error)     { return s.script.Read(p) }
func (scripted) Write(p []byte) (int, error)      { return len(p), nil }
func (scripted) Close() error                     { return nil }
func (scripted) SetReadDeadline(time.Time) error  { return nil }
func (scripted) SetWriteDeadline(time.Time) error { return nil }

func clientOf(t testing.TB, script io.Reader) *Client {
	c := New(Config{
		Name: "test", Logger: slog.New(slog.DiscardHandler), Timeout: time.Minute,
		Dial:          func(context.Context, string, string) (net.Conn, error) { return scripted{script: script}, nil },
		EncryptionKey: func(context.Context, *pb.DataEncryptionKey) (*pb.DataEncryptionKey, error) { return nil, nil },
	})
	t.Cleanup(c.Close)
	return c
}

func blockOn(ports ...uint32) *pb.LocatedBlock {
	block := &pb.LocatedBlock{
		B:          &pb.ExtendedBlock{PoolId: new("pool"), BlockId: new(uint64(1)), GenerationStamp: new(uint64(1))},
		BlockToken: &pb.Token{Identifier: []byte("id"), Password: []byte("secret"), Kind: new(""), Service: new("")},
	}
	for _, port := range ports {
		block.Locs = append(block.Locs, &pb.DatanodeInfo{Id: &pb.DatanodeID{
			IpAddr: new("127.0.0.1"), HostName: new("localhost"), DatanodeUuid: new(""), XferPort: &port, InfoPort: &port, IpcPort: &port,
		}})
	}
	return block
}

func delimited(t testing.TB, messages ...proto.Message) (wire []byte) {
	for _, m := range messages {
		encoded, err := proto.Marshal(m)
		require.NoError(t, err)
		wire = protowire.AppendBytes(wire, encoded)
	}
	return wire
}

// answerToRead is what a DataNode sends for all of content, in packets of two chunks.
func answerToRead(t testing.TB, content []byte) []byte {
	wire := delimited(t, &pb.BlockOpResponse{Status: pb.Status_SUCCESS.Enum(), ReadOpChecksumInfo: &pb.ReadOpChecksumInfo{
		Checksum:    &pb.Checksum{Type: pb.ChecksumType_CHECKSUM_CRC32C.Enum(), BytesPerChecksum: new(uint32(ChunkSize))},
		ChunkOffset: new(uint64(0)),
	}})
	packet := NewPacket()
	defer packet.Release()
	for data := range slices.Chunk(content, 2*ChunkSize) {
		packet.Offset, packet.Data = packet.End(), append(packet.Data[:0], data...)
		wire = append(wire, packet.encode(0)...)
	}
	return append(wire, EndOfBlock(int64(len(content))).encode(0)...)
}

func readRange(ctx context.Context, c *Client, start, end int64) (got []byte, err error) {
	block := blockOn(9866)
	r, err := c.Read(ctx, block.Locs[0], Range{block, start, end}, time.Minute)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	for {
		data, err := r.Next()
		if err != nil {
			if err == io.EOF { //nolint:errorlint // Only io.EOF itself is a clean end.
				err = nil
			}
			return got, err
		}
		got = append(got, data...)
	}
}

func someContent(size int) []byte {
	content := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content) // It never fails.
	return content
}

func TestAReadDoesNotDependOnHowTheBytesArrive(t *testing.T) {
	content := someContent(20_000)
	for _, split := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
		got, err := readRange(t.Context(), clientOf(t, split(bytes.NewReader(answerToRead(t, content)))), 100, 19_999)
		require.NoError(t, err)
		assert.Equal(t, content[100:19_999], got)
	}
}

func TestNoDamageToTheStreamGivesWrongOrShortBytes(t *testing.T) {
	content := someContent(1500)
	wire := answerToRead(t, content)
	check := func(damaged []byte) error {
		got, err := readRange(t.Context(), clientOf(t, bytes.NewReader(damaged)), 0, int64(len(content)))
		require.True(t, bytes.HasPrefix(content, got))
		require.True(t, err != nil || len(got) == len(content))
		require.NotErrorIs(t, err, io.EOF)
		require.NotErrorIs(t, err, io.ErrUnexpectedEOF)
		return err
	}
	for at := range wire {
		if err := check(wire[:at]); err != nil {
			require.ErrorIs(t, err, yarn.ErrUnreachable)
		}
		flipped := slices.Clone(wire)
		flipped[at] ^= 1 << (at % 8)
		_ = check(flipped) // Some bytes, such as a packet's number, do not matter.
	}
	wire[len(wire)/2] ^= 1
	assert.ErrorIs(t, check(wire), ErrChecksum)
}

func TestALevelThatWasAskedForIsNeverGivenUp(t *testing.T) {
	challenge := &pb.DataTransferEncryptorMessage{
		Status:  pb.DataTransferEncryptorMessage_SUCCESS.Enum(),
		Payload: []byte(`realm="0",nonce="n",qop="auth,auth-int",algorithm=md5-sess`),
	}
	for want, script := range map[string][]byte{
		`dfs.data.transfer.protection asks for "privacy", but it offers only "authentication,integrity"`: delimited(t, challenge),
		"takes no SASL login": nil,
	} {
		c := clientOf(t, bytes.NewReader(script))
		c.config.Kerberos, c.config.Protection = true, sasl.Levels{sasl.Privacy}
		_, err := readRange(t.Context(), c, 0, 1)
		assert.ErrorContains(t, err, want)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(answerToRead(f, someContent(1500)), false)
	f.Add(delimited(f, &pb.BlockOpResponse{Status: pb.Status_ERROR_ACCESS_TOKEN.Enum()}), false)
	f.Add(delimited(f, &pb.DataTransferEncryptorMessage{
		Status: pb.DataTransferEncryptorMessage_SUCCESS.Enum(), Payload: []byte(`realm="0",nonce="n",qop="auth",algorithm=md5-sess`),
	}), true)
	f.Fuzz(func(t *testing.T, wire []byte, kerberos bool) {
		c := clientOf(t, bytes.NewReader(wire))
		c.config.Kerberos = kerberos
		got, err := readRange(t.Context(), c, 3, 1400)
		if _, ok := errors.AsType[*Error](err); !ok {
			require.NoError(t, err)
			require.Len(t, got, 1397)
		}
	})
}
