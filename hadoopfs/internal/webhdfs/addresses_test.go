package webhdfs

import (
	"maps"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/nameservice"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/wire/location"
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

func open(t *testing.T, s settings, text string, options caller.Options) *FS {
	t.Helper()
	conf := yarnconf.New(s)
	l := location.Parse(text).On(location.ParseDefault(conf.Get("fs.defaultFS")))
	service, err := nameservice.Find(conf, l.Authority)
	require.NoError(t, err)
	fsys, err := New(conf, l.Scheme, service, options)
	require.NoError(t, err)
	return fsys
}

func TestWebAddressesAndTokenLabels(t *testing.T) {
	single := settings{"fs.defaultFS": "hdfs://nn", "dfs.namenode.http-address": "nn-web:50070", "hadoop.security.token.service.use_ip": "false"}
	for _, test := range []struct {
		settings settings
		location string
		web      []string
		service  string
	}{
		{single, "/a:b", []string{"http://nn-web:50070"}, "nn:8020"},
		{single, "HDFS:///a", []string{"http://nn-web:50070"}, "nn:8020"},
		{single, "hdfs://nn:8020", []string{"http://nn-web:50070"}, "nn:8020"},
		{single, "hdfs://other:9000/a", []string{"http://other:50070"}, "other:9000"},
		{single, "webhdfs://gateway:14000/a", []string{"http://gateway:14000"}, "gateway:14000"},
		{single, "swebhdfs://nn/a", []string{"https://nn:9871"}, "nn:9871"},
		{with(single, settings{"dfs.http.policy": "HTTP_AND_HTTPS"}), "/a", []string{"https://nn:9871"}, "nn:8020"},
		{highlyAvailable, "/a", []string{"http://alpha:50070", "http://beta:50071"}, "ha-hdfs:ns1"},
		{highlyAvailable, "webhdfs://ns1/a", []string{"http://alpha:50070", "http://beta:50071"}, "ha-webhdfs:ns1"},
		{highlyAvailable, "hdfs://beta/a", []string{"http://beta:50071"}, "beta:8020"},
		{highlyAvailable, "hdfs://ns2/a", []string{"http://gamma-web:50072"}, "gamma:9000"},
		{highlyAvailable, "hdfs://ns1:8020/a", []string{"http://alpha:50070", "http://beta:50071"}, "ha-hdfs:ns1"},
		{with(single, settings{"fs.defaultFS": "nn:9000"}), "/a", []string{"http://nn-web:50070"}, "nn:9000"},
	} {
		fsys := open(t, test.settings, test.location, caller.Options{Credentials: auth.New("alice")})
		var addresses []string
		for _, node := range fsys.nameNodes {
			addresses = append(addresses, node.scheme+"://"+node.address)
		}
		require.Equal(t, test.web, addresses, test.location)
		services, err := fsys.tokenServices(t.Context())
		require.NoError(t, err)
		require.Equal(t, test.service, services[0])
	}
}
