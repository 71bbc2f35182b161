package console

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/yarn"
)

// PrintOutput prints the containers' standard output until the application has
// ended: each container's in one piece, or with follow, line by line as it comes.
func (c *Console) PrintOutput(ctx context.Context, logs *applogs.Reader, app yarn.ApplicationID, follow bool) error {
	var writeErr error
	write := func(chunk applogs.Chunk) error {
		writeErr = c.Output(chunk.Data)
		return writeErr
	}
	if follow {
		write = applogs.Lines(func(line applogs.Chunk) error {
			writeErr = c.Output(fmt.Appendf(nil, "%v: %s\n", line.Container, bytes.TrimSuffix(line.Data, []byte("\n"))))
			return writeErr
		})
	}
	result, err := logs.Follow(ctx, app, applogs.Query{Role: applogs.RoleWorker, Files: []string{"stdout"}, Whole: !follow}, write)
	if writeErr != nil || ctx.Err() != nil {
		return err
	}
	// Logs that cannot be read are no reason to stop the work.
	c.reportMissing(result, err)
	return nil
}

func (c *Console) reportMissing(result applogs.Result, err error) {
	if err != nil {
		c.Printf("output is missing: %v", err)
	}
	for _, gap := range result.Gaps {
		c.Printf("output is missing: %v", gap)
	}
	c.outputMissing = err != nil || !result.Complete()
}

// failureLine matches the start of a line of the ApplicationMaster's verdict.
var failureLine = regexp.MustCompile(`^number \d+, (container_\w+) `)

// WithStderr adds the end of each failed container's stderr to the line that
// names it.
func WithStderr(ctx context.Context, logs *applogs.Reader, failed *appsubmit.FailedError) error {
	var text strings.Builder
	for line := range strings.Lines(failed.Error()) {
		text.WriteString(strings.TrimSuffix(line, "\n") + "\n")
		if match := failureLine.FindStringSubmatch(strings.TrimSpace(line)); match != nil {
			for _, stderrLine := range stderrTail(ctx, logs, match[1]) {
				text.WriteString("\t\t" + stderrLine + "\n")
			}
		}
	}
	return errors.New(strings.TrimSpace(text.String()))
}

func stderrTail(ctx context.Context, logs *applogs.Reader, container string) []string {
	const maxBytes, maxLines = 2048, 10
	id, err := yarn.ParseContainerID(container)
	if err != nil {
		return nil
	}
	var lines []string
	query := applogs.Query{Containers: []yarn.ContainerID{id}, Files: []string{"stderr"}, Tail: maxBytes}
	result, err := logs.Read(ctx, id.Attempt.App, query, applogs.Lines(func(line applogs.Chunk) error {
		lines = append(lines, printable(strings.TrimRight(string(line.Data), "\r\n")))
		return nil
	}))
	if err != nil {
		return []string{fmt.Sprintf("(its stderr is missing: %v)", err)}
	}
	lines = lines[max(0, len(lines)-maxLines):]
	for _, gap := range result.Gaps {
		lines = append(lines, fmt.Sprintf("(its stderr is missing: %s)", gap.Detail))
	}
	return lines
}
