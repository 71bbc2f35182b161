package yarnconf

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestContainersGetWhatTheFileSystemsNeed(t *testing.T) {
	needed := values{
		"fs.viewfs.mounttable.c.link./secret-projects": "hdfs://ns-auth/p",
		"dfs.ha.namenodes.ns-auth":                     "a,b",
		"dfs.data.transfer.protection":                 "privacy",
		"dfs.blocksize":                                "256m",
		"hadoop.security.key.provider.path":            "kms://https@a;b:9600/kms",
		"fs.s3a.bucket.data.endpoint":                  "store:9000",
		"fs.s3a.aws.credentials.provider":              "a.Class",
		"yarnkit.container-settings":                   "my.store.",
		"my.store.region":                              "north",
	}
	var properties []string
	for key, value := range needed {
		properties = append(properties, prop(key, value))
	}
	for _, key := range []string{"fs.s3a.bucket.data.secret.key", "fs.s3a.session.token", "fs.s3a.encryption.key", "my.store.password", "fs.azure.sas.a"} {
		properties = append(properties, prop(key, "hunter2"))
	}
	properties = append(properties, prop("fs.viewfs.mounttable.c.link./old", "s3a://key:hunter2@bucket/"))
	conf, err := LoadDir(writeFiles(t, only(site(properties...))))
	require.NoError(t, err)

	assert.Subset(t, conf.ForContainers(), needed)
	assert.NotContains(t, fmt.Sprint(conf.ForContainers()), "hunter2")
}
