package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/yarn"
)

type logsFlags struct {
	query             applogs.Query
	containers        []string
	masters, workers  bool
	follow, list, raw bool
	// instanceOf, if set, gives the name of a service's instance, or nothing.
	instanceOf func(yarn.ContainerID) string
}

// addTo adds the flags that the logs of an application and of a service have in common.
func (f *logsFlags) addTo(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVarP(&f.follow, "follow", "f", false, "print lines as they come, until the application ends")
	flags.BoolVar(&f.raw, "raw", false, "leave out headings and prefixes, and keep each file in one piece")
	flags.BoolVar(&f.masters, "masters", false, "only the ApplicationMasters")
	flags.StringSliceVar(&f.query.Files, "file", nil, "only the files with these `names` or patterns; '*' includes YARN's own")
	flags.Int64Var(&f.query.Tail, "tail", 0, "only the last `bytes` of each file")
}

func (f logsFlags) instance(id yarn.ContainerID) string {
	if f.instanceOf == nil {
		return ""
	}
	return f.instanceOf(id)
}

func (c *cli) logsCommand() *cobra.Command {
	var f logsFlags
	cmd := &cobra.Command{
		Use:   "logs APP",
		Short: "Print or follow an application's logs",
		Long: "Print an application's logs, from the nodes or from the aggregated files.\n" +
			"If those files cannot be read from here, a history server is asked for them.\n\n" +
			"Anything that is missing is named on standard error, and the exit code is then 8.\n" +
			"On a terminal, control characters are shown escaped. Elsewhere the bytes are exact.",
		Example: `  yarnkit logs application_1700000000000_0042
  yarnkit logs -f application_1700000000000_0042
  yarnkit logs --masters --file stderr --tail 4096 application_1700000000000_0042
  yarnkit logs --workers --file stdout --raw application_1700000000000_0042 > results.txt`,
	}
	f.addTo(cmd)
	flags := cmd.Flags()
	flags.BoolVarP(&f.list, "list", "l", false, "list the files and their sizes")
	flags.StringSliceVarP(&f.containers, "container", "c", nil, "only the containers with these `ids`")
	flags.BoolVar(&f.workers, "workers", false, "all but the ApplicationMasters")
	flags.StringVar(&f.query.Owner, "owner", "", "the `user` who submitted it, if the cluster no longer remembers")
	cmd.MarkFlagsMutuallyExclusive("masters", "workers")
	cmd.MarkFlagsMutuallyExclusive("list", "follow")

	return c.forApp(cmd, func(ctx context.Context, rm *client.Client, id yarn.ApplicationID) error {
		query, err := f.toQuery(id)
		if err != nil {
			return usageError(err)
		}
		reader, err := applogs.New(rm, applogs.Options{})
		if err != nil {
			return err
		}
		defer reader.Close()

		var result applogs.Result
		if f.list {
			if result, err = reader.List(ctx, id, query); err == nil {
				err = c.printLogList(result)
			}
		} else {
			read := reader.Read
			if f.follow {
				read = reader.Follow
			}
			result, err = read(ctx, id, query, c.logPrinter(f))
		}
		if err != nil {
			return err
		}
		return c.reportGaps(result.Gaps)
	})
}

func (f logsFlags) toQuery(app yarn.ApplicationID) (applogs.Query, error) {
	query := f.query
	query.Whole = f.raw
	if query.Tail < 0 {
		return query, errors.New("--tail is negative")
	}
	if f.masters {
		query.Role = applogs.RoleMaster
	}
	if f.workers {
		query.Role = applogs.RoleWorker
	}
	for _, text := range f.containers {
		id, err := yarn.ParseContainerID(text)
		if err != nil {
			return query, err
		}
		if id.Attempt.App != app {
			return query, fmt.Errorf("%s does not belong to %s", id, app)
		}
		query.Containers = append(query.Containers, id)
	}
	for _, pattern := range query.Files {
		if _, err := path.Match(pattern, ""); err != nil {
			return query, fmt.Errorf("--file %q: %w", pattern, err)
		}
	}
	return query, nil
}

// logLine is what --json prints for each line.
type logLine struct {
	Instance  string `json:",omitempty"`
	Container yarn.ContainerID
	File      string
	Offset    int64
	Text      string
}

