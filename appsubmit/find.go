package appsubmit

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/yarn"
)

// Find is [Attach] for the user's application with the given [Spec.Key]: the
// live one, or else the one that was submitted last. If there is none, the error
// matches [yarn.ErrApplicationNotFound].
func Find(ctx context.Context, rm *client.Client, key string) (*App, error) {
	if rm == nil {
		return nil, caller.ErrNoClient
	}
	reports, err := rm.Applications(ctx, client.Filter{Tags: []string{keyTag(key)}, Users: []string{rm.Options().Credentials.User()}})
	if err != nil {
		return nil, err
	}
	var live, ended yarn.ApplicationID
	slices.SortFunc(reports, func(a, b yarn.ApplicationReport) int { return a.ID.Compare(b.ID) })
	for _, report := range reports {
		if _, withdrawn := withdrawnFor(report); !report.State.Ended() {
			live = cmp.Or(live, report.ID) // Of those that race, the lowest stays.
		} else if !withdrawn {
			ended = report.ID
		}
	}
	id := cmp.Or(live, ended)
	if id == (yarn.ApplicationID{}) {
		return nil, fmt.Errorf("%w: none of yours has the key %q", yarn.ErrApplicationNotFound, key)
	}
	return Attach(ctx, rm, id)
}
