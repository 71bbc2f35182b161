package hdfs

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarnconf"
)

func TestBlockSizesAsPeopleWriteThem(t *testing.T) {
	for text, want := range map[string]int64{"": 0, "134217728": 128 << 20, "128m": 128 << 20, " 1G\n": 1 << 30, "512k": 512 << 10} { //nolint:gocritic // The spaces are as people type them.
		s, err := readSettings(yarnconf.New(map[string]string{keyBlockSize: text}))
		require.NoError(t, err, text)
		assert.Equal(t, want, s.blockSize, text)
		assert.Zero(t, s.replication, "Hadoop's default leaves it to the NameNode")
	}
}

func TestABadSettingIsNamed(t *testing.T) {
	for key, values := range map[string][]string{
		keyBlockSize:                   {"m", "128MB", "1000", "0", "-512", "9999999999t"},
		keyReplication:                 {"0", "three", "70000"},
		keyTransport:                   {"rpc"},
		keyMaxWait:                     {"long"},
		"dfs.data.transfer.protection": {"secrecy"},
	} {
		for _, value := range values {
			_, err := readSettings(yarnconf.New(map[string]string{key: value}))
			assert.ErrorContains(t, err, key, value)
		}
	}
}