// logPrinter returns the callback that prints logs as the flags say.
func (c *cli) logPrinter(f logsFlags) func(applogs.Chunk) error {
	// A write for each line would be slow, so lines are buffered until the end of their chunk.
	buffered := bufio.NewWriterSize(c.out, 64<<10)
	out := &output{buffered, c.out.terminal}

	content := func(chunk applogs.Chunk) error {
		_, err := buffered.Write(chunk.Data)
		return err
	}
	if out.terminal {
		content = func(line applogs.Chunk) error {
			_, err := buffered.WriteString(text.Block(string(line.Data)))
			return err
		}
	}

	var printer func(applogs.Chunk) error
	switch {
	case c.json:
		printer = applogs.Lines(func(line applogs.Chunk) error {
			return out.json(logLine{f.instance(line.Container), line.Container, line.File, line.Offset, string(line.Data)})
		})
	case f.raw && !out.terminal && f.instanceOf == nil: // The files of a service interleave, so they go by lines.
		printer = content
	case f.raw:
		printer = applogs.Lines(content)
	case f.follow || f.instanceOf != nil:
		printer = applogs.Lines(func(line applogs.Chunk) error {
			label := cmp.Or(f.instance(line.Container), shortName(line.Container))
			fmt.Fprint(out, out.paint(yellow, text.Line(label+" "+line.File)+" |"), " ")
			err := content(line)
			if line.Data[len(line.Data)-1] != '\n' {
				fmt.Fprintln(out)
			}
			return err
		})
	default:
		printer = withHeadings(out, applogs.Lines(content))
	}
	return func(chunk applogs.Chunk) error { return errors.Join(printer(chunk), buffered.Flush()) }
}

// withHeadings names each file before its content, and leaves an empty line between files.
func withHeadings(out *output, content func(applogs.Chunk) error) func(applogs.Chunk) error {
	inFile, lineEnded, separator := false, false, ""
	return func(chunk applogs.Chunk) error {
		if !inFile {
			heading := fmt.Sprintf("==> %s on %s: %s <==", chunk.Container, chunk.Node.Host, chunk.File)
			fmt.Fprintln(out, separator+out.paint(yellow, text.Line(heading)))
		}
		err := content(chunk)
		if inFile, separator = !chunk.Last, "\n"; inFile {
			lineEnded = chunk.Data[len(chunk.Data)-1] == '\n'
		} else if !lineEnded {
			fmt.Fprintln(out)
		}
		return err
	}
}

// shortName leaves out of a container's id what all of an application's have in common.
func shortName(id yarn.ContainerID) string {
	app := strings.TrimPrefix(id.Attempt.App.String(), "application")
	return strings.TrimPrefix(strings.Replace(id.String(), app, "", 1), "container_")
}

func (c *cli) printLogList(result applogs.Result) error {
	if c.json {
		return c.out.json(applogs.Result{Containers: orEmpty(result.Containers), Gaps: orEmpty(result.Gaps)})
	}
	rows := [][]any{{"CONTAINER", "ROLE", "HOST", "EXIT", "BYTES", "FILE"}}
	for _, container := range result.Containers {
		role, exit := "worker", "-"
		if container.Master {
			role = "master"
		}
		if container.ExitCode != nil {
			exit = fmt.Sprint(*container.ExitCode)
		}
		if len(container.Files) == 0 {
			rows = append(rows, []any{container.ID, role, container.Node.Host, exit, "-", "-"})
		}
		for _, file := range container.Files {
			rows = append(rows, []any{container.ID, role, container.Node.Host, exit, file.Size, file.Name})
		}
	}
	return c.out.table(rows)
}

// reportGaps names what is missing. Logs that are still being written are no error; any other gap is.
func (c *cli) reportGaps(gaps []applogs.Gap) error {
	for _, gap := range gaps {
		c.note("yarnkit: %s", gap)
	}
	if slices.ContainsFunc(gaps, isLoss) {
		return &codedError{exitIncomplete, errors.New("the logs may be incomplete")}
	}
	return nil
}

func isLoss(gap applogs.Gap) bool { return gap.Reason != applogs.ReasonRunning }
