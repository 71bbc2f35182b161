package yarn_test

import (
	"encoding/json"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarn"
)

var (
	someApp       = yarn.ApplicationID{Cluster: 1700000000000, Seq: 42}
	someAttempt   = yarn.AttemptID{App: someApp, Seq: 1}
	someContainer = yarn.ContainerID{Attempt: someAttempt, Seq: 7}
)

func checkID[ID interface{ String() string }](t *testing.T, parse func(string) (ID, error), id ID, text string) {
	t.Helper()
	assert.Equal(t, text, id.String())
	parsed, err := parse(text)
	require.NoError(t, err)
	assert.Equal(t, id, parsed)
}

func TestIDsParseAndPrintAsHadoopsDo(t *testing.T) {
	checkID(t, yarn.ParseApplicationID, someApp, "application_1700000000000_0042")
	checkID(t, yarn.ParseApplicationID, yarn.ApplicationID{Cluster: 1, Seq: 123456}, "application_1_123456")
	checkID(t, yarn.ParseAttemptID, someAttempt, "appattempt_1700000000000_0042_000001")
	checkID(t, yarn.ParseContainerID, someContainer, "container_1700000000000_0042_01_000007")
	checkID(t, yarn.ParseContainerID, yarn.ContainerID{Attempt: someAttempt, Epoch: 3, Seq: 1<<40 - 1}, "container_e03_1700000000000_0042_01_1099511627775")
	checkID(t, yarn.ParseNodeID, yarn.NodeID{Host: "worker7", Port: 8041}, "worker7:8041")
	checkID(t, yarn.ParseNodeID, yarn.NodeID{Host: "::1", Port: 8041}, "[::1]:8041")
}

func TestABadIDIsRefusedWithAnExample(t *testing.T) {
	for _, text := range []string{"", "application_1", "application_1_2_3", "application_-1_2", "application_1_+2", "application_1_2147483648", someAttempt.String()} {
		_, err := yarn.ParseApplicationID(text)
		assert.ErrorContains(t, err, "looks like application_", text)
	}
	for _, text := range []string{"container_1_2_3", "container_e_1_2_3_4", "container_e8388608_1_2_3_4", "container_1_2_3_1099511627776"} {
		_, err := yarn.ParseContainerID(text)
		assert.ErrorContains(t, err, "looks like container_", text)
	}
	for _, text := range []string{"host", ":80", "host:65536", "host:http"} {
		_, err := yarn.ParseNodeID(text)
		assert.Error(t, err, text)
	}
}

func TestIDsSurviveJSONEvenWhenZero(t *testing.T) {
	type ids struct {
		App       yarn.ApplicationID
		Attempt   yarn.AttemptID
		Container yarn.ContainerID
		Node      yarn.NodeID
	}
	for _, want := range []ids{{}, {someApp, someAttempt, someContainer, yarn.NodeID{Host: "h", Port: 1}}} {
		data, err := json.Marshal(want)
		require.NoError(t, err)
		var got ids
		require.NoError(t, json.Unmarshal(data, &got))
		assert.Equal(t, want, got)
	}
	assert.Error(t, json.Unmarshal([]byte(`{"App":"job_1_1"}`), new(ids)))
}

func TestContainersSortByAgeAcrossRestarts(t *testing.T) {
	assert.True(t, slices.IsSortedFunc([]yarn.ContainerID{
		someContainer,
		{Attempt: someAttempt, Epoch: 1, Seq: 1},
		{Attempt: yarn.AttemptID{App: someApp, Seq: 2}, Seq: 1},
	}, yarn.ContainerID.Compare))
}

func roundTrip[ID interface{ String() string }](t *testing.T, parse func(string) (ID, error), text string) {
	t.Helper()
	if id, err := parse(text); err == nil {
		checkID(t, parse, id, id.String())
	}
}

func FuzzParseID(f *testing.F) {
	for _, seed := range []string{someApp.String(), someAttempt.String(), "container_e01_1_2_3_4", "[::1]:80"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		roundTrip(t, yarn.ParseApplicationID, text)
		roundTrip(t, yarn.ParseAttemptID, text)
		roundTrip(t, yarn.ParseContainerID, text)
		roundTrip(t, yarn.ParseNodeID, text)
	})
}
