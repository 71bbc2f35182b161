package master

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/service/internal/controller"
	"github.com/yarnkit/yarnkit/service/internal/store"
)

const (
	// storageTimeout limits one try, and storagePause is the time between two.
	storageTimeout, storagePause = 10 * time.Second, time.Second
	// A large service's records are spaced by recordPause for each instance.
	recordPause = 200 * time.Microsecond
)

// persist tries op until it succeeds. A service never gives up on its file system, since its
// instances run on without it. The error is the attempt's end, or matches [store.ErrFormat].
func (m *master) persist(what string, op func(context.Context) error) error {
	for tries := 1; ; tries++ {
		// A slow file system gets longer with each try.
		ctx, cancel := context.WithTimeout(m.life, storageTimeout*time.Duration(min(tries, 3)))
		err := op(ctx)
		cancel()
		if m.life.Err() != nil {
			return context.Cause(m.life)
		}
		if err == nil || errors.Is(err, store.ErrFormat) {
			if tries > 1 {
				m.setStorageTrouble("")
				m.log.Info("the file system is back")
			}
			return err
		}
		if tries == 1 {
			m.log.Warn("waiting for the file system", "while", what, "error", err)
		}
		m.setStorageTrouble(fmt.Sprintf("The service waits for its file system, while %s: %.300v", what, err))
		m.tell((*controller.Controller).StorageAway)
		_ = pace.Sleep(m.life, storagePause) // The next try finds that the attempt has ended.
	}
}

func (m *master) setStorageTrouble(sentence string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.storageTrouble = sentence
}

// load makes the controller from the latest record and the requests that wait.
func (m *master) load() (in *inbox, generation int, err error) {
	var view store.View
	err = m.persist("reading its state", func(ctx context.Context) (err error) {
		view, err = m.folder.Read(ctx, store.View{})
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	generation = view.NextGeneration()
	m.mu.Lock()
	m.controller, m.lastRecord = controller.New(time.Now(), m.rm.Attempt().App, view.Snapshot), store.RecordName(generation, 0, m.rm.Attempt())
	maps.Copy(m.answers, view.Answers)
	m.mu.Unlock()
	// Survivors may belong to a change that the last attempt applied and did not record.
	in = &inbox{m: m, answeredAt: map[string]time.Time{}}
	if err := m.persist("reading requests", in.poll); err != nil {
		return nil, 0, err
	}
	if m.snapshot().Wanted.Plan == nil {
		return nil, 0, fmt.Errorf("%w: %s holds no definition", store.ErrFormat, m.Folder)
	}
	return in, generation, nil
}

// writeRecords stores each change of state, or as many together as come during one write. It ends the
// attempt once the service's end is on record.
func (m *master) writeRecords(generation int) {
	var written store.Record
	for count, writtenSerial := 0, 0; ; {
		select {
		case <-m.life.Done():
			return
		case <-m.recordWanted:
		}
		m.mu.Lock()
		record, serial := store.Record{Snapshot: m.snapshotLocked(), Answers: maps.Clone(m.answers)}, m.lastSerial
		_, ended := m.controller.Ended()
		changed := serial != writtenSerial || !maps.Equal(record.Answers, written.Answers)
		if changed {
			count++
			m.lastRecord = store.RecordName(generation, count, m.rm.Attempt())
		}
		name := m.lastRecord
		m.mu.Unlock()
		if !changed {
			continue
		}
		if m.persist("writing its state", func(ctx context.Context) error { return m.folder.WriteRecord(ctx, name, record) }) != nil {
			return
		}
		written, writtenSerial = record, serial
		m.tell(func(c *controller.Controller, now time.Time) {
			m.stored = stored{name, record.Answers}
			c.Published(now, serial)
		})
		if ended {
			m.end(errEnded)
		}
		instances := 0
		for _, c := range record.Components {
			instances += len(c.Instances)
		}
		_ = pace.Sleep(m.life, max(pace.Shortest, time.Duration(instances)*recordPause)) // The loop sees the attempt's end.
	}
}

// stored describes the latest record that this attempt has finished writing.
type stored struct {
	name    string
	answers map[string]store.Answer
}
