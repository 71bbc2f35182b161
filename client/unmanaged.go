package client

import (
	"context"
	"fmt"

	"github.com/yarnkit/yarnkit/internal/convert"
	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/plaintext"
	"github.com/yarnkit/yarnkit/yarn"
)

// MasterToken waits until the current attempt of an unmanaged application may register, and returns
// that attempt and the token that it logs in with. Add the token to the ApplicationMaster's
// credentials.
//
// The ResourceManager shows the token only to the application's owner, and only until the attempt
// has registered.
func (c *Client) MasterToken(ctx context.Context, id yarn.ApplicationID) (yarn.AttemptID, yarn.Token, error) {
	var (
		report yarn.ApplicationReport
		token  yarn.Token
	)
	err := pace.Poll(ctx, func() (done, changed bool, err error) {
		message, err := c.applicationMessage(ctx, id)
		if err != nil {
			return false, false, err
		}
		before := report.State
		report = convert.ApplicationReport(message)
		if message.GetAmRmToken() != nil {
			token = message.GetAmRmToken().Value()
			return true, true, nil
		}
		return false, report.State != before, c.whyNoMasterToken(report)
	})
	if err != nil {
		return yarn.AttemptID{}, yarn.Token{}, err
	}
	return report.Attempt, token, nil
}

// whyNoMasterToken returns nil if waiting may still bring the token.
func (c *Client) whyNoMasterToken(report yarn.ApplicationReport) error {
	var reason string
	switch {
	case !report.Unmanaged:
		reason = "it was not submitted as unmanaged"
	case report.State.Ended():
		reason = fmt.Sprintf("it is %s: %s", report.State, report.Diagnostics)
	case report.State == yarn.AppRunning:
		reason = "its ApplicationMaster has already registered"
	case report.User != c.opts.Credentials.User() && c.opts.Credentials.Principal() == "" && !c.hasDelegationToken():
		// With Kerberos or a token, only the cluster knows which user the caller is.
		reason = "it belongs to " + report.User
	default:
		return nil
	}
	return fmt.Errorf("no ApplicationMaster token for %s: %s", report.ID, plaintext.Line(reason))
}

func (c *Client) hasDelegationToken() bool {
	_, found := c.opts.Credentials.Token(yarn.TokenRMDelegation)
	return found
}
