//go:build hadoop

package pb

import (
	"testing"

	"github.com/yarnkit/yarnkit/internal/test/descriptors"
)

func TestDescriptorsMatchHadoop(t *testing.T) {
	const classes = "org.apache.hadoop.hdfs.protocol.proto."
	hadoop := descriptors.Hadoops(t, classes+"ClientNamenodeProtocolProtos", classes+"ClientDatanodeProtocolProtos", classes+"DataTransferProtos")
	descriptors.Ours("yarnkit.hdfs").AssertPartOf(t, hadoop)
}
