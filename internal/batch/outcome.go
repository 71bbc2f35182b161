package batch

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/yarnkit/yarnkit/appmaster"
)

// The result of a batch application is a summary, and one output file with an Outcome on each line.
const (
	// version changes only when an older reader would misread them.
	version      = 1
	outcomesFile = "outcomes.jsonl"
)

type summary struct {
	Version int `json:"version"`
	// ExitCode is the one that a job has asked for, or zero.
	ExitCode int `json:"exitCode,omitempty"`
}

// An Outcome is how a line, a rank or a whole job has ended.
type Outcome struct {
	// Unit is "line" or "rank", and empty for a job.
	Unit   string `json:"unit,omitempty"`
	Number int    `json:"number,omitempty"`
	Output
	// Failure says why it has no Output. Line is then the text of a line.
	Failure string `json:"failure,omitempty"`
	// Unfinished says that the run ended first.
	Unfinished bool   `json:"unfinished,omitempty"`
	Line       []byte `json:"line,omitempty"`
}

// Output is what one try printed, and a tar archive of the files that it wrote.
type Output struct {
	Stdout blob `json:"stdout,omitzero"`
	Files  blob `json:"files,omitzero"`
}

// A blob holds few bytes itself, and names a part in the result folder for more.
type blob struct {
	Data []byte `json:"data,omitempty"`
	Part string `json:"part,omitempty"`
}

// A Ledger takes outcomes in any order, and makes them the application's result in the order of
// their numbers. It keeps them on disk, with 16 bytes of memory for each number.
type Ledger struct {
	dir     string
	spool   *os.File
	written int64
	places  []place // by number
}

type place struct{ offset, length int64 }

// NewLedger starts the result of an attempt. It must come before any [Capture.Store], in any container.
func (c *Container) NewLedger(ctx context.Context) (*Ledger, error) {
	if err := c.ThroughOutage(ctx, "preparing the result folder", c.results().Prepare); err != nil {
		return nil, err
	}
	dir, err := os.MkdirTemp(c.Dir, "yarnkit-result")
	if err != nil {
		return nil, err
	}
	spool, err := os.CreateTemp(c.Dir, "yarnkit-outcomes")
	return &Ledger{dir: dir, spool: spool}, err
}

// Add records an outcome.
func (l *Ledger) Add(o Outcome) error {
	line, err := json.Marshal(o)
	if err != nil {
		return err
	}
	n, err := l.spool.Write(append(line, '\n'))
	if err != nil {
		return err
	}
	for len(l.places) <= o.Number {
		l.places = append(l.places, place{})
	}
	l.places[o.Number] = place{l.written, int64(n)}
	l.written += int64(n)
	return nil
}

// Has reports whether an outcome with this number was added.
func (l *Ledger) Has(number int) bool { return number < len(l.places) && l.places[number].length > 0 }

// Finish sets the result, and closes the ledger.
func (l *Ledger) Finish(m *appmaster.Master, exitCode int) error {
	defer l.spool.Close()
	sorted, err := os.Create(filepath.Join(l.dir, outcomesFile))
	if err != nil {
		return err
	}
	defer sorted.Close()
	buffered, buffer := bufio.NewWriter(sorted), make([]byte, 32<<10)
	for _, p := range l.places {
		// Hiding ReadFrom keeps the copy to the one buffer.
		if _, err := io.CopyBuffer(struct{ io.Writer }{buffered}, io.NewSectionReader(l.spool, p.offset, p.length), buffer); err != nil {
			return err
		}
	}
	if err := errors.Join(buffered.Flush(), sorted.Close()); err != nil {
		return err
	}
	return errors.Join(m.SetOutput(os.DirFS(l.dir)), m.SetResult(summary{version, exitCode}))
}
