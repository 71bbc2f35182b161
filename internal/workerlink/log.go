package workerlink

import (
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
)

const (
	// LogName is the file in a container's log folder that takes the place of a missing logger.
	LogName = "yarnkit.log"
	// maxLog is the size at which that file is renamed, replacing the one renamed before.
	maxLog = 1 << 20
)

// LogDir returns the folder of a container's standard error, or nothing outside a container.
func LogDir(getenv func(string) string) string {
	dir, _, _ := strings.Cut(getenv("LOG_DIRS"), ",")
	return dir
}

// ReadStderr returns the last [StderrTail] bytes of the standard error in a container's log folder, or
// nothing if there is no such file.
func ReadStderr(dir string) []byte {
	if dir == "" {
		return nil
	}
	file, err := os.Open(filepath.Join(dir, "stderr"))
	if err != nil {
		return nil
	}
	defer file.Close()
	size, _ := file.Seek(0, io.SeekEnd)
	tail, _ := io.ReadAll(io.NewSectionReader(file, max(0, size-StderrTail), StderrTail))
	return tail
}

// FileLogger returns a logger that writes warnings and main events to [LogName] in dir. It
// returns nil if dir is empty.
func FileLogger(dir string) *slog.Logger {
	if dir == "" {
		return nil
	}
	return slog.New(slog.NewTextHandler(logFile(filepath.Join(dir, LogName)), nil))
}

// A logFile is opened for each record. Records are rare, and nothing is left to close.
type logFile string

func (f logFile) Write(record []byte) (int, error) {
	name := string(f)
	if info, err := os.Stat(name); err == nil && info.Size()+int64(len(record)) > maxLog {
		if err := os.Rename(name, name+".1"); err != nil {
			return 0, err
		}
	}
	// The NodeManager, which serves and aggregates the logs, reads them as the folder's group.
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o640)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	return file.Write(record)
}
