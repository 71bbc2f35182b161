package hdfs

import (
	"context"
	"crypto/cipher"
	"errors"
	"io"
	"io/fs"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/datanode"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/hdfs/pb"
	"github.com/yarnkit/yarnkit/internal/pace"
)

const (
	// shortStall is how long a DataNode may stay silent while another replica is untried.
	shortStall = 10 * time.Second
	// reportTimeout bounds telling the NameNode of a damaged replica, which the read can do without.
	reportTimeout = 5 * time.Second
)

// A reader reads a range of a file, block by block, from whichever replica works.
type reader struct {
	ctx    context.Context
	cancel context.CancelFunc
	*layout
	decrypter cipher.Stream // nil outside an encryption zone

	mu       sync.Mutex // held for each call, so that Close can tell when it interrupts one
	next     int64      // the offset in the file of the first byte that has yet to come
	stream   *datanode.Reader
	unread   []byte
	setbacks setbacks
	err      error
}

// open returns once a DataNode has agreed to send the first block, so that most failures show here.
func (c *client) open(ctx context.Context, name string, offset, length int64) (_ io.ReadCloser, err error) {
	if offset < 0 {
		return nil, &refusal{"the offset is negative", []error{fs.ErrInvalid}}
	}
	if length < 0 || length > math.MaxInt64-offset {
		length = math.MaxInt64 - offset
	}
	r := &reader{next: offset, setbacks: setbacks{client: c, name: name}}
	r.ctx, r.cancel = context.WithCancel(ctx)
	if r.layout, err = c.findLayout(ctx, name, offset, offset+length); err == nil && r.next < r.end {
		if r.decrypter, err = c.fileCipher(ctx, r.encryption, offset); err == nil {
			err = r.connect()
		}
	}
	if err != nil {
		r.cancel()
		return nil, err
	}
	return r, nil
}

func (r *reader) Read(p []byte) (int, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(p) == 0 {
		return 0, nil
	}
	if err := r.fill(); err != nil {
		return 0, err
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	return n, nil
}

// WriteTo lets [io.Copy] take the bytes straight from the connection's buffer.
func (r *reader) WriteTo(w io.Writer) (written int64, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for {
		if err := r.fill(); err == io.EOF { //nolint:errorlint // Only io.EOF itself is a clean end.
			return written, nil
		} else if err != nil {
			return written, err
		}
		n, err := w.Write(r.unread)
		written, r.unread = written+int64(n), r.unread[n:]
		if err == nil && len(r.unread) > 0 {
			err = io.ErrShortWrite
		}
		if err != nil {
			return written, err
		}
	}
}

// Close may be called during a read, which then fails.
func (r *reader) Close() error {
	defer r.cancel() // This closes the connection of a read in progress.
	if r.mu.TryLock() {
		defer r.mu.Unlock()
		r.disconnect()
		r.unread, r.err = nil, r.client.pathError("read", r.name, fs.ErrClosed)
	}
	return nil
}

// fill makes sure that some bytes are unread, or returns why none are.
func (r *reader) fill() error {
	for len(r.unread) == 0 && r.err == nil {
		if r.next >= r.end {
			r.disconnect()
			r.err = io.EOF
		} else if err := r.receive(); err != nil {
			r.err = r.client.pathError("read", r.name, err)
		}
	}
	return r.err
}

// receive takes one step: it gets a packet, or finds that its connection is finished or has failed.
func (r *reader) receive() error {
	if r.ctx.Err() != nil {
		return pace.ContextError(r.ctx)
	}
	if r.stream == nil {
		if err := r.connect(); err != nil {
			return err
		}
	}
	data, err := r.stream.Next()
	if err != nil {
		r.disconnect()
		if err == io.EOF { //nolint:errorlint // Only io.EOF itself is the end of the block.
			return nil
		}
		return r.setbacks.add(r.ctx, err)
	}
	if r.decrypter != nil {
		r.decrypter.XORKeyStream(data, data)
	}
	r.unread, r.next = data, r.next+int64(len(data))
	r.reportDamage()
	r.setbacks.forget()
	return nil
}

func (r *reader) disconnect() {
	if r.stream != nil {
		r.stream.Close()
		r.stream = nil
	}
}

// connect asks a replica for the rest of the current block.
func (r *reader) connect() error {
	for {
		part, err := r.rangeAt(r.ctx, r.next)
		if err != nil {
			return err
		}
		nodes := r.setbacks.untried(part.Block)
		for i, node := range nodes {
			timeout := r.client.socketTimeout
			if i < len(nodes)-1 {
				timeout = min(timeout, shortStall)
			}
			if r.stream, err = r.client.dataNodes.Read(r.ctx, node, part, timeout); err == nil {
				r.client.suspects.clear(node)
				return nil
			}
			if err := r.setbacks.add(r.ctx, err); err != nil {
				return err
			}
		}
		if err := r.setbacks.nextRound(r.ctx, noReplica(part.Block)); err != nil {
			return err
		}
		// The block may have moved, and its token may have expired.
		if err := r.refresh(r.ctx, part.Block); err != nil {
			return err
		}
	}
}

// reportDamage has the NameNode replace the replicas whose checksums failed. It is called once
// another replica has given the same bytes, which shows that the fault is not this machine's.
func (r *reader) reportDamage() {
	var damaged []*pb.DatanodeInfo
	for _, failure := range r.setbacks.round {
		if errors.Is(failure, datanode.ErrChecksum) {
			damaged = append(damaged, failure.Node)
		}
	}
	if len(damaged) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(r.ctx, reportTimeout)
	defer cancel()
	block := withNodes(r.stream.Block, func(node *pb.DatanodeInfo) bool { return slices.Contains(damaged, node) })
	if _, err := r.client.nameNode.ReportBadBlocks(ctx, &pb.ReportBadBlocksRequest{Blocks: []*pb.LocatedBlock{block}}); err != nil {
		r.client.logger.WarnContext(ctx, "could not report a damaged replica", "file", r.client.url(r.name), "error", err)
	}
}
