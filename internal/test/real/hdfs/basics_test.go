//go:build hadoop

package hdfs

import (
	"context"
	"io"
	"io/fs"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/conformance/filesystem"
	"github.com/yarnkit/yarnkit/internal/test/real/hdfsrig"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestTheContractHoldsWithTheWebPortsClosed(t *testing.T) {
	c := open(t, settings{"yarnkit.hdfs.transport": "auto"})
	for _, d := range plain.Cluster(t).Daemons() {
		c.Network.Refuse(d.WebAddress)
	}
	filesystem.Check(t, c.FS, "/contract")
	c.CheckRanges(t, "/ranges")
	assert.Empty(t, c.Warnings())
}

func TestJavaAndWeReadEachOthersFiles(t *testing.T) {
	open(t, nil).Exchange(t, plain.Cluster(t).Java(""), "/exchange")
}

func TestFilesOfOtherKinds(t *testing.T) {
	cluster := plain.Cluster(t)
	c := open(t, nil)
	open(t, settings{"dfs.replication": "3", "dfs.blocksize": "2M"}).Write("/kinds/configured", 5*mb)
	java := hdfsrig.Java(t, cluster,
		"layout /kinds/configured",
		"write /kinds/crc32 3000000 CRC32 1024",
		"write /kinds/unchecked 3000000 NULL 512",
		"flush /kinds/open 1500000",
		"flush /kinds/barely-open 10",
		"stripe /striped XOR-2-1-1024k",
		"write /striped/java 5000000")
	assert.Equal(t, "replication=3 blocksize=2097152 striped=false encrypted=false", java[0])
	assert.Equal(t, java[1], c.Hash("/kinds/crc32"))
	assert.Equal(t, java[2], c.Hash("/kinds/unchecked"))
	assert.Equal(t, java[3], c.Hash("/kinds/open"), "what a writer has flushed can be read")
	assert.Equal(t, java[4], c.Hash("/kinds/barely-open"))
	assert.Equal(t, java[6], c.Hash("/striped/java"))

	ours := c.Write("/striped/go", 3*mb)
	assert.Equal(t, []string{ours, "replication=2 blocksize=1048576 striped=false encrypted=false"},
		hdfsrig.Java(t, cluster, "hash /striped/go", "layout /striped/go"))
	transport, err := hadoopfs.HDFSTransport(c.Ctx, c.FS)
	require.NoError(t, err)
	assert.Equal(t, "native", transport, "one striped file does not turn the client to WebHDFS")

	c = open(t, settings{"fs.defaultFS": "hdfs://" + cluster.NameNode.Address})
	c.Network.Refuse(cluster.NameNode.WebAddress)
	_, err = c.TryHash("/striped/java")
	assert.ErrorContains(t, err, "erasure-coded")
}

func TestRefusalsNameThePathTheUserAndTheLimit(t *testing.T) {
	cluster := plain.Cluster(t)
	admin, bob := open(t, nil), hdfsrig.Open(t, cluster, auth.New("bob"), nil)
	for name, mode := range map[string]fs.FileMode{"/private": 0o700, "/few-names": 0o777, "/few-bytes": 0o777} {
		require.NoError(t, admin.MkdirAll(admin.Ctx, name, mode))
	}
	hdfsrig.Java(t, cluster, "quota /few-names 1 1000000000", "quota /few-bytes 100 5000000")

	for name, want := range map[string]struct {
		kind  error
		limit string
	}{
		"/private/file":   {fs.ErrPermission, "drwx------"},
		"/few-names/file": {syscall.EDQUOT, "quota=1"},
		"/few-bytes/file": {syscall.EDQUOT, "quota = 5000000 B"},
	} {
		_, err := bob.TryWrite(name, 4*mb)
		assert.ErrorIs(t, err, want.kind)
		assert.NotErrorIs(t, err, yarn.ErrUnreachable)
		for _, part := range []string{"hdfs://ns1" + name, "bob", want.limit} {
			assert.ErrorContains(t, err, part)
		}
	}
	bob.Write("/few-bytes/small", mb) // The failed upload has given its space back.

	_, err := bob.Stat(bob.Ctx, "/few-bytes/small/below")
	assert.ErrorIs(t, err, syscall.ENOTDIR)
	assert.NotErrorIs(t, err, fs.ErrPermission)
	_, err = bob.TryHash("/few-bytes")
	assert.ErrorIs(t, err, syscall.EISDIR)
	_, err = admin.TryWrite("/few-bytes", 1)
	assert.ErrorIs(t, err, syscall.EISDIR)
	_, err = admin.TryWrite("/12:30", 1)
	assert.ErrorIs(t, err, fs.ErrInvalid)
}

func TestAFileThatIsReplacedDuringAReadIsNotMixedWithItsSuccessor(t *testing.T) {
	c := open(t, nil)
	c.Write("/replaced", 3*mb)
	_, err := c.TryHash("/replaced", fault(1, func() {
		c.Write("/replaced", 4*mb)
		// The old blocks outlive the file by some seconds. An outage makes the reader ask the NameNode again.
		for _, d := range plain.Cluster(t).DataNodes {
			c.Network.Refuse(d.Address)
		}
	}))
	assert.ErrorContains(t, err, "replaced or truncated")
}

func TestContentThatBreaksOffIsNotStored(t *testing.T) {
	c := open(t, nil)
	content, writer := io.Pipe()
	writer.CloseWithError(io.ErrUnexpectedEOF)
	assert.ErrorIs(t, c.Create(c.Ctx, "/broken", io.MultiReader(strings.NewReader("half"), content), 0o644), io.ErrUnexpectedEOF)
	_, err := c.Stat(c.Ctx, "/broken")
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func TestTheNameNodeReportsItsTrashWhateverTheClientSets(t *testing.T) {
	for _, transport := range []string{"native", "webhdfs"} {
		c := open(t, settings{"yarnkit.hdfs.transport": transport, "fs.trash.interval": "0"})
		keeper, ok := c.FS.(interface {
			HasTrash(ctx context.Context, name string) (bool, error)
		})
		require.True(t, ok)
		on, err := keeper.HasTrash(c.Ctx, "/a")
		assert.NoError(t, err, transport)
		assert.True(t, on, transport)
	}
}
