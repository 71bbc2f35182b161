package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"text/tabwriter"
	"time"
	"unicode"
	"unicode/utf16"

	"golang.org/x/term"

	"github.com/yarnkit/yarnkit/internal/text"
)

// colour is a terminal's code for a colour. All codes have the same length, so coloured columns align.
type colour string

const (
	plain  colour = "39"
	red    colour = "31"
	green  colour = "32"
	yellow colour = "33"
)

// coloured is a table cell with a colour.
type coloured struct {
	colour colour
	text   string
}

// indented is a table cell that keeps its leading space.
type indented struct{ prefix, text string }

// output is standard output. It escapes control characters, so that no text can act on the terminal.
type output struct {
	io.Writer
	terminal bool
}

func newOutput(w io.Writer) *output {
	file, ok := w.(*os.File)
	return &output{w, ok && term.IsTerminal(int(file.Fd()))}
}

func (o *output) paint(c colour, text string) string {
	if !o.terminal || os.Getenv("NO_COLOR") != "" {
		return text
	}
	return "\x1b[" + string(c) + "m" + text + "\x1b[0m"
}

// table prints rows in aligned columns.
func (o *output) table(rows [][]any) error {
	w := tabwriter.NewWriter(o, 0, 0, 2, ' ', 0)
	for _, row := range rows {
		cells := make([]string, len(row))
		for i, cell := range row {
			switch cell := cell.(type) {
			case coloured:
				cells[i] = o.paint(cell.colour, text.Line(cell.text))
			case indented:
				cells[i] = cell.prefix + text.Line(cell.text)
			default:
				cells[i] = text.Line(fmt.Sprint(cell))
			}
		}
		fmt.Fprintln(w, strings.TrimRight(strings.Join(cells, "\t"), "\t"))
	}
	return w.Flush()
}

func (o *output) line(message string) error {
	_, err := fmt.Fprintln(o, text.Block(message))
	return err
}

// json prints one value on one line.
func (o *output) json(value any) error {
	var encoded, safe strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	// The encoder leaves DEL, the 8-bit controls and the direction marks as they are.
	for _, r := range encoded.String() {
		if r == '\n' || unicode.IsGraphic(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	_, err := io.WriteString(o, safe.String())
	return err
}

// orEmpty makes an empty list print as [] and not as null.
func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

func clock(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(time.DateTime)
}

func percent(fraction float64) string { return fmt.Sprintf("%.0f%%", 100*fraction) }
