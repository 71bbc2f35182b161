package web

import (
	"context"
	"log/slog"
	"strings"

	"github.com/yarnkit/yarnkit/internal/notices"
)

// warnOfPlainHTTP warns once for a configuration and not for each client, as one
// submission makes several: for staging, tokens and logs.
func (c *Client) warnOfPlainHTTP(ctx context.Context, address string) {
	privacy := strings.Contains(strings.ToLower(c.conf.Get("hadoop.rpc.protection")), "privacy")
	if privacy && c.logger.Enabled(ctx, slog.LevelWarn) && notices.First(c.conf, "plain HTTP") {
		c.logger.WarnContext(ctx, "hadoop.rpc.protection asks for privacy, but the cluster offers only plain HTTP, "+
			"so staged files, logs and HDFS tokens travel unencrypted; set dfs.http.policy and yarn.http.policy to HTTPS_ONLY",
			"address", address)
	}
}
