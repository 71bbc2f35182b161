// Package console shows progress, messages and the containers' output.
package console

import (
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
	"unicode"

	"golang.org/x/term"
)

// A Console lets containers' output, messages and progress share a terminal.
// Only containers' output goes to standard output.
type Console struct {
	stdout, stderr io.Writer
	terminal       bool // standard error is a terminal
	sharedTerminal bool // standard output is one too

	mu       sync.Mutex
	progress string
	drawn    bool // the cursor stands after the line of progress
	midLine  bool // the cursor stands after an unfinished line of output

	outputMissing bool // set by PrintOutput, for the last line
}

// New returns a console that writes to these two.
func New(stdout, stderr io.Writer) *Console {
	return &Console{stdout: stdout, stderr: stderr, terminal: isTerminal(stderr), sharedTerminal: isTerminal(stderr) && isTerminal(stdout)}
}

func isTerminal(w io.Writer) bool {
	f, ok := w.(*os.File)
	return ok && term.IsTerminal(int(f.Fd()))
}

// Output passes on bytes that a container printed.
func (c *Console) Output(data []byte) error {
	if len(data) == 0 {
		return nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	defer c.draw()
	c.midLine = c.sharedTerminal && data[len(data)-1] != '\n'
	_, err := c.stdout.Write(data)
	return err
}

// Printf prints a message on a line of its own.
func (c *Console) Printf(format string, args ...any) {
	fmt.Fprintf(c, format+"\n", args...)
}

// Write prints whole lines of messages. It lets a logger use the console.
func (c *Console) Write(lines []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.erase()
	defer c.draw()
	if c.midLine {
		fmt.Fprintln(c.stderr)
		c.midLine = false
	}
	return c.stderr.Write(lines)
}

// setProgress replaces the last line of a terminal. Elsewhere it adds a line.
// The empty text ends progress.
func (c *Console) setProgress(text string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.terminal && text != "" && text != c.progress {
		fmt.Fprintln(c.stderr, text)
	}
	c.erase()
	c.progress = text
	c.draw()
}

// EndProgress takes the line of progress off a terminal.
func (c *Console) EndProgress() { c.setProgress("") }

func (c *Console) erase() {
	if c.drawn {
		fmt.Fprint(c.stderr, "\r\x1b[K")
		c.drawn = false
	}
}

func (c *Console) draw() {
	if !c.terminal || c.midLine || c.progress == "" {
		return
	}
	// With wrapping off, a narrow terminal still has just one line to erase.
	fmt.Fprint(c.stderr, "\x1b[?7l", c.progress, "\x1b[?7h")
	c.drawn = true
}

// printable replaces what could steer a terminal in text from the cluster.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' || unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, text)
}
