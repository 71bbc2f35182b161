//go:build hadoop

package protocol_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	_ "github.com/yarnkit/yarnkit/internal/rpc/pb"
	"github.com/yarnkit/yarnkit/internal/test/descriptors"
	_ "github.com/yarnkit/yarnkit/protocol"
)

// TestDescriptorsMatchHadoop compares our .proto files with those compiled into Hadoop's jars.
func TestDescriptorsMatchHadoop(t *testing.T) {
	hadoop := descriptors.Hadoops(t,
		"org.apache.hadoop.yarn.proto.ApplicationClientProtocol",
		"org.apache.hadoop.yarn.proto.ApplicationMasterProtocol",
		"org.apache.hadoop.yarn.proto.ContainerManagementProtocol",
		"org.apache.hadoop.ipc.protobuf.RpcHeaderProtos",
		"org.apache.hadoop.ipc.protobuf.IpcConnectionContextProtos",
		"org.apache.hadoop.ipc.protobuf.ProtobufRpcEngine2Protos",
	)

	t.Run("YARN's protocols", func(t *testing.T) {
		counts := make(map[string]int)
		for name, ours := range descriptors.Ours("yarnkit.protocol") {
			assert.ElementsMatch(t, hadoop[name], ours, name)
			kind, _, _ := strings.Cut(name, " ")
			counts[kind]++
			counts[kind+" member"] += len(ours)
		}
		assert.Equal(t, 50, counts["service member"])
		assert.Equal(t, 179, counts["message"])
		assert.Equal(t, 537, counts["message member"])
		assert.Equal(t, 30, counts["enum"])
	})

	// Of these messages we declare only the fields that we use.
	t.Run("RPC headers and token files", func(t *testing.T) {
		descriptors.Ours("yarnkit.ipc").AssertPartOf(t, hadoop)
	})
}
