package executor

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"maps"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing/fstest"
)

// A Call is what a function that stands for a container is told.
type Call struct {
	Job
	Args           []string // nil unless the command is a literal argument list
	Script         string   // the command otherwise
	Env            map[string]string
	Stdout, Stderr io.Writer
}

// Functions runs each container as a call of one Go function, which returns
// its exit code. It fetches no files.
type Functions func(context.Context, Call) int

// logDirName stands where a process would be given its log folder.
const logDirName = "logs"

// Prepare implements Executor.
func (f Functions) Prepare(job Job) (func(context.Context) Result, fs.FS) {
	logs := &memoryLogs{}
	return func(ctx context.Context) Result {
		call := Call{Job: job, Env: maps.Clone(job.Env), Stdout: logWriter{logs, &logs.stdout}, Stderr: logWriter{logs, &logs.stderr}}
		for _, v := range launchVariables(job, logDirName) {
			call.Env[v.name] = unquote(v.value, call.Env)
		}
		call.Args, call.Script = readCommand(unquote(commandLine(job, logDirName), call.Env))
		return exited(job.ID, f.call(ctx, call), logs)
	}, logs
}

var errKilled = errors.New("the container got SIGKILL")

// call ends the function's context for SIGTERM and SIGKILL. After SIGKILL, its exit code does not count.
func (f Functions) call(ctx context.Context, call Call) int {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer forward(call.Signals, func(signal syscall.Signal) {
		switch signal {
		case syscall.SIGTERM:
			cancel(nil)
		case syscall.SIGKILL:
			cancel(errKilled)
		}
	})()
	code := f(ctx, call)
	if errors.Is(context.Cause(ctx), errKilled) {
		return 128 + int(syscall.SIGKILL)
	}
	return code
}

var (
	quotedSyntax = regexp.MustCompile("\\\\[\\\\\"$`]|\"|\\$\\{[A-Za-z_]\\w*\\}|\\$[A-Za-z_]\\w*")
	redirection  = regexp.MustCompile(`^exec 1>>'[^']*' 2>>'[^']*'; `)
	literalWord  = regexp.MustCompile(`^ '((?:[^']|'\\'')*)'`)
)

// unquote reads text as the outer shell reads it between double quotes, as far
// as escapes and plain variables go.
func unquote(text string, env map[string]string) string {
	return quotedSyntax.ReplaceAllStringFunc(text, func(match string) string {
		switch match[0] {
		case '\\':
			return match[1:]
		case '$':
			return env[strings.Trim(match, "${}")]
		}
		return ""
	})
}

// readCommand recovers a launch's Args or Script from the inner shell's line.
func readCommand(line string) (args []string, script string) {
	script = line[len(redirection.FindString(line)):]
	rest, literal := strings.CutPrefix(script, "exec --")
	for literal && rest != "" {
		word := literalWord.FindStringSubmatch(rest)
		if literal = word != nil; literal {
			args, rest = append(args, strings.ReplaceAll(word[1], `'\''`, "'")), rest[len(word[0]):]
		}
	}
	if !literal || args == nil {
		return nil, script
	}
	return args, ""
}

// memoryLogs is a log folder with the files stdout and stderr.
type memoryLogs struct {
	mu             sync.Mutex
	stdout, stderr []byte // only ever appended to
}

func (l *memoryLogs) Open(name string) (fs.File, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return fstest.MapFS{"stdout": {Data: l.stdout}, "stderr": {Data: l.stderr}}.Open(name)
}

type logWriter struct {
	logs *memoryLogs
	file *[]byte
}

func (w logWriter) Write(p []byte) (int, error) {
	w.logs.mu.Lock()
	defer w.logs.mu.Unlock()
	*w.file = append(*w.file, p...)
	return len(p), nil
}
