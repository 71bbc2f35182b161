package appsubmit

import (
	"context"
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/yarn"
)

// keyTag is hashed because a tag is short, public and stored in lower case.
func keyTag(key string) string {
	sum := sha256.Sum256([]byte(key))
	return fmt.Sprintf("yarnkit-key-%x", sum[:16])
}

// holders lists the user's live applications that have the key, lowest id first.
func holders(ctx context.Context, rm *client.Client, key, user string) ([]yarn.ApplicationID, error) {
	if key == "" {
		return nil, nil
	}
	reports, err := rm.Applications(ctx, client.Filter{
		Tags: []string{keyTag(key)}, Users: []string{user},
		States: []yarn.AppState{yarn.AppNew, yarn.AppNewSaving, yarn.AppSubmitted, yarn.AppAccepted, yarn.AppRunning},
	})
	if err != nil {
		return nil, fmt.Errorf("look for an application with the same key: %w", err)
	}
	var ids []yarn.ApplicationID
	for _, report := range reports {
		ids = append(ids, report.ID)
	}
	slices.SortFunc(ids, yarn.ApplicationID.Compare)
	return ids, nil
}

// yield reports whether a live application has the key, and if so makes it the result.
func (s *submission) yield(ctx context.Context) (bool, error) {
	ids, err := holders(ctx, s.rm, s.spec.Key, s.rm.Options().Credentials.User())
	if len(ids) > 0 {
		s.winner = ids[0]
	}
	return len(ids) > 0, err
}

// settle ends a race between submitters of one key: every id but the lowest is
// withdrawn. The last to submit is the only one sure to see the others, and may
// have the lowest id, so each withdraws all that it sees and not just its own.
func (s *submission) settle(ctx context.Context, user string) error {
	ids, err := holders(ctx, s.rm, s.spec.Key, user)
	if len(ids) < 2 {
		// If this application is not listed, a rival has withdrawn it or it has ended; App.follow tells which.
		return err
	}
	for _, loser := range ids[1:] {
		if err := s.rm.Kill(ctx, loser, fmt.Sprintf("withdrawn for %v, which has the same key", ids[0])); err != nil {
			return err
		}
	}
	if ids[0] != s.context.ID && slices.Contains(ids, s.context.ID) {
		s.winner, s.inDoubt = ids[0], false
	}
	return nil
}

var withdrawal = regexp.MustCompile(`withdrawn for (\S+), which has the same key`)

// withdrawnFor returns the application for which that of report was withdrawn, if it was.
func withdrawnFor(report yarn.ApplicationReport) (yarn.ApplicationID, bool) {
	m := withdrawal.FindStringSubmatch(report.Diagnostics)
	if report.State != yarn.AppKilled || m == nil {
		return yarn.ApplicationID{}, false
	}
	winner, err := yarn.ParseApplicationID(m[1])
	return winner, err == nil && winner.Compare(report.ID) < 0
}

// follow makes a stand for the winner, if report is that of a withdrawn application.
func (a *App) follow(ctx context.Context, report yarn.ApplicationReport) bool {
	winner, withdrawn := withdrawnFor(report)
	if !withdrawn {
		return false
	}
	a.area.remove(ctx, a.rm, report.ID)
	a.identity.Store(&identity{id: winner, existing: true})
	return true
}
