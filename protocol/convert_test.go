package protocol_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

func overTheWire[M proto.Message](t *testing.T, m M) M {
	t.Helper()
	data, err := proto.Marshal(m)
	require.NoError(t, err)
	received := m.ProtoReflect().New().Interface().(M)
	require.NoError(t, proto.Unmarshal(data, received))
	return received
}

func TestValuesSurviveTheWire(t *testing.T) {
	id := yarn.ContainerID{Attempt: yarn.AttemptID{App: yarn.ApplicationID{Cluster: 17, Seq: 4}, Seq: 2}, Epoch: 3, Seq: 7}
	assert.EqualValues(t, 3<<40|7, protocol.FromContainerID(id).GetId())
	assert.Equal(t, id, overTheWire(t, protocol.FromContainerID(id)).Value())

	node := yarn.NodeID{Host: "h", Port: 8041}
	assert.Equal(t, node, overTheWire(t, protocol.FromNodeID(node)).Value())

	token := yarn.Token{Kind: yarn.TokenAMRM, Identifier: []byte("id"), Password: yarn.NewSecret([]byte("pw"))}
	assert.Equal(t, token, overTheWire(t, protocol.FromToken(token)).Value())
	assert.True(t, overTheWire(t, protocol.FromToken(yarn.Token{})).Value().IsZero())
}

func TestAResourceNamesNoUnitsAndKeepsMemoryOutOfTheMap(t *testing.T) {
	size := yarn.Resource{MemoryMB: 2048, VCores: 2}.With(yarn.ResourceGPU, 1)
	m := overTheWire(t, protocol.FromResource(size))
	require.Len(t, m.GetResourceValueMap(), 1)
	assert.Nil(t, m.GetResourceValueMap()[0].Units, "an empty unit would mean base units")

	m.ResourceValueMap = append(m.ResourceValueMap, &protocol.ResourceInformation{Key: new(yarn.ResourceMemory), Value: new(int64(1))})
	assert.Equal(t, size, m.Value())
	assert.EqualValues(t, math.MaxInt32, protocol.FromResource(yarn.Resource{VCores: 1 << 40}).GetVirtualCores())
}
