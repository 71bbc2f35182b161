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

// warnOfPlainHTTP warns once for a configuration and not for each client, as one
// submission makes several: for staging, tokens and logs.
func (c *Client) warnOfPlainHTTP(ctx context.Context, address string) {
	privacy := strings.Contains(strings.ToLower(c.conf.Get("hadoop.rpc.protection")), "privacy")
	if !privacy || !c.logger.Enabled(ctx, slog.LevelWarn) {
		return
	}
	key := weak.Make(c.conf)
	if _, again := warned.LoadOrStore(key, true); again {
		return
	}
	runtime.AddCleanup(c.conf, func(key weak.Pointer[yarnconf.Config]) { warned.Delete(key) }, key)
	c.logger.WarnContext(ctx, "hadoop.rpc.protection asks for privacy, but the cluster offers only plain HTTP, "+
		"so logs, and any files, tokens and keys that go through WebHDFS or a KMS, travel unencrypted; "+
		"set dfs.http.policy and yarn.http.policy to HTTPS_ONLY, and give a KMS HTTPS",
		"address", address)
}
