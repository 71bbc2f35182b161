package client

import (
	"context"
	"log/slog"
	"strconv"
	"time"
)

const (
	// usualAttemptLimit is Hadoop's default. Asking for no more is not worth a call to check.
	usualAttemptLimit = 2
	// attemptLimitTimeout keeps a web port that does not answer from holding a submission up.
	attemptLimitTimeout = 2 * time.Second
)

// attemptLimitKeys are the settings that cap an application's attempts. The first that is set decides.
var attemptLimitKeys = []string{"yarn.resourcemanager.am.global.max-attempts", "yarn.resourcemanager.am.max-attempts"}

// warnOfAttemptLimit logs a warning if the cluster allows fewer attempts than are wanted, as
// the ResourceManager lowers the number without a word.
func (c *Client) warnOfAttemptLimit(ctx context.Context, wanted int) {
	key, limit := attemptLimit(c.conf.Get)
	if wanted <= min(limit, usualAttemptLimit) || !c.options.Logger.Enabled(ctx, slog.LevelWarn) {
		return
	}
	// A client's site files often lack the ResourceManager's settings.
	if realKey, realLimit := c.askAttemptLimit(ctx); realKey != "" {
		key, limit = realKey, realLimit
	}
	if key != "" && wanted > limit {
		c.options.Logger.WarnContext(ctx, "the cluster allows fewer attempts than MaxAttempts asks for; its operator can raise "+key,
			"wanted", wanted, "allowed", limit)
	}
}

// askAttemptLimit is [attemptLimit] on the ResourceManager's own configuration.
func (c *Client) askAttemptLimit(ctx context.Context) (key string, limit int) {
	manager, closeWeb, err := c.webService()
	if err != nil {
		return "", 0
	}
	defer closeWeb()
	ctx, cancel := context.WithTimeout(ctx, attemptLimitTimeout)
	defer cancel()
	return attemptLimit(func(key string) string {
		value, _ := manager.Setting(ctx, key) // A setting that cannot be read counts as not set.
		return value
	})
}

// attemptLimit returns the setting that caps attempts and its value, or "" if none is set.
func attemptLimit(get func(key string) string) (key string, limit int) {
	for _, key := range attemptLimitKeys {
		if limit, err := strconv.Atoi(get(key)); err == nil {
			return key, limit
		}
	}
	return "", 0
}
