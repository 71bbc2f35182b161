package yarnconf

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/internal/wire/location"
)

// keyMorePrefixes lists further prefixes of settings to ship.
const keyMorePrefixes = "yarnkit.container-settings"

// clientPrefixes covers the settings that a process in a container needs in
// order to reach YARN and the file systems.
var clientPrefixes = []string{
	"dfs.blocksize", "dfs.bytes-per-checksum", "dfs.checksum.", "dfs.client.", "dfs.data.transfer.protection",
	"dfs.encrypt.data.transfer", "dfs.encryption.key.provider.uri", "dfs.ha.namenodes.", "dfs.http.",
	"dfs.namenode.http", "dfs.namenode.kerberos.principal", "dfs.namenode.lease-hard-limit-sec",
	"dfs.namenode.rpc-address", "dfs.nameservices", "dfs.replication", "dfs.user.home.", "dfs.web",
	"fs.defaultFS", "fs.permissions.", "fs.s3a.", "fs.viewfs.",
	"hadoop.http.authentication.type", "hadoop.rpc.", "hadoop.security.auth", "hadoop.security.key.provider.path",
	"hadoop.security.kms.client.", "hadoop.security.sasl.", "hadoop.security.token.service.",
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

// harmlessName matches settings that hold no secret, although secretName may match:
// their names end in a path or a name service that users choose.
var harmlessName = regexp.MustCompile(`^(fs\.viewfs\.mounttable\.|dfs\.ha\.namenodes\.|dfs\.namenode\.(rpc|https?)-address\.|` +
	`dfs\.client\.failover\.proxy\.provider\.)`)

func (c *Config) suggestsSecret(name string) bool {
	if strings.HasPrefix(name, s3Prefix) {
		return c.isS3Secret(name)
	}
	return secretName.MatchString(name) && !harmlessName.MatchString(name)
}

// ForContainers returns the settings that appsubmit ships to an application's
// containers, with variables expanded: those that clients of YARN and of the
// file systems read, those given to [New] or [Config.With], and those that start
// with one of the prefixes in the list yarnkit.container-settings.
//
// It leaves out any setting whose name suggests a secret, whose value draws on
// such a variable or is a URL with a password, and any that sensitive-config-keys
// in core-site.xml matches. It also leaves out default addresses, which a node
// knows better.
func (c *Config) ForContainers() map[string]string {
	var sensitive []*regexp.Regexp
	for _, pattern := range c.Strings("hadoop.security.sensitive-config-keys") {
		if re, err := regexp.Compile(pattern); err == nil {
			sensitive = append(sensitive, re)
		}
	}
	isSecret := func(name string) bool {
		return c.suggestsSecret(name) ||
			slices.ContainsFunc(sensitive, func(re *regexp.Regexp) bool { return re.MatchString(name) })
	}

	prefixes := slices.Concat(clientPrefixes, c.Strings(keyMorePrefixes))
	shipped := map[string]string{}
	for key, s := range c.settings {
		wanted := s.source == SourceProgram ||
			slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(key, prefix) })
		if !wanted || isSecret(key) {
			continue
		}
		value, used, err := c.expand(key)
		defaultAddress := s.source == SourceDefault && strings.HasPrefix(value, "0.0.0.0")
		if err == nil && !defaultAddress && !slices.ContainsFunc(used, isSecret) && !location.Parse(value).HasPassword() {
			shipped[key] = value
		}
	}
	return shipped
}
