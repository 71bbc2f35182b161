package yarnconf

import (
	"regexp"
	"slices"
	"strings"
)

// clientPrefixes covers the settings that a process in a container needs in
// order to reach YARN and HDFS.
var clientPrefixes = []string{
	"dfs.client.", "dfs.ha.namenodes.", "dfs.http.", "dfs.namenode.http", "dfs.namenode.kerberos.principal",
	"dfs.namenode.rpc-address", "dfs.nameservices", "dfs.replication", "dfs.user.home.", "dfs.web",
	"fs.defaultFS",
	"hadoop.http.authentication.type", "hadoop.rpc.", "hadoop.security.auth", "hadoop.security.sasl.",
	"hadoop.security.token.service.",
	"ipc.",
	"yarn.acl.", "yarn.am.", "yarn.client.", "yarn.http.", "yarn.log", "yarn.node-labels.enabled",
	"yarn.nodemanager.principal", "yarn.nodemanager.remote-app-log-dir",
	"yarn.resourcemanager.address", "yarn.resourcemanager.am.", "yarn.resourcemanager.connect.",
	"yarn.resourcemanager.ha.enabled", "yarn.resourcemanager.ha.rm-ids", "yarn.resourcemanager.hostname",
	"yarn.resourcemanager.principal", "yarn.resourcemanager.scheduler.address", "yarn.resourcemanager.webapp.",
	"yarn.rpc.", "yarn.scheduler.", "yarn.web-proxy.address",
	"yarnkit.",
}

// secretName matches the names under which secrets are kept.
var secretName = regexp.MustCompile(`(?i)passw|passphrase|secret|credential|keytab|[._-](key|token|auth|pass|pwd)$|(access|account|api|private)[._-]?key`)

// ForContainers returns the settings that appsubmit ships to an application's
// containers, with variables expanded: those that clients of YARN and HDFS
// read, and those given to [New] or [Config.With].
//
// It leaves out any setting whose name suggests a secret or whose value draws
// on such a variable, and any that sensitive-config-keys in core-site.xml
// matches. It also leaves out default addresses, which a node knows better.
func (c *Config) ForContainers() map[string]string {
	secret := []*regexp.Regexp{secretName}
	for _, pattern := range c.Strings("hadoop.security.sensitive-config-keys") {
		if re, err := regexp.Compile(pattern); err == nil {
			secret = append(secret, re)
		}
	}
	isSecret := func(name string) bool {
		return slices.ContainsFunc(secret, func(re *regexp.Regexp) bool { return re.MatchString(name) })
	}

	shipped := map[string]string{}
	for key, s := range c.settings {
		wanted := s.source == SourceProgram ||
			slices.ContainsFunc(clientPrefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
		if !wanted || isSecret(key) {
			continue
		}
		value, used, err := c.expand(key)
		defaultAddress := s.source == SourceDefault && strings.HasPrefix(value, "0.0.0.0")
		if err == nil && !defaultAddress && !slices.ContainsFunc(used, isSecret) {
			shipped[key] = value
		}
	}
	return shipped
}
