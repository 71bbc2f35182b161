package webclient

import (
	"context"
	"log/slog"
	"runtime"
	"strings"
	"sync"
	"weak"

	"github.com/yarnkit/yarnkit/yarnconf"
)

// warned holds the configurations whose users have been told of plain HTTP. It
// is shared because one submission makes several clients (staging, tokens, logs)
// and the warning is due once. An entry goes when its configuration does.
var warned sync.Map

func (c *Client) warnOfPlainHTTP(ctx context.Context, address string) {
	privacy := strings.Contains(strings.ToLower(c.conf.Get("hadoop.rpc.protection")), "privacy")
	if !privacy || !c.logger.Enabled(ctx, slog.LevelWarn) {
		return
	}
	key := weak.Make(c.conf)
	if _, again := warned.LoadOrStore(key, struct{}{}); again {
		return
	}
	runtime.AddCleanup(c.conf, func(key weak.Pointer[yarnconf.Config]) { warned.Delete(key) }, key)
	c.logger.WarnContext(ctx, "hadoop.rpc.protection asks for privacy, but the cluster offers only plain HTTP, "+
		"so staged files, logs and HDFS tokens travel unencrypted; set dfs.http.policy and yarn.http.policy to HTTPS_ONLY",
		"address", address)
}
