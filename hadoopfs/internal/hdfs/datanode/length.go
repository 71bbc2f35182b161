package datanode

import (
	"context"
	"math"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/yarn"
)

// VisibleLength asks node how much can be read of a block that is still being written.
// The NameNode does not know: it hears a block's length only when the block is finished.
func (c *Client) VisibleLength(ctx context.Context, node *pb.DatanodeInfo, block *pb.LocatedBlock) (int64, error) {
	length, err := c.askLength(ctx, node, block)
	if err != nil {
		return 0, c.blame(ctx, node, err)
	}
	return int64(min(length, math.MaxInt64/2)), nil
}

func (c *Client) askLength(ctx context.Context, node *pb.DatanodeInfo, block *pb.LocatedBlock) (uint64, error) {
	raw, err := c.dial(ctx, joinPort(c.host(node), node.GetId().GetIpcPort()))
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithTimeout(ctx, c.config.Timeout)
	defer cancel()
	token := block.GetBlockToken()
	conn, err := rpc.Open(ctx, raw, rpc.Config{Service: "ClientDatanodeProtocol", Login: rpc.Login{
		Token:      yarn.Token{Identifier: token.GetIdentifier(), Password: yarn.NewSecret(token.GetPassword())},
		Simple:     true,
		User:       c.config.Name,
		Protection: c.config.RPCProtection,
	}})
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	reply, err := pb.NewClientDatanodeProtocolClient(conn).GetReplicaVisibleLength(ctx, &pb.GetReplicaVisibleLengthRequest{Block: block.GetB()})
	if err != nil && ctx.Err() != nil {
		err = &rpc.NetworkError{Err: errSilent}
	}
	return reply.GetLength(), err
}
