package appmaster

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/yarnkit/yarnkit/yarn"
)

const gangRecordVersion = 1

// A gangRecord is what the next attempt must know of a gang.
type gangRecord struct {
	Version    int                `json:"version"`
	Generation int                `json:"generation"`
	Containers []yarn.ContainerID `json:"containers"`
	Succeeded  bool               `json:"succeeded"`
}

func (g *gang) recordPath() string { return g.m.state.path("gangs", g.options.Name+".json") }

func (g *gang) save(ctx context.Context) error {
	if g.m.state == nil {
		return nil
	}
	g.record.Version = gangRecordVersion
	data, err := json.Marshal(g.record)
	if err == nil {
		err = g.m.state.write(ctx, g.recordPath(), data)
	}
	if err != nil {
		return fmt.Errorf("recording generation %d of %s: %w", g.record.Generation, g.options.Name, err)
	}
	return nil
}

// recordSuccess does not let a file system undo the gang's work.
func (g *gang) recordSuccess(ctx context.Context) {
	g.record.Succeeded = true
	if err := g.save(ctx); err != nil {
		g.m.warn(err)
	}
}

// recover reads the record of earlier attempts, and stops what is left of their last generation.
func (g *gang) recover(ctx context.Context) error {
	if !g.m.recovering() {
		return nil
	}
	if err := g.load(ctx); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("reading %s: %w", g.m.state.fsys.URL(g.recordPath()), err)
	}
	g.stopSurvivors()
	return nil
}

// stopSurvivors stops those containers of the recorded generation that this attempt has inherited.
func (g *gang) stopSurvivors() {
	var halting sync.WaitGroup
	g.m.mu.Lock()
	for _, id := range g.record.Containers {
		if s := g.m.unclaimed[id]; s != nil {
			s.group = g.options.Name
			halting.Go(func() { g.m.halt(s.container); g.m.rm.Release(id) })
		}
	}
	g.m.mu.Unlock()
	halting.Wait()
}

func (g *gang) load(ctx context.Context) error {
	const longestRecord = 16 << 20
	file, err := g.m.state.fsys.Open(ctx, g.recordPath(), 0, longestRecord)
	if err != nil {
		return err
	}
	defer file.Close()
	g.record, err = readGangRecord(file)
	return err
}

// readGangRecord looks at the version first, since the fields of another may not decode.
func readGangRecord(r io.Reader) (record gangRecord, err error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return record, err
	}
	var head struct{ Version int }
	if err := json.Unmarshal(data, &head); err != nil {
		return record, err
	}
	if head.Version != gangRecordVersion {
		return record, fmt.Errorf("it is of version %d, and this program reads version %d", head.Version, gangRecordVersion)
	}
	err = json.Unmarshal(data, &record)
	return record, err
}
