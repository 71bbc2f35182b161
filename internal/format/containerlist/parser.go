package containerlist

import (
	"bytes"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/yarnkit/yarnkit/yarn"
)

// maxLine is far above a record that holds two host names of the greatest length.
const maxLine = 4096

// ErrMalformed matches every error of a [Parser].
var ErrMalformed = errors.New("unreadable container list")

// Parser reads a list that is written to it in pieces of any size, as they
// arrive from a log that is still growing. A line counts once it has ended.
type Parser struct {
	emit    func(Record)
	partial []byte
	lines   int
	err     error
}

// NewParser returns a Parser that calls emit with each record.
func NewParser(emit func(Record)) *Parser {
	return &Parser{emit: emit}
}

// Write parses the next piece. After an error it accepts nothing more.
func (p *Parser) Write(piece []byte) (int, error) {
	for rest := piece; p.err == nil && len(rest) > 0; {
		line, after, ended := bytes.Cut(rest, []byte{'\n'})
		rest = after
		if len(p.partial)+len(line) > maxLine {
			p.err = fmt.Errorf("%w: line %d is longer than %d bytes", ErrMalformed, p.lines+1, maxLine)
			break
		}
		p.partial = append(p.partial, line...)
		if !ended {
			break
		}
		p.lines++
		if err := p.parse(string(p.partial)); err != nil {
			p.err = fmt.Errorf("%w: line %d: %w", ErrMalformed, p.lines, err)
		}
		p.partial = p.partial[:0]
	}
	if p.err != nil {
		return 0, p.err
	}
	return len(piece), nil
}

// Err returns the error that stopped the parser, if any.
func (p *Parser) Err() error { return p.err }

func (p *Parser) parse(line string) error {
	fields := strings.Split(line, " ")
	if p.lines == 1 || fields[0] == FileName {
		if line != header {
			return fmt.Errorf("%q is not %q, the version that this program reads", line, header)
		}
		return nil
	}

	var (
		record Record
		err    error
	)
	switch kind := fields[0]; {
	case kind == kindGranted && len(fields) >= 4:
		record.Node, err = yarn.ParseNodeID(fields[2])
		if fields[3] != absent {
			record.WebAddress = fields[3]
		}
	case kind == kindCompleted && len(fields) >= 3:
		record.Completed = true
		record.ExitCode, err = strconv.Atoi(fields[2])
	case kind == kindGranted || kind == kindCompleted:
		return fmt.Errorf("%q has too few fields", line)
	default:
		return nil
	}
	if err != nil {
		return err
	}
	if record.ID, err = yarn.ParseContainerID(fields[1]); err != nil {
		return err
	}
	p.emit(record)
	return nil
}
