package run

import (
	"errors"
	"io"
	"os"
	"time"
)

var errOutputHeld = errors.New("it left a process that still holds its output; wait for that process, or redirect its output")

// A pipe carries one stream of a command. Unlike those of package exec, it stays open after the
// command has exited, for children that are still saving their work.
type pipe struct {
	input, output *os.File
	copied        chan error
}

// newPipe copies through a buffer that every try shares. For quick tasks, a new buffer each time
// would keep the garbage collector busy.
func newPipe(to io.Writer, buffer []byte) (*pipe, error) {
	output, input, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	p := &pipe{input: input, output: output, copied: make(chan error, 1)}
	go func() {
		_, err := io.CopyBuffer(struct{ io.Writer }{to}, struct{ io.Reader }{output}, buffer)
		_ = output.Close() // After a failed copy, the command must not block on a full pipe.
		p.copied <- err
	}()
	return p, nil
}

// finish waits until no process holds the pipe and all is copied, or until the deadline.
func (p *pipe) finish(deadline time.Time) error {
	_ = p.input.Close()
	_ = p.output.SetReadDeadline(deadline) // It fails if the copy has already ended.
	err := <-p.copied
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return errOutputHeld
	}
	return err
}
