package master

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"slices"
	"time"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/service/internal/controller"
	"github.com/yarnkit/yarnkit/service/internal/store"
)

const (
	// longestPoll is the most that a request waits to be seen.
	longestPoll = 400 * time.Millisecond
	// answerTime is how long an answered request is kept. Its client reads the answer in that time, and an
	// attempt that replaces this one finds the request, even if it has missed the record.
	answerTime = time.Minute
)

var errReplaced = errors.New("a later ApplicationMaster has taken the service over")

// An inbox applies the requests in the service's folder, and removes what has served its purpose.
type inbox struct {
	m          *master
	answeredAt map[string]time.Time
	lastNews   time.Time
	// watching is false while the requests that waited for the attempt are applied.
	watching bool
	// tidied is the update whose unused files have been removed.
	tidied int
}

func (in *inbox) watch() {
	in.watching = true
	for pace.Sleep(in.m.life, min(pace.Interval(time.Since(in.lastNews)), longestPoll)) == nil {
		_ = in.m.persist("reading requests", in.poll) // It fails only with the attempt.
	}
}

func (in *inbox) poll(ctx context.Context) error {
	m := in.m
	listing, err := m.folder.List(ctx)
	if err != nil {
		return err
	}
	m.mu.Lock()
	replaced, stored := listing.Latest() > m.lastRecord, m.stored
	maps.DeleteFunc(m.answers, func(name string, _ store.Answer) bool { return !slices.Contains(listing.Requests, name) })
	answers := maps.Clone(m.answers)
	m.mu.Unlock()
	if replaced {
		m.end(errReplaced)
		return nil
	}
	for _, name := range listing.Requests {
		if _, answered := answers[name]; !answered {
			if err := in.apply(ctx, name); err != nil {
				return err
			}
		}
	}
	return in.tidy(ctx, listing, stored)
}

func (in *inbox) apply(ctx context.Context, name string) error {
	request, err := in.m.folder.ReadRequest(ctx, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil // Its client has withdrawn it.
	}
	if err != nil && !errors.Is(err, store.ErrFormat) {
		return err
	}
	// Of two starts at once, only one gets an application, and the other's definition must not run in it.
	if own := in.m.Definition; request.Define != nil && name != own && (own != "" || in.watching) {
		err = errors.New("the service was started with another definition")
	}
	in.lastNews = time.Now()
	in.m.tell(func(c *controller.Controller, now time.Time) {
		var answer store.Answer
		if err == nil {
			answer.Change, err = c.Apply(now, request)
		}
		if err != nil {
			answer.Refusal = err.Error()
		}
		in.m.answers[name] = answer
	})
	return nil
}

func (in *inbox) tidy(ctx context.Context, listing store.Listing, stored stored) (err error) {
	// The record before the latest stays for those who are reading it.
	latest := slices.Index(listing.Records, stored.name)
	unwanted := slices.Clone(listing.Records[:max(0, latest-1)])
	now := time.Now()
	for _, name := range listing.Requests {
		_, answered := stored.answers[name]
		switch since := in.answeredAt[name]; {
		case !answered:
		case since.IsZero():
			in.answeredAt[name] = now
		case now.Sub(since) > answerTime:
			delete(in.answeredAt, name)
			unwanted = append(unwanted, name)
		}
	}
	for _, name := range unwanted {
		err = errors.Join(err, in.m.folder.Remove(ctx, name))
	}
	if wanted := in.m.snapshot().Wanted; wanted.Proven && wanted.Updated != in.tidied && len(listing.Requests) == 0 {
		in.tidied = wanted.Updated
		err = errors.Join(err, in.m.folder.RemoveUnusedFiles(ctx, now, wanted.Plan))
	}
	return err
}
