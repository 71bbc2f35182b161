package yarn_test

import (
	"encoding/json"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarn"
)

// fill sets every field that JSON carries. Numbers, and so enums, get n.
func fill(v reflect.Value, n int64, depth int) {
	switch v.Interface().(type) {
	case time.Time:
		v.Set(reflect.ValueOf(time.UnixMilli(1_700_000_000_123).UTC()))
		return
	case yarn.Resource:
		v.Set(reflect.ValueOf(yarn.Resource{MemoryMB: 1, VCores: 2}.With(yarn.ResourceGPU, 3)))
		return
	case yarn.ApplicationID, yarn.AttemptID, yarn.ContainerID, yarn.NodeID, yarn.ReservationID:
		n = 7
	}
	switch v.Kind() {
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.Tag.Get("json") != "-" {
				fill(value, n, depth)
			}
		}
	case reflect.Slice:
		if depth < 2 { // A queue has children.
			v.Set(reflect.MakeSlice(v.Type(), 1, 1))
			fill(v.Index(0), n, depth+1)
		}
	case reflect.Map:
		element := reflect.New(v.Type().Elem()).Elem()
		fill(element, n, depth)
		v.Set(reflect.MakeMap(v.Type()))
		v.SetMapIndex(reflect.ValueOf("key").Convert(v.Type().Key()), element)
	case reflect.String:
		v.SetString("text")
	case reflect.Bool:
		v.SetBool(true)
	case reflect.Float32:
		v.SetFloat(0.1)
	default:
		v.SetInt(n)
	}
}

func TestEveryReportSurvivesJSONWithAnyValueOfItsEnums(t *testing.T) {
	for _, zero := range []any{
		yarn.ApplicationReport{}, yarn.AttemptReport{}, yarn.ContainerReport{}, yarn.Container{}, yarn.ContainerStatus{},
		yarn.NodeReport{}, yarn.QueueReport{}, yarn.ReservationReport{}, yarn.PartitionReport{}, yarn.ClusterMetrics{},
	} {
		check := func(want any) {
			data, err := json.Marshal(want)
			require.NoError(t, err)
			got := reflect.New(reflect.TypeOf(want))
			require.NoError(t, json.Unmarshal(data, got.Interface()), "%s", data)
			require.Equal(t, want, got.Elem().Interface())
		}
		check(zero)
		for n := int64(-1); n < 25; n++ {
			report := reflect.New(reflect.TypeOf(zero)).Elem()
			fill(report, n, 0)
			check(report.Interface())
		}
	}
}

func TestAnEnumReadsNamesAndNumbersAndNothingElse(t *testing.T) {
	var states []yarn.AppState
	require.NoError(t, json.Unmarshal([]byte(`["RUNNING", "running", 5, "5", null]`), &states))
	assert.Equal(t, []yarn.AppState{yarn.AppRunning, yarn.AppRunning, yarn.AppRunning, yarn.AppRunning, 0}, states)
	for _, bad := range []string{`"ASLEEP"`, `""`, `4294967301`, `1.5`, `{}`} {
		assert.ErrorContains(t, json.Unmarshal([]byte(bad), new(yarn.AppState)), "is not a yarn.AppState", bad)
	}
}

func FuzzEnumText(f *testing.F) {
	f.Add("was preempted")
	f.Add("-7")
	f.Fuzz(func(t *testing.T, text string) {
		var cause, again yarn.ExitCause
		if cause.UnmarshalText([]byte(text)) == nil {
			printed, err := cause.MarshalText()
			require.NoError(t, err)
			require.NoError(t, again.UnmarshalText(printed))
			require.Equal(t, cause, again)
		}
	})
}
