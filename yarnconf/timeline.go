package yarnconf

import (
	"cmp"
	"slices"
	"strings"
)

// TimelineServer returns the host:port of the Timeline Server's web service, which
// remembers applications after the ResourceManager has forgotten them. It returns ""
// if the cluster has no such server, or only version 2 of it.
func (c *Config) TimelineServer() (string, error) {
	const prefix = "yarn.timeline-service."
	versions := c.Strings(prefix + "versions")
	if len(versions) == 0 {
		versions = []string{cmp.Or(strings.TrimSpace(c.Get(prefix+"version")), "1")}
	}
	// Versions are Java's floats, as in 1.5f.
	first := slices.ContainsFunc(versions, func(version string) bool { return strings.HasPrefix(version, "1") })
	enabled := first && c.Bool(prefix+"enabled", false) || c.Bool(prefix+"generic-application-history.enabled", false)
	switch {
	case !enabled:
		return "", nil
	case strings.EqualFold(c.Get("yarn.http.policy"), "HTTPS_ONLY"):
		return c.address(prefix+"webapp.https.address", "8190")
	}
	return c.address(prefix+"webapp.address", "8188")
}
