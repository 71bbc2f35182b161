package hdfs

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/datanode"
	"github.com/yarnkit/yarnkit/internal/rpc/sasl"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const (
	keyTransport = "yarnkit.hdfs.transport"
	keyMaxWait   = "yarnkit.hdfs.max-wait"

	keyBlockSize   = "dfs.blocksize"
	keyReplication = "dfs.replication"
	keyRandomOrder = "dfs.client.failover.random.order"
	keyReplace     = "dfs.client.block.write.replace-datanode-on-failure."
)

// The values of yarnkit.hdfs.transport.
const (
	transportAuto   = "auto"
	transportNative = "native"
	transportWeb    = "webhdfs"
)

// settings are what the client reads from the configuration.
type settings struct {
	transport string
	// maxWait is how long a call waits for a NameNode that can serve it.
	maxWait time.Duration
	// socketTimeout is how long a DataNode may stay silent.
	socketTimeout time.Duration
	renewEvery    time.Duration
	// Where these two are 0, the NameNode's own settings apply.
	blockSize   int64
	replication int
	// replaceNodes lets a write that has lost DataNodes take on new ones.
	replaceNodes              bool
	protection, rpcProtection sasl.Levels
}

func readSettings(conf *yarnconf.Config) (settings, error) {
	var errs []error
	duration := func(key string, fallback, unit time.Duration) time.Duration {
		d, err := conf.Duration(key, fallback, unit)
		errs = append(errs, err)
		return max(d, 0)
	}
	levels := func(key string) sasl.Levels {
		levels, err := sasl.ParseSetting(key, conf.Get(key))
		errs = append(errs, err)
		return levels
	}
	s := settings{
		transport: strings.ToLower(cmp.Or(strings.TrimSpace(conf.Get(keyTransport)), transportAuto)),
		maxWait:   duration(keyMaxWait, 2*time.Minute, time.Second),
		// Hadoop reads 0 as no limit, with which a silent DataNode would hang a read for ever.
		socketTimeout: cmp.Or(min(duration("dfs.client.socket-timeout", 0, time.Millisecond), 24*time.Hour), time.Minute),
		// After a minute without a renewal another client may take the file, and after the hard limit the NameNode does.
		renewEvery:    min(30*time.Second, cmp.Or(duration("dfs.namenode.lease-hard-limit-sec", 0, time.Second), time.Hour)/4),
		replaceNodes:  conf.Bool(keyReplace+"enable", true) && !strings.EqualFold(conf.Get(keyReplace+"policy"), "NEVER"),
		protection:    levels(datanode.KeyProtection),
		rpcProtection: levels("hadoop.rpc.protection"),
	}
	if s.transport != transportAuto && s.transport != transportNative && s.transport != transportWeb {
		errs = append(errs, fmt.Errorf("%s is %q; it must be %s, %s or %s", keyTransport, s.transport, transportAuto, transportNative, transportWeb))
	}
	var sizeErr, replicationErr error
	s.blockSize, sizeErr = readBlockSize(conf)
	s.replication, replicationErr = readReplication(conf)
	return s, errors.Join(append(errs, sizeErr, replicationErr)...)
}

func isSet(conf *yarnconf.Config, key string) bool {
	return strings.TrimSpace(conf.Get(key)) != "" && conf.Source(key) != yarnconf.SourceDefault
}

func readBlockSize(conf *yarnconf.Config) (int64, error) {
	if !isSet(conf, keyBlockSize) {
		return 0, nil
	}
	digits, shift := strings.ToLower(strings.TrimSpace(conf.Get(keyBlockSize))), 0
	if i := strings.IndexByte("kmgt", digits[len(digits)-1]); i >= 0 {
		digits, shift = digits[:len(digits)-1], 10*(i+1)
	}
	n, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || n <= 0 || n > math.MaxInt64>>shift || (n<<shift)%datanode.ChunkSize != 0 {
		return 0, fmt.Errorf("%s is %q; it must be a multiple of %d bytes, such as 134217728 or 128m", keyBlockSize, conf.Get(keyBlockSize), datanode.ChunkSize)
	}
	return n << shift, nil
}

func readReplication(conf *yarnconf.Config) (int, error) {
	if !isSet(conf, keyReplication) {
		return 0, nil
	}
	n, err := conf.Int(keyReplication, 0)
	if err == nil && (n < 1 || n > math.MaxInt16) {
		err = fmt.Errorf("%s is %d; it must be from 1 to %d", keyReplication, n, math.MaxInt16)
	}
	return int(n), err
}
