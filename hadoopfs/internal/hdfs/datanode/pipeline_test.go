package datanode

import (
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	good = pb.Status_SUCCESS
	bad  = pb.Status_ERROR
)

func ack(seqno int64, replies ...pb.Status) proto.Message {
	return &pb.PipelineAck{Seqno: &seqno, Reply: replies}
}

// gate is an empty reader that takes until it is closed.
type gate chan struct{}

func (g gate) Read([]byte) (int, error) {
	<-g
	return 0, io.EOF
}

// sendTwo sends two packets to the ports 1, 2 and 3, which answer with acks and then hang up.
func sendTwo(t *testing.T, acks []byte) (unacked int, culprit uint32) {
	sent := make(gate)
	script := io.MultiReader(bytes.NewReader(delimited(t, &pb.BlockOpResponse{Status: good.Enum()})), sent, bytes.NewReader(acks))
	p, err := clientOf(t, script).Write(t.Context(), Write{Block: blockOn(1, 2, 3), Stage: pb.OpWriteBlock_PIPELINE_SETUP_CREATE})
	require.NoError(t, err)
	defer p.Close()
	p.Send(new(Packet))
	p.Send(EndOfBlock(0))
	close(sent)
	for err == nil {
		<-p.Changed()
		unacked, err = p.Status()
	}
	failure, ok := errors.AsType[*Error](err)
	require.True(t, ok, err)
	return unacked, failure.Node.GetId().GetXferPort()
}

func TestAcknowledgementsCountOnlyFromEveryNodeAndInOrder(t *testing.T) {
	all := []pb.Status{good, good, good}
	for name, tc := range map[string]struct {
		acks    []proto.Message
		unacked int
		culprit uint32
	}{
		"all, with a heartbeat": {[]proto.Message{ack(0, all...), ack(heartbeatSeqno, all...), ack(1, all...)}, 0, 1},
		"the second is lost":    {[]proto.Message{ack(0, all...), ack(-2, good, bad)}, 1, 2},
		"the third restarts":    {[]proto.Message{ack(-2, good, good, pb.Status_OOB_RESTART)}, 2, 3},
		"a node is left out":    {[]proto.Message{ack(0, good, good)}, 2, 1},
		"a packet is skipped":   {[]proto.Message{ack(1, all...)}, 2, 1},
		"one too many":          {[]proto.Message{ack(0, all...), ack(1, all...), ack(2, all...)}, 0, 1},
	} {
		unacked, culprit := sendTwo(t, delimited(t, tc.acks...))
		assert.Equal(t, []any{tc.unacked, tc.culprit}, []any{unacked, culprit}, name)
	}
}

func TestTheNodeThatCouldNotBeSetUpIsBlamed(t *testing.T) {
	script := delimited(t, &pb.BlockOpResponse{Status: bad.Enum(), FirstBadLink: new("127.0.0.1:3")})
	_, err := clientOf(t, bytes.NewReader(script)).Write(t.Context(), Write{Block: blockOn(1, 2, 3)})
	assert.EqualError(t, err, "the DataNode at 127.0.0.1:3: 127.0.0.1:2 could not pass the block on to it")
}

func FuzzAcks(f *testing.F) {
	f.Add(delimited(f, ack(0, good, good, good), ack(1, good, bad, good, bad)))
	f.Fuzz(func(t *testing.T, acks []byte) {
		unacked, _ := sendTwo(t, acks)
		require.Contains(t, []int{0, 1, 2}, unacked)
	})
}
