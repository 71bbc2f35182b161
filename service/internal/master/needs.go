package master

import (
	"context"
	"path"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/service/internal/controller"
	"github.com/yarnkit/yarnkit/service/internal/store"
)

// holdForNeeds keeps the first instances back until the services that this one needs are stable.
func (m *master) holdForNeeds() {
	snapshot := m.snapshot()
	needs := snapshot.Wanted.Plan.Needs
	if len(needs) == 0 || slices.ContainsFunc(snapshot.Components, func(c controller.Component) bool { return c.Cleared != "" }) {
		return
	}
	block := func(reason string) { m.tell(func(c *controller.Controller, _ time.Time) { c.Block(reason) }) }
	block("it waits for the services that it depends on")
	m.background.Go(func() {
		for _, name := range needs {
			for !m.isStable(name) {
				block("it waits for the service " + name + " to be stable")
				if pace.Sleep(m.life, pace.Longest) != nil {
					return
				}
			}
		}
		block("")
	})
}

// isStable is false when in doubt.
func (m *master) isStable(service string) bool {
	ctx, cancel := context.WithTimeout(m.life, storageTimeout)
	defer cancel()
	folder := store.Folder{FS: m.folder.FS, Dir: path.Join(path.Dir(m.folder.Dir), service)}
	view, err := folder.Read(ctx, store.View{})
	if err != nil || view.Latest() == "" || view.Ending != nil || !view.IsSettled() {
		return false
	}
	// The record of a service that was killed does not say so.
	rm, err := client.New(m.Config, client.Options(m.Caller))
	if err != nil {
		return false
	}
	defer rm.Close()
	report, err := rm.Application(ctx, view.Application)
	return err == nil && !report.State.Ended()
}
