package hadooprpc

import (
	"errors"
	"math"
	"net"
	"time"
)

// socketRoom is less than any TCP socket accepts without blocking.
const socketRoom = 4 << 10

// queue replaces the unsent frames with more of them. The caller holds mu, and sees to the sending.
func (c *Conn) queue(out []byte) { c.out, c.lastUsed = out, time.Now() }

// send has the queue written. Waking the writer costs about as much as the write, so a caller writes
// for itself where that cannot block, and so cannot keep it past the end of its context.
func (c *Conn) send() {
	if _, tcp := c.net.(*net.TCPConn); tcp && c.writing.TryLock() {
		defer c.writing.Unlock()
		if c.flush(socketRoom) {
			return
		}
	}
	c.wakeWriter()
}

func (c *Conn) wakeWriter() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func (c *Conn) writeFrames() {
	for {
		select {
		case <-c.wake:
		case <-c.failed:
			return
		}
		c.writing.Lock()
		c.flush(math.MaxInt)
		c.writing.Unlock()
	}
}

// flush sends all that has gathered in one system call. If the unanswered calls take more than
// maxBacklog bytes, it does nothing and returns false. The caller holds writing.
func (c *Conn) flush(maxBacklog int) bool {
	c.mu.Lock()
	if c.backlog > maxBacklog {
		c.mu.Unlock()
		return false
	}
	c.batch, c.out = c.out, c.batch[:0]
	c.mu.Unlock()
	if len(c.batch) == 0 {
		return true
	}
	if _, err := c.w.Write(c.batch); err != nil {
		c.failAfterReader(err)
	}
	if cap(c.batch) > maxKeptBuffer {
		c.batch = nil
	}
	return true
}

// failAfterReader gives the reader a moment to report first: a server that hangs up has often said why.
func (c *Conn) failAfterReader(err error) {
	if _, broken := errors.AsType[*NetworkError](err); broken {
		select {
		case <-c.failed:
		case <-time.After(time.Second):
		}
	}
	c.fail(err)
}
