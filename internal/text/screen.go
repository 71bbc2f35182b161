package text

import (
	"fmt"
	"io"
	"sync"
)

// A Screen writes messages, and on a terminal keeps a line of progress below them. It is safe for concurrent use.
type Screen struct {
	Out      io.Writer
	Terminal bool

	mu       sync.Mutex
	progress string
}

// Write takes whole lines, as from a logger.
func (s *Screen) Write(lines []byte) (int, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	progress := s.progress
	s.draw("")
	defer s.draw(progress)
	return s.Out.Write(lines)
}

// Say writes a message as one [Line].
func (s *Screen) Say(format string, args ...any) {
	fmt.Fprintln(s, Line(fmt.Sprintf(format, args...)))
}

// Show replaces the line of progress.
func (s *Screen) Show(progress string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.draw(progress)
}

// Clear erases the line of progress.
func (s *Screen) Clear() { s.Show("") }

func (s *Screen) draw(progress string) {
	if s.Terminal && progress != s.progress {
		// With wrapping off, a narrow terminal still has just one line to erase.
		fmt.Fprint(s.Out, "\r\x1b[K\x1b[?7l", progress, "\x1b[?7h")
		s.progress = progress
	}
}
