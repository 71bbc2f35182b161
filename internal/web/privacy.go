package web

import (
	"context"
	"log/slog"
	"runtime"
	"strings"
	"sync"
	"weak"

	"github.com/yarnkit/yarnkit/yarnconf"
)

// warned holds the configurations that have been warned of plain HTTP, for as long as they live.
var warned sync.Map

// ExpectPrivacy makes the client warn of plain HTTP because of this setting, as it always does for hadoop.rpc.protection.
func (c *Client) ExpectPrivacy(setting string) { c.privacySetting.Store(&setting) }

// AsksForPrivacy reports whether a setting that lists levels of protection has privacy among them.
func AsksForPrivacy(conf *yarnconf.Config, setting string) bool {
	return strings.Contains(strings.ToLower(conf.Get(setting)), "privacy")
}

// warnOfPlainHTTP warns once for a configuration and not for each client, as one
// submission makes several: for staging, tokens and logs.
func (c *Client) warnOfPlainHTTP(ctx context.Context, address string) {
	setting := c.privacySetting.Load()
	if rpc := "hadoop.rpc.protection"; AsksForPrivacy(c.conf, rpc) {
		setting = &rpc
	}
	if setting == nil || !c.logger.Enabled(ctx, slog.LevelWarn) {
		return
	}
	key := weak.Make(c.conf)
	if _, again := warned.LoadOrStore(key, true); again {
		return
	}
	runtime.AddCleanup(c.conf, func(key weak.Pointer[yarnconf.Config]) { warned.Delete(key) }, key)
	c.logger.WarnContext(ctx, *setting+" asks for privacy, but the cluster offers only plain HTTP, "+
		"so logs, and any files, tokens and keys that go through WebHDFS or a KMS, travel unencrypted; "+
		"set dfs.http.policy and yarn.http.policy to HTTPS_ONLY, and give a KMS HTTPS",
		"address", address)
}
