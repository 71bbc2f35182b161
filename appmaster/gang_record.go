package appmaster

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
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
	if err != nil {
		return err
	}
	return g.m.retryStorage(ctx, fmt.Sprintf("recording generation %d of %s", g.record.Generation, g.options.Name), func(ctx context.Context) error {
		return g.m.state.write(ctx, g.recordPath(), data)
	})
}

// recordSuccess fails only if the attempt ends. A write that is refused does not undo the gang's work.
func (g *gang) recordSuccess(ctx context.Context) error {
	g.record.Succeeded = true
	g.m.log.Info("a gang has succeeded", "name", g.options.Name, "generation", g.record.Generation)
	err := g.save(ctx)
	if err != nil && g.m.life.Err() == nil {
		g.m.warn(err)
		return nil
	}
	return err
}

// recover reads the record of earlier attempts, and stops what is left of their last generation.
// A gang that follows a failed one of its name has that one's record already.
func (g *gang) recover(ctx context.Context) error {
	if !g.m.recovering() || g.record.Generation > 0 {
		return nil
	}
	defer g.m.holdSurvivors()()
	if err := g.load(ctx); err != nil {
		return err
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
	var data []byte
	err := g.m.retryStorage(ctx, "reading the record of "+g.options.Name, func(ctx context.Context) (err error) {
		data, err = g.m.readState(ctx, g.recordPath(), longestRecord)
		return err
	})
	if err != nil || data == nil {
		return err
	}
	record, err := readGangRecord(bytes.NewReader(data))
	if err != nil {
		return fmt.Errorf("reading %s: %w", g.m.state.fsys.URL(g.recordPath()), err)
	}
	g.record = record
	return nil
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
