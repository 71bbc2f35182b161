package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/dustin/go-humanize"
	"golang.org/x/term"
)

const (
	barWidth    = 24
	barInterval = 200 * time.Millisecond
)

// progress is a bar for the bytes that a copy has read.
type progress struct {
	terminal io.Writer // nil if there is none, and so no bar
	total    int64     // 0 if unknown
	done     atomic.Int64
}

func newProgress(stderr io.Writer) *progress {
	if isTerminal(stderr) {
		return &progress{terminal: stderr}
	}
	return &progress{}
}

// isTerminal takes a reader or a writer.
func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// show keeps the bar up to date until stop is called, which erases it.
func (p *progress) show() (stop func()) {
	if p.terminal == nil {
		return func() {}
	}
	var drawing sync.WaitGroup
	stopped := make(chan struct{})
	drawing.Go(func() {
		for start, ticks := time.Now(), time.Tick(barInterval); ; {
			select {
			case <-ticks:
				fmt.Fprint(p.terminal, "\r", p.line(time.Since(start)), "\x1b[K")
			case <-stopped:
				fmt.Fprint(p.terminal, "\r\x1b[K")
				return
			}
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
	}
}

func (p *progress) line(elapsed time.Duration) string {
	size := func(bytes float64) string { return humanize.IBytes(uint64(bytes)) }
	done := float64(p.done.Load())
	speed := size(done/elapsed.Seconds()) + "/s"
	if p.total == 0 {
		return size(done) + "  " + speed
	}
	fraction := min(done/float64(p.total), 1)
	bar := strings.Repeat("=", int(fraction*barWidth))
	return fmt.Sprintf("[%-*s] %4s  %s of %s  %s", barWidth, bar, percent(fraction), size(done), size(float64(p.total)), speed)
}

// count returns content as a reader that moves the bar. Without a bar it stays as it is, for the kernel's faster copy.
func (p *progress) count(content io.Reader) io.Reader {
	if p.terminal == nil {
		return content
	}
	return &counted{content: content, progress: p}
}

type counted struct {
	content  io.Reader
	progress *progress
	position int64
}

func (c *counted) Read(p []byte) (int, error) {
	n, err := c.content.Read(p)
	c.moveTo(c.position + int64(n))
	return n, err
}

func (c *counted) Seek(offset int64, whence int) (int64, error) {
	seeker, ok := c.content.(io.Seeker)
	if !ok {
		return 0, errors.ErrUnsupported
	}
	position, err := seeker.Seek(offset, whence)
	if err == nil {
		c.moveTo(position)
	}
	return position, err
}

func (c *counted) moveTo(position int64) {
	c.progress.done.Add(position - c.position)
	c.position = position
}
