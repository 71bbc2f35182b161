package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// A journal carries the tasks from one attempt to the next. YARN tells a new
// attempt which containers have survived, but not what they run, nor what was
// done before. It lives in the staging folder, and is removed with it.
type journal struct {
	fsys hadoopfs.FS
	name string
}

const journalVersion = 1

// journalFile is what a journal holds, as JSON.
type journalFile struct {
	Version int
	Tasks   []*task
}

func readJournal(r io.Reader) ([]*task, error) {
	var file journalFile
	if err := json.NewDecoder(r).Decode(&file); err != nil {
		return nil, err
	}
	if file.Version != journalVersion {
		return nil, fmt.Errorf("it has version %d, and this program reads version %d", file.Version, journalVersion)
	}
	return file.Tasks, nil
}

func openJournal(conf *yarnconf.Config, stagingDir string) (*journal, error) {
	fsys, dir, err := hadoopfs.Open(conf, stagingDir, hadoopfs.Options{})
	if err != nil {
		return nil, err
	}
	return &journal{fsys, path.Join(dir, "distributedshell-journal.json")}, nil
}

// save replaces the journal, if there is one, in a single step.
func (m *master) save(ctx context.Context) {
	if m.journal == nil {
		return
	}
	content, err := json.Marshal(journalFile{Version: journalVersion, Tasks: m.tasks})
	if err == nil {
		err = m.journal.fsys.Create(ctx, m.journal.name, bytes.NewReader(content), 0o600)
	}
	if err != nil {
		m.abort(fmt.Errorf("saving the journal: %w", err))
	}
}

// resume takes up the tasks as the last attempt left them.
func (m *master) resume(ctx context.Context, survivors []yarn.Container) error {
	if m.journal == nil {
		return nil
	}
	file, err := m.journal.fsys.Open(ctx, m.journal.name, 0, -1)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer file.Close()
	if m.tasks, err = readJournal(file); err != nil {
		return fmt.Errorf("reading the journal: %w", err)
	}
	m.unaccounted = map[yarn.ContainerID]*task{}
	for _, t := range m.tasks {
		if t.Done {
			m.done++
		} else {
			m.unaccounted[t.Container] = t
		}
	}
	m.onSurvivors(ctx, survivors)
	return nil
}

// reclaim returns the task that an earlier attempt gave to a container, and
// withdraws the request to rerun it. It returns nil if the rerun has begun.
func (m *master) reclaim(id yarn.ContainerID) *task {
	t := m.unaccounted[id]
	delete(m.unaccounted, id)
	if t == nil || t.Container != id {
		return nil
	}
	if t.request != nil {
		t.request.Cancel()
	}
	return t
}

// onSurvivors adopts containers that an earlier attempt started.
func (m *master) onSurvivors(_ context.Context, survivors []yarn.Container) {
	for _, c := range survivors {
		if t := m.reclaim(c.ID); t != nil {
			m.assign(t, c)
		} else {
			m.rm.Release(c.ID)
		}
	}
}

// onMissed keeps the outcome of commands that ended between two attempts.
func (m *master) onMissed(ctx context.Context, statuses []yarn.ContainerStatus) {
	for _, status := range statuses {
		if !status.Succeeded() && status.Cause.Blame() != yarn.BlameTask {
			continue
		}
		if t := m.reclaim(status.ID); t != nil {
			t.settle(status)
			m.done++
		}
	}
	m.save(ctx)
	m.reportProgress(ctx)
}
