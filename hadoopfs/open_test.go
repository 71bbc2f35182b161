package hadoopfs

import (
	"errors"
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/yarnconf"
)

type settings = map[string]string

var highlyAvailable = settings{
	"fs.defaultFS":                         "hdfs://ns1",
	"dfs.nameservices":                     "ns1,ns2",
	"dfs.ha.namenodes.ns1":                 "a, b",
	"dfs.namenode.rpc-address.ns1.a":       "alpha:8020",
	"dfs.namenode.rpc-address.ns1.b":       "beta:8020",
	"dfs.namenode.http-address.ns1.a":      "alpha:50070",
	"dfs.namenode.http-address.ns1.b":      "0.0.0.0:50071",
	"dfs.namenode.rpc-address.ns2":         "gamma:9000",
	"dfs.namenode.http-address.ns2":        "gamma-web:50072",
	"hadoop.security.token.service.use_ip": "false",
}

func with(base, more settings) settings {
	merged := maps.Clone(base)
	maps.Copy(merged, more)
	return merged
}

func TestLocationsResolve(t *testing.T) {
	single := settings{"fs.defaultFS": "hdfs://nn", "dfs.namenode.http-address": "nn-web:50070", "hadoop.security.token.service.use_ip": "false"}
	for _, test := range []struct {
		settings      settings
		location, url string
		web           []string
		service       string
	}{
		{nil, "/a/../b c%20", "file:///b c%20", nil, ""},
		{single, "file:/a?b#c", "file:///a?b#c", nil, ""},
		{single, "/a:b", "hdfs://nn/a:b", []string{"http://nn-web:50070"}, "nn:8020"},
		{single, "HDFS:///a", "hdfs://nn/a", []string{"http://nn-web:50070"}, "nn:8020"},
		{single, "hdfs://nn:8020", "hdfs://nn:8020/", []string{"http://nn-web:50070"}, "nn:8020"},
		{single, "hdfs://other:9000/a", "hdfs://other:9000/a", []string{"http://other:50070"}, "other:9000"},
		{single, "webhdfs://gateway:14000/a", "webhdfs://gateway:14000/a", []string{"http://gateway:14000"}, "gateway:14000"},
		{single, "swebhdfs://nn/a", "swebhdfs://nn/a", []string{"https://nn:9871"}, "nn:9871"},
		{with(single, settings{"dfs.http.policy": "HTTP_AND_HTTPS"}), "/a", "hdfs://nn/a", []string{"https://nn:9871"}, "nn:8020"},
		{highlyAvailable, "/a", "hdfs://ns1/a", []string{"http://alpha:50070", "http://beta:50071"}, "ha-hdfs:ns1"},
		{highlyAvailable, "webhdfs://ns1/a", "webhdfs://ns1/a", []string{"http://alpha:50070", "http://beta:50071"}, "ha-webhdfs:ns1"},
		{highlyAvailable, "hdfs://beta/a", "hdfs://beta/a", []string{"http://beta:50071"}, "beta:8020"},
		{highlyAvailable, "hdfs://ns2/a", "hdfs://ns2/a", []string{"http://gamma-web:50072"}, "gamma:9000"},
	} {
		fsys, name, err := Open(yarnconf.New(test.settings), test.location, Options{Credentials: auth.New("alice")})
		require.NoError(t, err)
		require.Equal(t, test.url, fsys.URL(name))
		if hdfs, ok := fsys.(*webHDFS); ok {
			var web []string
			for _, node := range hdfs.nameNodes {
				web = append(web, node.scheme+"://"+node.address)
			}
			require.Equal(t, test.web, web, test.location)
			services, err := hdfs.tokenServices(t.Context())
			require.NoError(t, err)
			require.Equal(t, test.service, services[0])
		}
	}
}

func TestBadLocationsAreRefused(t *testing.T) {
	conf := yarnconf.New(settings{"dfs.ha.namenodes.bare": "a"})
	for location, want := range map[string]string{
		"":               "neither a URL nor an absolute path",
		"relative/path":  "neither a URL nor an absolute path",
		"file://tmp/a":   "three slashes",
		"hdfs:///a":      "names no NameNode",
		"hdfs://bare/a":  "set dfs.namenode.http-address.bare.a",
		"s3a://bucket/a": "supply a hadoopfs.FS",
	} {
		_, _, err := Open(conf, location, Options{})
		require.ErrorContains(t, err, want)
		require.Equal(t, location == "s3a://bucket/a", errors.Is(err, errors.ErrUnsupported))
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
