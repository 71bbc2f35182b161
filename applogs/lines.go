package applogs

import (
	"bytes"

	"github.com/yarnkit/yarnkit/yarn"
)

// maxLine is the most of an unended line that is held back.
const maxLine = 64 << 10

// Lines returns a callback for [Reader.Read] or [Reader.Follow] that calls line with
// one line at a time, however the chunks of different files interleave. It holds each
// file's unended line, so make a new one for each call.
//
// A line's Data ends in its newline, except at the end of a file that lacks one, and
// in the pieces of a line longer than 64 KiB. It is never empty, and Last is never set.
func Lines(line func(Chunk) error) func(Chunk) error {
	type key struct {
		container yarn.ContainerID
		file      string
	}
	unended := map[key][]byte{}

	return func(c Chunk) error {
		k := key{c.Container, c.File}
		held := unended[k]
		delete(unended, k)

		rest, last := c.Data, c.Last
		if len(held) > 0 {
			rest = append(held, rest...)
		}
		c.Offset, c.Last = max(0, c.Offset-int64(len(held))), false
		for len(rest) > 0 {
			limit := min(len(rest), maxLine)
			end := bytes.IndexByte(rest[:limit], '\n') + 1
			if end == 0 && limit < maxLine && !last {
				unended[k] = bytes.Clone(rest)
				break
			}
			if end == 0 {
				end = limit
			}
			c.Data, rest = rest[:end:end], rest[end:]
			if err := line(c); err != nil {
				return err
			}
			c.Offset += int64(end)
		}
		return nil
	}
}
