package hdfs

import (
	"cmp"
	"context"
	"crypto/cipher"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
	"syscall"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/datanode"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/store"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/rpc/failover"
	"github.com/yarnkit/yarnkit/yarn"
)

// The flags of a create call.
const (
	flagCreate = 0x01
	// flagOverwrite makes a repeat harmless even behind a Router. Nobody else knows the temporary name.
	flagOverwrite = 0x02
	// flagReplicate gives a file in an erasure-coded folder ordinary blocks.
	flagReplicate = 0x80
)

const (
	// cleanupTimeout bounds the removal of a failed upload, which outlives the caller's context.
	cleanupTimeout = 5 * time.Second
	// createGrace is how long a create call is still waited for after the caller has given up.
	createGrace = time.Second
)

// An upload writes one file under a temporary name.
type upload struct {
	*client
	target    string
	temporary string
	source    *source

	id        uint64
	blockSize int64
	copies    int
	encrypter cipher.Stream     // nil outside an encryption zone
	previous  *pb.ExtendedBlock // the last block that is finished
}

// create stores the source as a file.
func (c *client) create(ctx context.Context, name string, source *source, perm fs.FileMode) error {
	u := &upload{client: c, target: name, temporary: store.TemporaryName(name), source: source}
	status, err := u.begin(ctx, perm)
	if err != nil && !failover.MaybeApplied(err) {
		return err
	}
	if err == nil {
		err = u.write(ctx, status)
	}
	if err == nil {
		err = u.publish(ctx)
	}
	if err != nil {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanupTimeout)
		defer cancel()
		if err := c.removeAll(ctx, u.temporary); err != nil {
			c.logger.WarnContext(ctx, "could not remove a failed upload", "file", c.url(u.temporary), "error", err)
		}
	}
	return err
}

// begin creates the temporary file.
func (u *upload) begin(ctx context.Context, perm fs.FileMode) (*pb.HdfsFileStatus, error) {
	defaults, err := u.serverDefaults(ctx)
	if err = cmp.Or(err, pace.ContextError(ctx)); err != nil {
		return nil, err
	}
	u.copies = cmp.Or(u.replication, int(defaults.GetReplication()))
	u.blockSize = cmp.Or(u.settings.blockSize, int64(defaults.GetBlockSize()))
	if u.blockSize <= 0 || u.blockSize%datanode.ChunkSize != 0 {
		return nil, fmt.Errorf("the NameNode's block size of %d is no multiple of %d: set %s", u.blockSize, datanode.ChunkSize, keyBlockSize)
	}
	// A call that is cut off could take effect after the removal that is meant to undo it.
	lingering, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	defer context.AfterFunc(ctx, func() {
		_ = pace.Sleep(lingering, createGrace) // An error means that the call has ended.
		cancel()
	})()
	reply, err := u.nameNode.Create(lingering, &pb.CreateRequest{
		Src:                   &u.temporary,
		Masked:                permission(perm),
		ClientName:            &u.name,
		CreateFlag:            new(uint32(flagCreate | flagOverwrite | flagReplicate)),
		CreateParent:          new(true),
		Replication:           new(uint32(u.copies)),
		BlockSize:             new(uint64(u.blockSize)),
		CryptoProtocolVersion: []pb.CryptoProtocolVersion{pb.CryptoProtocolVersion_ENCRYPTION_ZONES},
	})
	if err != nil && ctx.Err() != nil {
		err = fmt.Errorf("%w (%w)", pace.ContextError(ctx), err)
	}
	return reply.GetFs(), err
}

// write sends the content and closes the file.
func (u *upload) write(ctx context.Context, status *pb.HdfsFileStatus) (err error) {
	if status == nil || status.GetEcPolicy() != nil {
		return errors.New("the NameNode did not make an ordinary, replicated file")
	}
	u.id = status.GetFileId()
	defer u.keepLease(ctx)()
	if u.encrypter, err = u.fileCipher(ctx, status.GetFileEncryptionInfo(), 0); err != nil {
		return err
	}
	u.source.start(ctx, u.blockSize)
	for {
		if err := u.source.peek(ctx, nil); err == io.EOF { //nolint:errorlint // Only io.EOF itself is a clean end.
			return u.complete(ctx)
		} else if err != nil {
			return err
		}
		if u.previous, err = u.writeBlock(ctx); err != nil {
			return err
		}
	}
}

// keepLease tells the NameNode that this client is alive, until stop is called.
func (c *client) keepLease(ctx context.Context) (stop func()) {
	ctx, cancel := context.WithCancel(ctx)
	var renewer sync.WaitGroup
	renewer.Go(func() {
		for pace.Sleep(ctx, c.renewEvery/2) == nil {
			// One renewal covers all the files that the client is writing.
			if time.Since(time.Unix(0, c.renewed.Load())).Abs() < c.renewEvery/2 {
				continue
			}
			c.renewed.Store(time.Now().UnixNano())
			if _, err := c.nameNode.RenewLease(ctx, &pb.RenewLeaseRequest{ClientName: &c.name}); err != nil && ctx.Err() == nil {
				c.logger.WarnContext(ctx, "could not renew the lease on the files being written", "error", err)
			}
		}
	})
	return func() {
		cancel()
		renewer.Wait()
	}
}

func (u *upload) complete(ctx context.Context) error {
	return u.awaitReports(ctx, func() (bool, error) {
		reply, err := u.nameNode.Complete(ctx, &pb.CompleteRequest{Src: &u.temporary, ClientName: &u.name, Last: u.previous, FileId: &u.id})
		return reply.GetResult(), err
	})
}

// promptRepeats is how often awaitReports asks again without a pause. The report is usually one
// round trip away, and the shortest sleep would add a fifth to the time of a small file.
const promptRepeats = 2

// awaitReports repeats a call that succeeds only once the DataNodes have told the NameNode of
// the blocks written. That usually takes under a millisecond; Java waits 400 before it asks again.
func (u *upload) awaitReports(ctx context.Context, call func() (done bool, err error)) error {
	start := time.Now()
	for range promptRepeats {
		if done, err := call(); done || err != nil {
			return err
		}
	}
	for pause := time.Millisecond; ; pause = min(pause*3/2, time.Second) {
		if done, err := call(); done || err != nil {
			return err
		}
		if waited := time.Since(start); waited > max(u.maxWait, dataNodeWait) {
			return &refusal{fmt.Sprintf("after %v, the DataNodes have not told the NameNode of the blocks written", waited.Round(time.Second)), []error{yarn.ErrUnreachable}}
		}
		if err := pace.Sleep(ctx, pause); err != nil {
			return err
		}
	}
}

// publish gives the whole file its name.
func (u *upload) publish(ctx context.Context) error {
	err := u.rename(ctx, u.temporary, u.target, u.id)
	if hasClass(err, "IOException") && !errors.Is(err, yarn.ErrUnreachable) {
		if info, statErr := u.stat(ctx, u.target); statErr == nil && info.IsDir() {
			return syscall.EISDIR
		}
	}
	return err
}
