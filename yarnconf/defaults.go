package yarnconf

import "github.com/yarnkit/yarnkit/internal/format/sitexml"

const yarnSite = "yarn-site.xml"

// siteFiles lists the files in the order that Hadoop reads them, each with the
// defaults that Hadoop applies just before it. Only defaults that concern a
// client are here.
var siteFiles = []struct {
	name     string
	defaults map[string]string
}{
	{"core-site.xml", map[string]string{
		"fs.defaultFS":                               "file:///",
		"hadoop.rpc.protection":                      "authentication",
		"hadoop.security.authentication":             "simple",
		"hadoop.security.token.service.use_ip":       "true",
		"hadoop.tmp.dir":                             "/tmp/hadoop-${user.name}",
		"ipc.client.connect.timeout":                 "20000",
		"ipc.client.fallback-to-simple-auth-allowed": "false",
		"ipc.client.ping":                            "true",
		"ipc.client.rpc-timeout.ms":                  "120000",
		"ipc.ping.interval":                          "60000",
	}},
	{"hdfs-site.xml", map[string]string{
		"dfs.http.policy":            "HTTP_ONLY",
		"dfs.namenode.http-address":  "0.0.0.0:9870",
		"dfs.namenode.https-address": "0.0.0.0:9871",
		"dfs.replication":            "3",
		"dfs.user.home.dir.prefix":   "/user",
	}},
	{yarnSite, map[string]string{
		"yarn.acl.enable": "false",
		"yarn.am.liveness-monitor.expiry-interval-ms":       "900000",
		"yarn.client.nodemanager-connect.max-wait-ms":       "180000",
		"yarn.client.nodemanager-connect.retry-interval-ms": "10000",
		"yarn.http.policy":                               "HTTP_ONLY",
		"yarn.log-aggregation-enable":                    "false",
		"yarn.log-aggregation.file-formats":              "TFile",
		"yarn.node-labels.enabled":                       "false",
		"yarn.nodemanager.hostname":                      "0.0.0.0",
		"yarn.nodemanager.remote-app-log-dir":            "/tmp/logs",
		"yarn.nodemanager.remote-app-log-dir-suffix":     "logs",
		"yarn.resourcemanager.address":                   "${yarn.resourcemanager.hostname}:8032",
		"yarn.resourcemanager.am.max-attempts":           "2",
		"yarn.resourcemanager.connect.max-wait.ms":       "900000",
		"yarn.resourcemanager.connect.retry-interval.ms": "30000",
		"yarn.resourcemanager.ha.enabled":                "false",
		"yarn.resourcemanager.hostname":                  "0.0.0.0",
		"yarn.resourcemanager.scheduler.address":         "${yarn.resourcemanager.hostname}:8030",
		"yarn.resourcemanager.webapp.address":            "${yarn.resourcemanager.hostname}:8088",
		"yarn.resourcemanager.webapp.https.address":      "${yarn.resourcemanager.hostname}:8090",
		"yarn.scheduler.maximum-allocation-mb":           "8192",
		"yarn.scheduler.maximum-allocation-vcores":       "4",
		"yarn.scheduler.minimum-allocation-mb":           "1024",
		"yarn.scheduler.minimum-allocation-vcores":       "1",
		"yarn.timeline-service.hostname":                 "0.0.0.0",
		"yarn.timeline-service.webapp.address":           "${yarn.timeline-service.hostname}:8188",
		"yarn.timeline-service.webapp.https.address":     "${yarn.timeline-service.hostname}:8190",
	}},
}

// renamed maps the old names of client settings to their present ones.
var renamed = map[string]string{
	"dfs.block.size":                       "dfs.blocksize",
	"dfs.federation.nameservice.id":        "dfs.nameservice.id",
	"dfs.federation.nameservices":          "dfs.nameservices",
	"dfs.http.address":                     "dfs.namenode.http-address",
	"dfs.https.address":                    "dfs.namenode.https-address",
	"dfs.permissions":                      "dfs.permissions.enabled",
	"dfs.umaskmode":                        "fs.permissions.umask-mode",
	"fs.default.name":                      "fs.defaultFS",
	"topology.script.file.name":            "net.topology.script.file.name",
	"yarn.client.max-nodemanagers-proxies": "yarn.client.max-cached-nodemanagers-proxies",
}

func currentName(key string) string {
	key = sitexml.Trim(key)
	if current, ok := renamed[key]; ok {
		return current
	}
	return key
}
