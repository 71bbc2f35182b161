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

func TestContainersGetS3SettingsButNoSecret(t *testing.T) {
	const (
		secret      = "hunter2"
		customerKey = "hunter2AAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA="
	)
	for _, settings := range []values{
		{"encryption.algorithm": "SSE-KMS", "encryption.key": "arn:a", "bucket.b.encryption.key": "arn:b"},
		{"server-side-encryption-algorithm": "sse-kms", "server-side-encryption.key": "arn:a"},
		{"bucket.b.encryption.algorithm": "SSE-KMS", "encryption.key": "arn:a"},
		{"encryption.algorithm": "SSE-KMS", "encryption.key": "arn:a", "bucket.b.c.encryption.algorithm": "SSE-C", "bucket.b.c.encryption.key": secret},
		{"encryption.algorithm": "SSE-C", "encryption.key": secret, "bucket.b.encryption.algorithm": "SSE-KMS", "bucket.b.encryption.key": "arn:b"},
		{"encryption.algorithm": "SSE-C", "bucket.b.server-side-encryption.key": secret},
		{"encryption.algorithm": "SSE-KMS", "encryption.key": secret, "bucket.b.encryption.algorithm": "SSE-C"},
		{"encryption.algorithm": "SSE-KMS", "server-side-encryption.key": customerKey},
		{"assumed.role.credentials.provider": "a.Class", "bucket.b.assumed.role.credentials.provider": "a.Class"},
		{"bucket.secrets.endpoint": "a", "bucket.my-credentials.retry.limit": "3", "bucket.top.secret.endpoint": "a"},
		{"bucket.secrets.secret.key": secret, "bucket.top.secret.access.key": secret, "bucket.a.b.proxy.password": secret, "bucket.secret.key": secret},
	} {
		all := values{}
		for name, value := range settings {
			all["fs.s3a."+name] = value
		}
		shipped := New(all).ForContainers()
		for name, value := range all {
			_, ships := shipped[name]
			assert.Equal(t, value != secret && value != customerKey, ships, "%s among %v", name, settings)
		}
	}
}
