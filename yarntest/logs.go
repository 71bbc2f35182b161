package yarntest

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded"
	"github.com/yarnkit/yarnkit/yarntest/internal/embedded/executor"
)

// A failed test shows this much, so that its own message is not buried.
const (
	shownContainers = 20
	shownBytes      = 4096
)

// writeLogs shows ApplicationMasters first, then failed containers, then others
// that wrote something.
func writeLogs(w io.Writer, traces []embedded.Trace) {
	rank := func(t embedded.Trace) int {
		switch {
		case t.Master:
			return 0
		case t.Exit > 0 || t.Exit == executor.NoExit:
			return 1
		}
		return 2
	}
	slices.SortStableFunc(traces, func(a, b embedded.Trace) int { return cmp.Compare(rank(a), rank(b)) })
	shown := 0
	for i, trace := range traces {
		if shown == shownContainers {
			fmt.Fprintf(w, "yarntest: %d more containers are not shown\n", len(traces)-i)
			return
		}
		logs := logTails(trace.Logs)
		if logs == "" && rank(trace) == 2 {
			continue
		}
		state := "still runs"
		if trace.Ended {
			state = fmt.Sprintf("ended with %d", trace.Exit)
		}
		if logs == "" && trace.Why != "" {
			logs = strings.TrimSpace(trace.Why) + "\n"
		}
		fmt.Fprintf(w, "yarntest: %s on %s %s\n%s", trace.ID, trace.Node, state, text.Block(logs))
		shown++
	}
}

func logTails(logs fs.FS) string {
	var text strings.Builder
	files, _ := fs.ReadDir(logs, ".") // a container that never ran has no folder
	for _, file := range files {
		if tail, err := executor.Tail(logs, file.Name(), shownBytes); err == nil && len(tail) > 0 {
			fmt.Fprintf(&text, "--- %s\n%s\n", file.Name(), strings.TrimRight(string(tail), "\n"))
		}
	}
	return text.String()
}
