// Package executor runs the embedded cluster's containers: as processes, the
// way a NodeManager does, or as Go functions.
package executor

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"syscall"
	"time"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// NoExit is the exit status of a container whose process never ran.
const NoExit = -1000

// A Job is a container that a node has accepted.
type Job struct {
	ID     yarn.ContainerID
	Node   yarn.NodeID
	Master bool
	Launch *protocol.ContainerLaunchContext
	Tokens []byte            // the token file
	Env    map[string]string // set over the launch's own variables
	// Signals are for the running container. Only cancelling its context makes sure that it ends.
	Signals <-chan syscall.Signal
}

// A Result says how a container ended.
type Result struct {
	Exit        int32
	Diagnostics string
}

// An Executor prepares containers to run.
type Executor interface {
	// Prepare does no I/O. Calling run runs the container to its end, which
	// cancelling the context brings about. Its log files appear in logs.
	Prepare(job Job) (run func(context.Context) Result, logs fs.FS)
}

// Stamp starts a line of diagnostics with the time, as a NodeManager does.
func Stamp(text string) string {
	return time.Now().Format("[2006-01-02 15:04:05.000]") + text
}

// tailBytes is how much of an error log goes into the diagnostics.
const tailBytes = 4096

// exited words a process's ending as a NodeManager does.
func exited(id yarn.ContainerID, code int, logs fs.FS) Result {
	if code == 0 {
		return Result{}
	}
	var text strings.Builder
	summary := fmt.Sprintf("Container exited with a non-zero exit code %d. ", code)
	if code == 137 || code == 143 {
		text.WriteString(Stamp(fmt.Sprintf("Container killed on request. Exit code is %d\n", code)))
		text.WriteString(Stamp(summary + "\n"))
		return Result{int32(code), text.String()}
	}
	text.WriteString(Stamp(fmt.Sprintf("Exception from container-launch.\nContainer id: %s\nExit code: %d\n\n", id, code)))
	text.WriteString(Stamp(summary + "Error file: prelaunch.err.\n"))
	for _, name := range []string{"prelaunch.err", "stderr"} {
		if tail, err := Tail(logs, name, tailBytes); err == nil {
			fmt.Fprintf(&text, "Last %d bytes of %s :\n%s", tailBytes, name, strings.ToValidUTF8(string(tail), "\uFFFD"))
		}
	}
	text.WriteString("\n\n")
	return Result{int32(code), text.String()}
}

// Tail returns the last n bytes of a log file.
func Tail(logs fs.FS, name string, n int64) ([]byte, error) {
	file, info, err := OpenLog(logs, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-n), n))
}

// A LogFile is an open log file.
type LogFile interface {
	io.ReaderAt
	io.Closer
}

// OpenLog opens a file among the logs that Prepare returned.
func OpenLog(logs fs.FS, name string) (LogFile, fs.FileInfo, error) {
	info, err := fs.Stat(logs, name)
	if err != nil {
		return nil, nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	file, err := logs.Open(name)
	if err != nil {
		return nil, nil, err
	}
	return file.(LogFile), info, nil
}
