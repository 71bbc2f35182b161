package asks_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/amrmclient/internal/asks"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

func take(table *asks.Table[int]) []*protocol.ResourceRequest {
	call := &protocol.AllocateRequest{}
	table.Take(call)
	return call.GetAsk()
}

// send returns the accepted asks as "place=count", with a "!" where falling back is forbidden.
func send(table *asks.Table[int]) (lines []string) {
	for _, ask := range take(table) {
		lines = append(lines, fmt.Sprintf("%s=%d%s", ask.GetResourceName(), ask.GetNumContainers(), map[bool]string{false: "!"}[ask.GetRelaxLocality()]))
	}
	table.Accept()
	return lines
}

func TestOneContainerOnEitherOfTwoHostsCountsOnceForTheirRack(t *testing.T) {
	var table asks.Table[int]
	table.Add(asks.Spec{Hosts: []string{"h1", "h2", "h1"}, HostRacks: []string{"/r", "/r", "/r"}}, 1, 0)
	assert.Equal(t, []string{"*=1", "h1=1", "h2=1", "/r=1"}, send(&table))

	require.NotNil(t, table.Match(1, "h9", "/other"))
	assert.Equal(t, []string{"*=0", "h1=0", "h2=0", "/r=0"}, send(&table))
	assert.Empty(t, send(&table))
}

func TestStrictnessIsSetOnTheLevelsThatMayNotBeFallenBackTo(t *testing.T) {
	var table asks.Table[int]
	strict := asks.Shape{Strict: true}
	table.Add(asks.Spec{Shape: strict, Hosts: []string{"h1"}, HostRacks: []string{"/r"}}, 1, 0)
	assert.Equal(t, []string{"*=1!", "h1=1", "/r=1!"}, send(&table))
	assert.Nil(t, table.Match(1, "h2", "/r"), "a strict request takes no other host")
	send(&table)

	table.Add(asks.Spec{Shape: strict, Racks: []string{"/r"}}, 1, 0)
	assert.Equal(t, []string{"*=1!", "/r=1"}, send(&table))
}

func TestATotalIsNotSentAgainWhileBothSidesCountDownTogether(t *testing.T) {
	var table asks.Table[int]
	table.Add(asks.Spec{}, 3, 0)
	send(&table)
	table.Match(1, "h1", "")
	assert.Empty(t, send(&table))

	table.Add(asks.Spec{}, 1, 0)
	assert.Equal(t, []string{"*=3"}, send(&table))
	table.Match(1, "h1", "")
	assert.Equal(t, []string{"*=2"}, send(&table), "that grant may be older than the overwrite")
}

func TestALabelIsOnTheTotalOnlyAndAbsentWhenInherited(t *testing.T) {
	for partition, want := range map[yarn.Partition]*string{"": nil, yarn.DefaultPartition: new(""), "gpu": new("gpu")} {
		var table asks.Table[int]
		table.Add(asks.Spec{Shape: asks.Shape{Partition: partition}, Hosts: []string{"h1"}}, 1, 0)
		sent := take(&table)
		assert.Equal(t, want, sent[0].NodeLabelExpression)
		assert.Nil(t, sent[1].NodeLabelExpression)
	}
}

// model is a ResourceManager's table, and what should be in it.
type model struct {
	t      *testing.T
	table  asks.Table[int]
	counts map[slot]int
	specs  map[*asks.Entry[int]]asks.Spec
}

type slot struct {
	id    int64
	place string
}

const forbidden yarn.Partition = "forbidden"

func (m *model) heartbeat() {
	sent := take(&m.table)
	for _, ask := range sent {
		require.GreaterOrEqual(m.t, ask.GetNumContainers(), int32(0))
		require.True(m.t, ask.Priority != nil && ask.ExecutionTypeRequest != nil && ask.Capability != nil, ask)
	}
	if slices.ContainsFunc(sent, func(ask *protocol.ResourceRequest) bool { return ask.GetNodeLabelExpression() == string(forbidden) }) {
		for _, failure := range m.table.Refuse() {
			require.Equal(m.t, 1, failure.Owner, "only forbidden requests fail")
		}
		return
	}
	for _, ask := range sent {
		m.counts[slot{ask.GetAllocationRequestId(), ask.GetResourceName()}] = int(ask.GetNumContainers())
	}
	m.table.Accept()
}

func (m *model) requireAgreement() {
	for range 100 {
		m.heartbeat()
	}
	require.False(m.t, m.table.Changed())
	want, got := map[string]int{}, map[string]int{}
	for entry, spec := range m.specs {
		for _, place := range slices.Concat([]string{"*"}, spec.Hosts, spec.HostRacks) {
			want[place] += entry.Wanted()
		}
	}
	for s, count := range m.counts {
		got[s.place] += count
	}
	for _, counts := range []map[string]int{want, got} {
		maps.DeleteFunc(counts, func(_ string, n int) bool { return n == 0 })
	}
	require.Equal(m.t, want, got)
}

func TestAnySequenceKeepsTheResourceManagersCountsRightAndNeverNegative(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		m := &model{t: t, counts: map[slot]int{}, specs: map[*asks.Entry[int]]asks.Spec{}}
		var entries []*asks.Entry[int]
		for range 100 {
			host := fmt.Sprint("h", random.IntN(3))
			switch step := random.IntN(20); {
			case step < 7:
				spec, owner := asks.Spec{Shape: asks.Shape{Priority: random.Int32N(2)}}, 0
				if random.IntN(2) == 0 {
					spec.Hosts, spec.HostRacks, spec.Strict = []string{host}, []string{"/r"}, random.IntN(2) == 0
				}
				if random.IntN(10) == 0 {
					spec.Partition, owner = forbidden, 1
				}
				entries = append(entries, m.table.Add(spec, 1+random.IntN(3), owner))
				m.specs[entries[len(entries)-1]] = spec
			case step < 10 && len(entries) > 0:
				m.table.Remove(entries[random.IntN(len(entries))])
			case step < 15:
				if total := (slot{1 + random.Int64N(12), "*"}); m.counts[total] > 0 {
					m.counts[total]--
					m.table.Match(total.id, host, "/r")
				}
			case step < 19:
				m.heartbeat()
			default:
				clear(m.counts)
				m.table.Restore()
			}
		}
		m.requireAgreement()
	}
}
