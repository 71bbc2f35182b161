package main

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
)

// looksLikeID matches an argument that is more likely a mistyped id than a name.
var looksLikeID = regexp.MustCompile(`^\s*([\d_]*\s*$|(application|appattempt|container)_(e?\d|$))`)

// findByName returns the only application that has a name.
func findByName(ctx context.Context, rm *client.Client, name string) (yarn.ApplicationID, error) {
	const shown = 5
	apps, err := rm.Applications(ctx, client.Filter{Name: name})
	switch {
	case err != nil:
		return yarn.ApplicationID{}, err
	case len(apps) == 0:
		return yarn.ApplicationID{}, fmt.Errorf("%w: %q is neither an id nor the name of one", yarn.ErrApplicationNotFound, name)
	case len(apps) == 1:
		return apps[0].ID, nil
	}
	slices.SortFunc(apps, func(a, b yarn.ApplicationReport) int { return b.ID.Compare(a.ID) })
	var newest strings.Builder
	for _, app := range apps[:min(len(apps), shown)] {
		fmt.Fprintf(&newest, "\n\t%v  %s  %s", app.ID, app.User, outcome(app))
	}
	return yarn.ApplicationID{}, usageError(fmt.Errorf("%d applications are named %q, so give an id. The newest are:%s", len(apps), name, &newest))
}
