package yarn_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestStatesHaveTheNumbersAndNamesOfTheWire(t *testing.T) {
	assertWireNames[yarn.AppState](t, protocol.YarnApplicationState_name, "")
	assertWireNames[yarn.AttemptState](t, protocol.YarnApplicationAttemptState_name, "APP_ATTEMPT_")
	assertWireNames[yarn.LogStatus](t, protocol.LogAggregationStatus_name, "LOG_")
	assertWireNames[yarn.NodeState](t, protocol.NodeState_name, "NS_")
	assertWireNames[yarn.QueueState](t, protocol.QueueState_name, "Q_")
}

func assertWireNames[E ~int32](t *testing.T, names map[int32]string, prefix string) {
	t.Helper()
	for number, name := range names {
		assert.Equal(t, strings.TrimPrefix(name, prefix), fmt.Sprint(E(number)))
	}
	assert.Equal(t, "99", fmt.Sprint(E(99)))
}

func TestParseAppState(t *testing.T) {
	state, err := yarn.ParseAppState("new_saving")
	require.NoError(t, err)
	assert.Equal(t, yarn.AppNewSaving, state)

	_, err = yarn.ParseAppState("UNKNOWN")
	assert.ErrorContains(t, err, "NEW, NEW_SAVING, SUBMITTED")
}

func TestQueueAllStopsWhenAsked(t *testing.T) {
	root := yarn.QueueReport{Name: "root", Children: []yarn.QueueReport{{Name: "a", Children: []yarn.QueueReport{{Name: "x"}}}, {Name: "b"}}}
	var seen []string
	for queue := range root.All() {
		if seen = append(seen, queue.Name); queue.Name == "x" {
			break
		}
	}
	assert.Equal(t, []string{"root", "a", "x"}, seen)
}

func TestReservationIDPrintsAsHadoopDoes(t *testing.T) {
	id, err := yarn.ParseReservationID("reservation_1700000000000_0042")
	require.NoError(t, err)
	assert.Equal(t, yarn.ReservationID{Cluster: 1700000000000, Seq: 42}, id)
	assert.Equal(t, "reservation_1700000000000_0042", id.String())
}

func TestTheZeroReservationIDIsEmptyTextLikeTheOtherIDs(t *testing.T) {
	text, err := yarn.ReservationID{}.MarshalText()
	require.NoError(t, err)
	assert.Empty(t, text)

	id := yarn.ReservationID{Cluster: 1, Seq: 2}
	require.Error(t, id.UnmarshalText([]byte("nonsense")))
	assert.Equal(t, yarn.ReservationID{Cluster: 1, Seq: 2}, id)
	require.NoError(t, id.UnmarshalText(text))
	assert.Zero(t, id)
}

func FuzzParseReservationID(f *testing.F) {
	for _, seed := range []string{"reservation_1_0001", "reservation_1", "reservation_-1_2", "reservation_1_9223372036854775808"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var id, again yarn.ReservationID
		if id.UnmarshalText([]byte(text)) != nil {
			return
		}
		printed, err := id.MarshalText()
		require.NoError(t, err)
		require.NoError(t, again.UnmarshalText(printed))
		assert.Equal(t, id, again)
	})
}
