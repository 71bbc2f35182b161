package hadoopfs

import (
	"errors"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/yarnconf"
)

type settings = map[string]string

var highlyAvailable = settings{
	"fs.defaultFS":                   "hdfs://ns1",
	"dfs.nameservices":               "ns1",
	"dfs.ha.namenodes.ns1":           "a, b",
	"dfs.namenode.rpc-address.ns1.a": "alpha:8020",
	"dfs.namenode.rpc-address.ns1.b": "beta:8020",
}

func TestLocationsResolve(t *testing.T) {
	single := settings{"fs.defaultFS": "hdfs://nn"}
	for _, test := range []struct {
		settings      settings
		location, url string
	}{
		{nil, "/a/../b c%20", "file:///b c%20"},
		{single, "file:/a?b#c", "file:///a?b#c"},
		{single, "/a:b", "hdfs://nn/a:b"},
		{single, "HDFS:///a", "hdfs://nn/a"},
		{single, "hdfs:/a//b/", "hdfs://nn/a/b"},
		{single, "hdfs://nn:8020", "hdfs://nn:8020/"},
		{single, "webhdfs://gateway:14000/a", "webhdfs://gateway:14000/a"},
		{settings{"fs.defaultFS": "namenode:8020"}, "/a", "hdfs://namenode:8020/a"},
		{settings{"fs.default.name": "namenode"}, "hdfs:/a", "hdfs://namenode/a"},
		{settings{"fs.defaultFS": "local"}, "/a", "file:///a"},
		{highlyAvailable, "/a", "hdfs://ns1/a"},
		{highlyAvailable, "hdfs://ns1:8020/a", "hdfs://ns1:8020/a"},
	} {
		fsys, name, err := Open(yarnconf.New(test.settings), test.location, Options{Credentials: auth.New("alice")})
		require.NoError(t, err)
		require.Equal(t, test.url, fsys.URL(name))
		require.NoError(t, fsys.Close())
	}
}

func TestNilConfigurationIsRefused(t *testing.T) {
	_, _, err := Open(nil, "/a", Options{})
	require.ErrorContains(t, err, "the configuration is nil")
}

func TestMissingSchemesSayWhatToDo(t *testing.T) {
	for location, want := range map[string]string{
		"gs://bucket/a":              "hadoopfs.Register",
		"abfs://container@account/a": "yarnkit.staging-dir",
		"wasb://container@account/a": "yarnkit.staging-dir",
		"s3a://bucket/a":             `import _ "github.com/yarnkit/yarnkit/hadoopfs/s3"`,
	} {
		_, _, err := Open(yarnconf.New(nil), location, Options{})
		require.ErrorIs(t, err, errors.ErrUnsupported)
		require.ErrorContains(t, err, want)
	}
}

func TestBadLocationsAreRefused(t *testing.T) {
	conf := yarnconf.New(settings{"dfs.ha.namenodes.bare": "a"})
	for location, want := range map[string]string{
		"":                           "neither a URL nor an absolute path",
		"relative/path":              "neither a URL nor an absolute path",
		"file://tmp/a":               "three slashes",
		"hdfs:///a":                  "names no NameNode",
		"hdfs://bare/a":              "-address.bare.a",
		"hdfs://bare:9000/a":         "takes no port",
		"s3a://key:hunter2@bucket/a": "holds a password",
	} {
		_, _, err := Open(conf, location, Options{})
		require.ErrorContains(t, err, want)
		require.NotErrorIs(t, err, errors.ErrUnsupported)
		require.NotContains(t, err.Error(), "hunter2")
	}
}

func FuzzOpen(f *testing.F) {
	f.Add("hdfs://ns1/a b")
	f.Add("file:/a/../b")
	conf, options := yarnconf.New(highlyAvailable), Options{Credentials: auth.New("alice")}
	f.Fuzz(func(t *testing.T, location string) {
		fsys, name, err := Open(conf, location, options)
		if err != nil {
			return
		}
		again, sameName, err := Open(conf, fsys.URL(name), options)
		require.NoError(t, err)
		require.Equal(t, fsys.URL(name), again.URL(sameName))
	})
}
