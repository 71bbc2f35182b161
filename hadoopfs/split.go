package hadoopfs

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"strings"
)

const (
	// defaultSplitLength is HDFS's usual block size.
	defaultSplitLength = 128 << 20
	maxSplits          = 1 << 20
	maxLineLength      = 64 << 20
)

// Split is one task's part of a file. It is plain data, to be sent to a worker.
type Split struct {
	// Name is the file's name on its file system.
	Name           string
	Offset, Length int64
	// Hosts names the machines that hold these bytes, for a container request to
	// prefer. It is empty if the file system does not say.
	Hosts []string
}

// PreferredHosts returns s.Hosts. With it, a pool of package appmaster runs a task
// whose input is a Split, or embeds one, near its bytes.
func (s Split) PreferredHosts() []string { return s.Hosts }

// Splits cuts a file into consecutive parts of at most maxLength bytes, none of
// which spans two blocks. An empty file has none.
//
// With a maxLength of 0 each block is one split. Where the file system is no
// [BlockFS], blocks are taken to be 128 MiB. More than 1,048,576 splits are refused.
func Splits(ctx context.Context, fsys FS, name string, maxLength int64) ([]Split, error) {
	if maxLength < 0 {
		return nil, fmt.Errorf("a split cannot have %d bytes", maxLength)
	}
	blocks, err := blocksOf(ctx, fsys, name)
	if err != nil {
		return nil, err
	}
	var splits []Split
	for _, block := range blocks {
		for done := int64(0); done < block.Length; {
			if len(splits) == maxSplits {
				return nil, fmt.Errorf("%s would have more than %d splits of %d bytes", fsys.URL(name), maxSplits, maxLength)
			}
			length := block.Length - done
			if maxLength > 0 {
				length = min(length, maxLength)
			}
			splits = append(splits, Split{Name: name, Offset: block.Offset + done, Length: length, Hosts: block.Hosts})
			done += length
		}
	}
	return splits, nil
}

func blocksOf(ctx context.Context, fsys FS, name string) ([]Block, error) {
	info, err := statFile(ctx, fsys, name)
	if err != nil {
		return nil, err
	}
	if located, ok := fsys.(BlockFS); ok {
		if blocks, err := located.Blocks(ctx, name); !errors.Is(err, errors.ErrUnsupported) {
			return blocks, err
		}
	}
	var blocks []Block
	for offset := int64(0); offset < info.Size && len(blocks) <= maxSplits; offset += defaultSplitLength {
		blocks = append(blocks, Block{Offset: offset, Length: min(defaultSplitLength, info.Size-offset)})
	}
	return blocks, nil
}

// Lines returns the lines that start within the split, so that each line of a file
// belongs to exactly one of its splits. The last may end beyond the split.
//
// As in Hadoop, a line ends at "\n", "\r\n" or "\r", which is left out, and so is a
// UTF-8 byte order mark. Nothing is decompressed or decoded. A line of more than
// 64 MiB is an error, and an error ends the sequence.
func (s Split) Lines(ctx context.Context, fsys FS) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		if err := s.scan(ctx, fsys, func(line string) bool { return yield(line, nil) }); err != nil {
			yield("", err)
		}
	}
}

func (s Split) scan(ctx context.Context, fsys FS, yield func(string) bool) error {
	// The byte before the split tells whether a line starts with it.
	cutter := lineCutter{position: max(s.Offset-1, 0)}
	content, err := fsys.Open(ctx, s.Name, cutter.position, -1)
	if err != nil {
		return err
	}
	defer content.Close()
	lines := bufio.NewScanner(content)
	lines.Buffer(make([]byte, 64<<10), maxLineLength+len("\r\n"))
	lines.Split(cutter.cut)

	for start := cutter.position; start < s.Offset+s.Length; start = cutter.position {
		// After a failed read, the Scanner would still hand out half a line.
		more := lines.Scan()
		switch err := lines.Err(); {
		case errors.Is(err, bufio.ErrTooLong):
			return fmt.Errorf("%s: the line at byte %d is longer than %d MiB", fsys.URL(s.Name), start, maxLineLength>>20)
		case err != nil:
			return err
		case !more:
			return errShrunk(fsys, s.Name)
		}
		line := lines.Text()
		if start == 0 {
			line = strings.TrimPrefix(line, "\uFEFF")
		}
		if start >= s.Offset && !yield(line) {
			break
		}
	}
	return nil
}

// lineCutter is a [bufio.SplitFunc] that knows where in the file it is.
type lineCutter struct {
	position int64 // of the next line
	searched int   // how much of that line is known to hold no line end
}

func (c *lineCutter) cut(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := len(data)
	if i := bytes.IndexAny(data[c.searched:], "\r\n"); i >= 0 {
		end = c.searched + i
	}
	rest := data[end:]
	// A "\r" at the end of the data may yet be followed by "\n".
	if len(data) == 0 || !atEOF && (len(rest) == 0 || string(rest) == "\r") {
		c.searched = end
		return 0, nil, nil
	}
	advance = min(end+1, len(data))
	if bytes.HasPrefix(rest, []byte("\r\n")) {
		advance++
	}
	c.position, c.searched = c.position+int64(advance), 0
	return advance, data[:end], nil
}
