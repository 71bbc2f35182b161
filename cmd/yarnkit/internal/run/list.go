package run

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/yarnkit/yarnkit/internal/pace"
)

const (
	// listFile is the list's name in the ApplicationMaster's container.
	listFile = "yarnkit-list"
	// maxLine stays below the 128 KiB that Linux allows an argument.
	maxLine = 100 << 10
)

// A task is one line of the list, or one rank.
type task struct {
	Number int
	// A line is Text, which the status page can show, or Bytes if it is not UTF-8.
	Text  string `json:",omitempty"`
	Bytes []byte `json:",omitempty"`
}

func (t task) line() string { return t.Text + string(t.Bytes) }

// readList calls use with each line that is not blank. Blank lines are counted too.
func readList(list io.Reader, use func(task) error) error {
	lines := bufio.NewScanner(transform.NewReader(list, unicode.BOMOverride(transform.Nop)))
	lines.Buffer(nil, maxLine)
	lines.Split(cutLine)
	number := 1
	for ; lines.Scan() && lines.Err() == nil; number++ {
		t, line := task{Number: number}, lines.Bytes()
		switch {
		case len(bytes.TrimSpace(line)) == 0:
			continue
		case bytes.IndexByte(line, 0) >= 0:
			return fmt.Errorf("line %d has a zero byte, which no argument can hold; save the list as UTF-8 text", number)
		case utf8.Valid(line):
			t.Text = string(line)
		default:
			t.Bytes = bytes.Clone(line)
		}
		if err := use(t); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("line %d is longer than %d KiB", number, maxLine>>10)
	}
	return lines.Err()
}

// cutLine is [bufio.ScanLines], except that a carriage return alone ends a line too.
func cutLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	i := bytes.IndexAny(data, "\r\n")
	if i >= 0 && data[i] == '\r' && i+1 < len(data) && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

// copyList checks the list while it copies it to a temporary file, since a pipe can be read only once.
func copyList(ctx context.Context, name string, stdin io.Reader) (copied string, lines int, err error) {
	list := stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return "", 0, fmt.Errorf("the list: %w", err)
		}
		defer file.Close()
		list = file
	}
	file, err := os.CreateTemp("", "list")
	if err != nil {
		return "", 0, err
	}
	count, done := 0, make(chan error, 1)
	go func() { done <- readList(io.TeeReader(list, file), func(task) error { count++; return nil }) }()
	select {
	case err = <-done:
	case <-ctx.Done(): // A read from a terminal cannot be interrupted.
		err = pace.ContextError(ctx)
	}
	if err = errors.Join(err, file.Close()); err != nil {
		return "", 0, errors.Join(fmt.Errorf("the list %s: %w", name, err), os.Remove(file.Name()))
	}
	return file.Name(), count, nil
}

// markAllUnfinished fills the file for failed lines with the whole list. That is what is left to do
// until the run's output has been collected, however this process ends.
func markAllUnfinished(failedFile, copied, original string) error {
	if failed, err := os.Stat(failedFile); err == nil {
		if list, _ := os.Stat(original); !failed.Mode().IsRegular() || os.SameFile(failed, list) {
			return nil
		}
	}
	list, err := os.Open(copied)
	if err != nil {
		return err
	}
	defer list.Close()
	failed, err := os.Create(failedFile)
	if err != nil {
		return err
	}
	_, err = io.Copy(failed, list)
	return errors.Join(err, failed.Close())
}
