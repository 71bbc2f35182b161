package convert_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/protocol"
)

// fill sets fields at random, from few values, so that neighbours often agree. It goes by the
// descriptor, and so also covers a field that is added later.
func fill(random *rand.Rand, m protoreflect.Message) {
	fields := m.Descriptor().Fields()
	for i := range fields.Len() {
		field := fields.Get(i)
		switch {
		case field.IsList():
			list := m.Mutable(field).List()
			for range random.IntN(3) {
				list.Append(randomValue(random, field, list.NewElement()))
			}
		case field.Cardinality() == protoreflect.Required || random.IntN(4) > 0:
			m.Set(field, randomValue(random, field, m.NewField(field)))
		}
	}
}

func randomValue(random *rand.Rand, field protoreflect.FieldDescriptor, empty protoreflect.Value) protoreflect.Value {
	n := []int64{0, 1, -1, 3<<40 | 7}[random.IntN(4)]
	switch field.Kind() {
	case protoreflect.MessageKind:
		fill(random, empty.Message())
	case protoreflect.Int32Kind:
		return protoreflect.ValueOfInt32(int32(n))
	case protoreflect.Int64Kind:
		return protoreflect.ValueOfInt64(n)
	case protoreflect.EnumKind:
		return protoreflect.ValueOfEnum(protoreflect.EnumNumber(random.IntN(4)))
	case protoreflect.StringKind:
		return protoreflect.ValueOfString(fmt.Sprint(field.Name(), n))
	case protoreflect.BytesKind:
		return protoreflect.ValueOfBytes(fmt.Append(nil, field.Name(), n))
	}
	return empty
}

func randomReply(t testing.TB, seed uint64) (reply *protocol.AllocateResponse, encoded []byte) {
	random := rand.New(rand.NewPCG(seed, 0))
	reply = &protocol.AllocateResponse{ResponseId: new(int32(seed)), Limit: &protocol.Resource{Memory: new(int64(5))}}
	for range random.IntN(5) {
		grant := new(protocol.Container)
		fill(random, grant.ProtoReflect())
		reply.AllocatedContainers = append(reply.AllocatedContainers, slices.Repeat([]*protocol.Container{grant}, 1+random.IntN(2))...)
	}
	encoded, err := proto.Marshal(reply)
	require.NoError(t, err)
	return reply, encoded
}

func TestAHeartbeatDecodesAsTheGeneratedCodeDoes(t *testing.T) {
	var got convert.Heartbeat
	for seed := range uint64(500) {
		want, encoded := randomReply(t, seed)
		require.NoError(t, got.UnmarshalBinary(encoded), "seed %d", seed)
		clear(encoded)

		require.Equal(t, convert.Each(want.GetAllocatedContainers(), func(m *protocol.Container) convert.Grant {
			return convert.Grant{Container: convert.Container(m), AllocationID: m.GetAllocationRequestId()}
		}), got.Grants, "seed %d", seed)
		want.AllocatedContainers = nil
		require.True(t, proto.Equal(want, got.AllocateResponse), "seed %d", seed)
	}
}

func TestAHeartbeatWithAMalformedGrantIsRefused(t *testing.T) {
	const reply, grant = 3<<3 | 2, 6<<3 | 2
	for name, encoded := range map[string][]byte{
		"a grant cut short": {reply, 5, 0},
		"a token cut short": {reply, 2, grant, 5},
		"a bad size":        {reply, 3, 4<<3 | 2, 1, 0xff},
	} {
		require.Error(t, new(convert.Heartbeat).UnmarshalBinary(encoded), name)
	}
}

func FuzzHeartbeatAcceptsWhatTheGeneratedCodeDoes(f *testing.F) {
	for seed := range uint64(10) {
		_, encoded := randomReply(f, seed)
		f.Add(encoded)
	}
	f.Fuzz(func(t *testing.T, encoded []byte) {
		var got convert.Heartbeat
		var want protocol.AllocateResponse
		if err := got.UnmarshalBinary(encoded); proto.Unmarshal(encoded, &want) == nil {
			require.NoError(t, err)
			require.Len(t, got.Grants, len(want.GetAllocatedContainers()))
		}
	})
}
