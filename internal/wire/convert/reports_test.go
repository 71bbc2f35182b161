package convert_test

import (
	"encoding/json"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/prototext"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

func fromText[M proto.Message](t *testing.T, message M, text string) M {
	t.Helper()
	require.NoError(t, prototext.Unmarshal([]byte(text), message))
	return message
}

func TestPlaceholdersBecomeZeroValues(t *testing.T) {
	hidden := fromText(t, &protocol.ApplicationReport{}, `
		host: "N/A" rpc_port: -1 tracking_url: "N/A" original_tracking_url: "N/A" finish_time: 0
		current_application_attempt_id {application_id {id: 1 cluster_timestamp: 2} attempt_id: -1}
		app_node_label_expression: "<Not set>"
		app_timeouts {
			application_timeout_type: APP_TIMEOUT_LIFETIME
			application_timeout {application_timeout_type: APP_TIMEOUT_LIFETIME expire_time: "UNLIMITED" remaining_time: -1}}
		app_resource_usage {
			num_used_containers: -1 num_reserved_containers: -1 memory_seconds: -1 queue_usage_percentage: nan
			used_resources {memory: -1 virtual_cores: -1} reserved_resources {memory: -1 virtual_cores: -1}}`)
	assert.Zero(t, convert.ApplicationReport(hidden))
	assert.Zero(t, convert.AttemptReport(&protocol.ApplicationAttemptReport{}))
	assert.Zero(t, convert.ContainerReport(&protocol.ContainerReport{}))

	node := convert.NodeReport(fromText(t, &protocol.NodeReport{}, `decommissioning_timeout: 4294967295 node_utilization {cpu: -1}`))
	assert.Equal(t, yarn.NodeReport{Partition: yarn.DefaultPartition}, node)
}

func TestApplicationReport(t *testing.T) {
	report := convert.ApplicationReport(fromText(t, &protocol.ApplicationReport{}, `
		application_tags: ["b", "a"] start_time: 1000 launch_time: 2000 finish_time: 3000
		app_node_label_expression: "<DEFAULT_PARTITION>" am_node_label_expression: "gpu"
		client_to_am_token {kind: "K" service: "" identifier: "who" password: "secret"}
		app_timeouts {
			application_timeout_type: APP_TIMEOUT_LIFETIME
			application_timeout {application_timeout_type: APP_TIMEOUT_LIFETIME expire_time: "1970-01-01T01:00:04.000+0100"}}
		app_resource_usage {
			queue_usage_percentage: 50 memory_seconds: 7 vcore_seconds: 8
			application_resource_usage_map {key: "yarn.io/gpu" value: 9}}`))

	assert.Equal(t, []string{"a", "b"}, report.Tags)
	assert.Equal(t, []yarn.Partition{yarn.DefaultPartition, "gpu"}, []yarn.Partition{report.Partition, report.MasterPartition})
	for i, at := range []time.Time{report.Submitted, report.Launched, report.Finished, report.Expires} {
		assert.EqualValues(t, i+1, at.Unix())
	}
	assert.Equal(t, yarn.Usage{QueueFraction: 0.5, Seconds: yarn.Resource{MemoryMB: 7, VCores: 8}.With(yarn.ResourceGPU, 9)}, report.Usage)
	assert.Equal(t, "K", report.ClientToken.Kind)
}

func TestProfilesAreRestatedInTheClustersUnits(t *testing.T) {
	profiles := convert.ResourceProfiles(fromText(t, &protocol.ResourceProfiles{}, `
		resource_profiles_map {name: "big" resources {
			memory: 2048 resource_value_map {key: "memory-mb" value: 2 units: "Gi"}
			resource_value_map {key: "scratch" value: 1 units: "Gi"} resource_value_map {key: "net" value: 5}}}
		resource_profiles_map {name: "maximum" resources {resource_value_map {key: "scratch" value: 9223372036854775807 units: "Gi"}}}`),
		yarn.ResourceTypes{"scratch": "Mi", "net": "M"})
	assert.Equal(t, map[string]yarn.Resource{
		"big":     yarn.Resource{MemoryMB: 2048}.With("scratch", 1024).With("net", 5),
		"maximum": yarn.Resource{}.With("scratch", math.MaxInt64),
	}, profiles)
}

func TestQueuePathsAreFullUnderEveryScheduler(t *testing.T) {
	for scheduler, text := range map[string]string{
		"Capacity": `queue_name: "root" queue_path: "root" child_queues {queue_name: "b" queue_path: "root.b"}
			child_queues {queue_name: "a" queue_path: "root.a" child_queues {queue_name: "x" queue_path: "root.a.x"}}`,
		"old Capacity": `queue_name: "root" child_queues {queue_name: "b"} child_queues {queue_name: "a" child_queues {queue_name: "x"}}`,
		"Fair": `queue_name: "root" child_queues {queue_name: "root.b"}
			child_queues {queue_name: "root.a" child_queues {queue_name: "root.a.x"}}`,
	} {
		var got []string
		for queue := range convert.Queue(fromText(t, &protocol.QueueInfo{}, text)).All() {
			got = append(got, queue.Name+"="+queue.Path)
		}
		assert.Equal(t, []string{"root=root", "a=root.a", "x=root.a.x", "b=root.b"}, got, scheduler)
	}
}

func TestAFairQueuesMostVCoresAreFoundInEitherField(t *testing.T) {
	const queue = `scheduler_type: "FairScheduler" min_resource_memory: 1024 max_resource_memory: 8192 `
	most := yarn.Resource{MemoryMB: 8192, VCores: 8}
	for vcores, least := range map[string]yarn.Resource{
		`min_resource_vcore: 8`:                       {MemoryMB: 1024},
		`min_resource_vcore: 1 max_resource_vcore: 8`: {MemoryMB: 1024, VCores: 1},
	} {
		assert.Equal(t, yarn.FairShare{Min: least, Max: most}, convert.Queue(fromText(t, &protocol.QueueInfo{}, queue+vcores)).Fair)
	}
}

func TestAQueueWithoutCapacitySurvivesJSON(t *testing.T) {
	queue := convert.Queue(fromText(t, &protocol.QueueInfo{}, `
		current_capacity: inf weight: -1 max_parallel_apps: 2147483647
		queue_configurations_map {partition_name: "" queue_configurations {absolute_capacity: nan}}`))
	_, err := json.Marshal(queue)
	require.NoError(t, err)
	assert.Equal(t, yarn.QueueReport{
		DefaultPartition: yarn.DefaultPartition,
		Shares:           map[yarn.Partition]yarn.QueueShare{yarn.DefaultPartition: {}},
	}, queue)
}
