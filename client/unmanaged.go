package client

import (
	"context"
	"fmt"

	"github.com/yarnkit/yarnkit/internal/pace"
	"github.com/yarnkit/yarnkit/internal/text"
	"github.com/yarnkit/yarnkit/internal/wire/convert"
	"github.com/yarnkit/yarnkit/yarn"
)

// MasterToken waits until the current attempt of an unmanaged application may register, and returns
// that attempt and the token that it logs in with. Add the token to the ApplicationMaster's
// credentials.
//
// The ResourceManager shows the token only to the application's owner, and only until the attempt
// has registered. With Kerberos this works only if the owner calls as a proxy user, and not with a
// login of their own.
func (c *Client) MasterToken(ctx context.Context, id yarn.ApplicationID) (yarn.AttemptID, yarn.Token, error) {
	var (
		report yarn.ApplicationReport
		token  yarn.Token
		// launched is an attempt whose token was due before the latest report was read.
		launched yarn.AttemptID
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
		if reason := c.whyNoMasterToken(report, launched); reason != "" {
			return false, false, fmt.Errorf("no ApplicationMaster token for %s: %s", id, text.Line(reason))
		}
		if report.Attempt != (yarn.AttemptID{}) {
			attempt, err := c.Attempt(ctx, report.Attempt)
			if err != nil {
				return false, false, err
			}
			if attempt.State == yarn.AttemptLaunched {
				launched = attempt.ID
			}
		}
		return false, report.State != before, nil
	})
	if err != nil {
		return yarn.AttemptID{}, yarn.Token{}, err
	}
	return report.Attempt, token, nil
}

// whyNoMasterToken returns "" if waiting may still bring the token.
func (c *Client) whyNoMasterToken(report yarn.ApplicationReport, launched yarn.AttemptID) string {
	switch {
	case !report.Unmanaged:
		return "it was not submitted as unmanaged"
	case report.State.Ended():
		return fmt.Sprintf("it is %s: %s", report.State, report.Diagnostics)
	case report.State == yarn.AppRunning:
		return "its ApplicationMaster has already registered"
	case report.User != c.options.Credentials.User():
		return "it belongs to " + report.User
	case report.Attempt == (yarn.AttemptID{}) || report.Attempt != launched:
		return ""
	default:
		return "with Kerberos, the ResourceManager shows it only to a proxy user; " +
			"call Credentials.Proxy, with your own name if the cluster's hadoop.proxyuser settings allow that"
	}
}
