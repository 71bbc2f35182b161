package amrmclient

import (
	"errors"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v4"

	"github.com/yarnkit/yarnkit/internal/am"
	"github.com/yarnkit/yarnkit/internal/wire/phrase"
	"github.com/yarnkit/yarnkit/yarn"
)

// unclassifiedBudget is how long a call is repeated after exceptions that have no known meaning. A
// ResourceManager that is still recovering throws some.
const unclassifiedBudget = 30 * time.Second

// askRefusals are the exceptions with which a ResourceManager turns down a call for one bad ask.
// Some are very general, so they mean that only if the call has asks.
var askRefusals = []string{
	"InvalidResourceRequestException", "InvalidLabelResourceRequestException", "SchedulerInvalidResourceRequestException",
	"ResourceNotFoundException", "IllegalArgumentException", "UnsupportedOperationException", "YarnException",
}

// retryUnclassified repeats call after exceptions that have no known meaning. The channel has
// already dealt with the network and with failover.
func retryUnclassified[Reply any](c *Client, hasAsks bool, call func() (Reply, error)) (Reply, error) {
	policy := backoff.NewExponentialBackOff(
		backoff.WithInitialInterval(100*time.Millisecond), backoff.WithRandomizationFactor(0), backoff.WithMaxElapsedTime(unclassifiedBudget))
	return backoff.RetryNotifyWithData(func() (Reply, error) {
		reply, err := call()
		if err != nil && (!isUnclassified(err) || hasAsks && refusesAnAsk(err)) {
			err = backoff.Permanent(err)
		}
		return reply, err
	}, backoff.WithContext(policy, c.life), func(err error, pause time.Duration) {
		c.log.Warn("the ResourceManager failed a call; retrying", "error", err, "pause", pause)
	})
}

func refusesAnAsk(err error) bool { return slices.Contains(askRefusals, exceptionOf(err)) }

// isUnclassified reports whether err is an exception that says nothing about the attempt's standing.
func isUnclassified(err error) bool {
	exception := exceptionOf(err)
	return exception != "" && exception != "InvalidApplicationMasterRequestException" &&
		!notRegistered(err) && !alreadyRegistered(err) && !attemptOver(err) && !errors.Is(err, yarn.ErrAccessDenied)
}

func attemptOver(err error) bool {
	return errors.Is(err, yarn.ErrAttemptNotFound) || errors.Is(err, yarn.ErrInvalidToken) || am.Says(err, phrase.AttemptNotCached)
}
