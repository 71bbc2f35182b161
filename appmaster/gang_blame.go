package appmaster

import (
	"context"
	"fmt"
	"time"

	"github.com/yarnkit/yarnkit/yarn"
)

// A generation that a silent node ends is free. But if freeSilentStarts in a row end that way within
// shortGeneration, the ApplicationMaster probably cannot reach any node, and each spends a try.
const freeSilentStarts, shortGeneration = 10, 5 * time.Minute

// gangBlame is what a gang remembers of its failures, to tell its own from the cluster's.
type gangBlame struct {
	// host is where the first failed, and count how many have failed there in a row. Once one has
	// failed elsewhere too, the fault is the gang's own.
	host     string
	count    int
	ownFault bool

	silentStarts int
}

// judge returns why a stopped generation failed, or nil, and whether that spends a try.
func (g *gang) judge(ctx context.Context, gen *generation, tries int) (f *FailedError, charged bool) {
	var first *member
	var downloadFailed bool
	g.m.locked(func() {
		first = gen.first
		downloadFailed = first != nil && first.status != nil && first.status.Cause == yarn.ExitDownloadFailed
	})
	if first == nil {
		return nil, false
	}
	outage := downloadFailed && g.m.awaitStorage(ctx)

	g.m.mu.Lock()
	defer g.m.mu.Unlock()
	silent := gen.blameSilentNodes(time.Now())
	if g.blame.silentStarts++; !silent || time.Since(gen.launched) >= shortGeneration {
		g.blame.silentStarts = 0
	}
	charged = !gen.unlucky && !outage && (!silent || g.blame.silentStarts > freeSilentStarts)

	failure := gen.first.explain()
	failure.What = fmt.Sprintf("rank %d of generation %d", gen.first.rank, g.record.Generation)
	g.m.noteFailure(failure)
	if charged {
		g.blameHost(failure.Container.Node.Host)
	}
	failure.Err = fmt.Errorf("%s: %w", failure.What, failure.Err)
	failure.What, failure.Tries = g.options.Name, tries+1
	return &failure, charged
}

// blameHost excludes a host on which the gang keeps failing. If the gang then fails on another too,
// the first is readmitted.
func (g *gang) blameHost(host string) {
	switch b := &g.blame; {
	case b.ownFault:
	case b.host != "" && b.host != host:
		if b.ownFault = true; b.count >= maxStrikes {
			g.m.hosts.lift(b.host)
		}
	default:
		if b.host, b.count = host, b.count+1; b.count >= maxStrikes {
			g.m.hosts.exclude(host, fmt.Sprintf("%s failed there %d times in a row", g.options.Name, b.count))
		}
	}
}
