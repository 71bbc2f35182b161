package yarntest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/yarn"
)

// FileSystem is a [hadoopfs.FS] that a test can make fail. Give it to the code under test, as in
// appmaster.Options.FileSystem and worker.Options.FileSystem. It is safe for concurrent use, and
// works in virtual time.
type FileSystem struct {
	base hadoopfs.FS

	mu                     sync.Mutex
	downUntil, frozenUntil time.Time
	faults                 []FileFault
	calls                  map[string]int
}

// NewFileSystem returns a healthy file system that keeps its files in base, or in memory if base is nil.
func NewFileSystem(base hadoopfs.FS) *FileSystem {
	if base == nil {
		base = newMemoryFS()
	}
	return &FileSystem{base: base, calls: map[string]int{}}
}

// Stop has every call fail for this long, as when a NameNode is down, and returns at once. Reading
// from a file that is open fails too. The errors match [yarn.ErrUnreachable].
func (f *FileSystem) Stop(down time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.downUntil = time.Now().Add(down)
}

// Freeze has every call hang until this much time has passed or its context ends, and returns at once.
func (f *FileSystem) Freeze(frozen time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.frozenUntil = time.Now().Add(frozen)
}

// FileFault makes the next calls to a [FileSystem] go wrong. It needs a Delay or an Err; a delay comes first.
type FileFault struct {
	// Method is "Home", "Stat", "ReadDir", "Open", "Create", "MkdirAll" or "RemoveAll", or "Read"
	// for a read from an open file. Empty means any.
	Method string
	// Name, if set, limits the fault to paths that contain it.
	Name string
	// Times is the number of calls that go wrong: 1 if zero, and all if negative.
	Times int
	// After lets a Create, MkdirAll or RemoveAll take effect, and makes its answer go wrong instead.
	After bool

	// Delay holds the call, or its answer, for this long.
	Delay time.Duration
	// Err is the answer, which is wrapped in an [*fs.PathError].
	Err error
}

var fileMethods = []string{"Home", "Stat", "ReadDir", "Open", "Read", "Create", "MkdirAll", "RemoveAll"}

// Inject adds a fault. Each call takes the oldest fault that matches it.
func (f *FileSystem) Inject(fault FileFault) error {
	switch {
	case fault.Method != "" && !slices.Contains(fileMethods, fault.Method):
		return fmt.Errorf("a file system has no method %q; use one of %s", fault.Method, strings.Join(fileMethods, ", "))
	case fault.Delay <= 0 && fault.Err == nil:
		return errors.New("a FileFault needs a Delay or an Err")
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	fault.Times = cmp.Or(fault.Times, 1)
	f.faults = append(f.faults, fault)
	return nil
}

// ClearFaults makes the file system healthy for the calls that follow.
func (f *FileSystem) ClearFaults() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.downUntil, f.frozenUntil, f.faults = time.Time{}, time.Time{}, nil
}

// Calls returns how often a method, named as in [FileFault], has been called.
func (f *FileSystem) Calls(method string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.calls[method]
}

// faultFor counts a call, and returns what goes wrong with it.
func (f *FileSystem) faultFor(method, name string) FileFault {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.calls[method]++
	switch now := time.Now(); {
	case now.Before(f.downUntil):
		return FileFault{Err: fmt.Errorf("the file system is stopped: %w", yarn.ErrUnreachable)}
	case now.Before(f.frozenUntil):
		return FileFault{Delay: f.frozenUntil.Sub(now)}
	}
	for i, fault := range f.faults {
		if cmp.Or(fault.Method, method) == method && strings.Contains(name, fault.Name) {
			if f.faults[i].Times--; f.faults[i].Times == 0 {
				f.faults = slices.Delete(f.faults, i, i+1)
			}
			return fault
		}
	}
	return FileFault{}
}

func (f *FileSystem) suffer(ctx context.Context, fault FileFault, method, name string) error {
	err := fault.Err
	if fault.Delay > 0 && pace.Sleep(ctx, fault.Delay) != nil {
		err = pace.ContextError(ctx)
	}
	if err != nil {
		return &fs.PathError{Op: strings.ToLower(method), Path: f.URL(name), Err: err}
	}
	return nil
}

// check comes before a call that changes nothing.
func (f *FileSystem) check(ctx context.Context, method, name string) error {
	return f.suffer(ctx, f.faultFor(method, name), method, name)
}

func (f *FileSystem) change(ctx context.Context, method, name string, call func() error) error {
	fault := f.faultFor(method, name)
	if fault.After {
		return cmp.Or(call(), f.suffer(ctx, fault, method, name))
	}
	if err := f.suffer(ctx, fault, method, name); err != nil {
		return err
	}
	return call()
}

// URL implements [hadoopfs.FS].
func (f *FileSystem) URL(name string) string { return f.base.URL(name) }

// Home implements [hadoopfs.FS].
func (f *FileSystem) Home(ctx context.Context) (string, error) {
	if err := f.check(ctx, "Home", "/"); err != nil {
		return "", err
	}
	return f.base.Home(ctx)
}

// Stat implements [hadoopfs.FS].
func (f *FileSystem) Stat(ctx context.Context, name string) (hadoopfs.FileInfo, error) {
	if err := f.check(ctx, "Stat", name); err != nil {
		return hadoopfs.FileInfo{}, err
	}
	return f.base.Stat(ctx, name)
}

// ReadDir implements [hadoopfs.FS].
func (f *FileSystem) ReadDir(ctx context.Context, name string) ([]hadoopfs.FileInfo, error) {
	if err := f.check(ctx, "ReadDir", name); err != nil {
		return nil, err
	}
	return f.base.ReadDir(ctx, name)
}

// Open implements [hadoopfs.FS].
func (f *FileSystem) Open(ctx context.Context, name string, offset, length int64) (io.ReadCloser, error) {
	if err := f.check(ctx, "Open", name); err != nil {
		return nil, err
	}
	file, err := f.base.Open(ctx, name, offset, length)
	if err != nil {
		return nil, err
	}
	return faultyFile{file, func() error { return f.check(ctx, "Read", name) }}, nil
}

type faultyFile struct {
	io.ReadCloser
	check func() error
}

func (f faultyFile) Read(p []byte) (int, error) {
	if err := f.check(); err != nil {
		return 0, err
	}
	return f.ReadCloser.Read(p)
}

// Create implements [hadoopfs.FS].
func (f *FileSystem) Create(ctx context.Context, name string, content io.Reader, perm fs.FileMode) error {
	return f.change(ctx, "Create", name, func() error { return f.base.Create(ctx, name, content, perm) })
}

// MkdirAll implements [hadoopfs.FS].
func (f *FileSystem) MkdirAll(ctx context.Context, name string, perm fs.FileMode) error {
	return f.change(ctx, "MkdirAll", name, func() error { return f.base.MkdirAll(ctx, name, perm) })
}

// RemoveAll implements [hadoopfs.FS].
func (f *FileSystem) RemoveAll(ctx context.Context, name string) error {
	return f.change(ctx, "RemoveAll", name, func() error { return f.base.RemoveAll(ctx, name) })
}

// Close closes the base.
func (f *FileSystem) Close() error { return f.base.Close() }
