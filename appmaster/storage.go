package appmaster

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/internal/files/outage"
	"github.com/yarnkit/yarnkit/internal/pace"
)

const (
	defaultStoragePatience = 30 * time.Minute
	// storageTimeout ends one try at a file system that has frozen.
	storageTimeout = 2 * time.Minute
	// longestStoragePause is the most time between two tries.
	longestStoragePause = 5 * time.Second
)

// A storageCall is work on the state folder that has not succeeded yet. Master.mu guards it.
type storageCall struct {
	what    string
	started time.Time
	// failure is the error of its latest try, if one has failed.
	failure string
}

// retryStorage calls op until the file system does it or refuses it. If the file system stays away
// for longer than StoragePatience, the attempt ends: an outage must not become the job's verdict.
func (m *Master) retryStorage(ctx context.Context, what string, op func(context.Context) error) error {
	ctx, cancel := m.within(ctx)
	defer cancel()
	call := &storageCall{what: what, started: time.Now()}
	m.locked(func() { m.storageCalls = append(m.storageCalls, call) })
	defer m.locked(func() {
		m.storageCalls = slices.DeleteFunc(m.storageCalls, func(c *storageCall) bool { return c == call })
	})

	for tries := 1; ; tries++ {
		err := tryStorage(ctx, min(storageTimeout, m.options.StoragePatience), op)
		waited := time.Since(call.started)
		switch {
		case err == nil:
			if tries > 1 || waited >= noticeableWait {
				m.log.Info("the file system is back", "work", what, "after", waited.Round(time.Second))
			}
			return nil
		case ctx.Err() != nil:
			return fmt.Errorf("%s: %w", what, pace.ContextError(ctx))
		case outage.IsRefusal(err):
			return fmt.Errorf("%s: %w", what, err)
		case waited >= m.options.StoragePatience:
			err = fmt.Errorf("%s: gave up this attempt after waiting %v for the file system (Options.StoragePatience): %w", what, waited.Round(time.Second), err)
			m.end(err)
			return err
		}
		failure := err.Error()
		m.locked(func() {
			if call.failure = failure; tries == 1 {
				m.note("%s: waiting for the file system: %s", what, failure)
			}
		})
		if pace.Sleep(ctx, min(retryPause(tries), longestStoragePause)) != nil {
			return fmt.Errorf("%s: %w, while waiting for the file system: %w", what, pace.ContextError(ctx), err)
		}
	}
}

// retryForJob is retryStorage for package job and "yarnkit run". Their work may come before the
// pool that adopts the survivors, so those are kept meanwhile.
func (m *Master) retryForJob(ctx context.Context, what string, op func(context.Context) error) error {
	defer m.holdSurvivors()()
	return m.retryStorage(ctx, what, op)
}

func tryStorage(ctx context.Context, timeout time.Duration, op func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	return op(ctx)
}

// readState returns up to limit bytes of a file in the state folder, or nil if there is no such file.
func (m *Master) readState(ctx context.Context, name string, limit int64) ([]byte, error) {
	file, err := m.state.fsys.Open(ctx, name, 0, limit)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

// awaitStorage is for a container whose node could not download its files. It waits until the file
// system can be read, and reports whether it was away, in which case the outage is to blame.
func (m *Master) awaitStorage(ctx context.Context) (wasAway bool) {
	if m.state == nil {
		return false
	}
	start := time.Now()
	_ = m.retryStorage(ctx, "fetching the files of new containers", func(ctx context.Context) error {
		_, err := m.readState(ctx, m.state.path(addressFile), 1)
		wasAway = wasAway || err != nil && !outage.IsRefusal(err)
		return err
	})
	return wasAway || time.Since(start) >= noticeableWait
}
