package yarnconf

import (
	"fmt"
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func holding(value string) *Config { return New(values{"k": value}) }

func TestTypedValues(t *testing.T) {
	for text, want := range map[string]int64{"\t12\n": 12, "-0x1F": -31, "010": 10, "+3": 3, "": 7} {
		got, err := holding(text).Int("k", 7)
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
	for text, want := range map[string]time.Duration{
		"250": 250 * time.Millisecond, "3S": 3 * time.Second, "2m": 2 * time.Minute, "5ms": 5 * time.Millisecond,
		"1d": 24 * time.Hour, "-1": -time.Millisecond, "9223372036854775807": math.MaxInt64, "": time.Hour,
	} {
		got, err := holding(text).Duration("k", time.Hour, time.Millisecond)
		require.NoError(t, err)
		assert.Equal(t, want, got, text)
	}
	for _, text := range []string{"1.5", "ten", "1_0", "3sm", "s"} {
		_, err := holding(text).Int("k", 0)
		assert.ErrorContains(t, err, "setting k (from program)")
		_, err = holding(text).Duration("k", 0, time.Second)
		assert.ErrorContains(t, err, text)
	}
	assert.True(t, holding(" TRUE ").Bool("k", false))
	assert.False(t, holding("false").Bool("k", true))
	assert.False(t, holding("yes").Bool("k", false))
	assert.Equal(t, []string{"a", "b c", "d"}, holding(" a, b c\n d,,").Strings("k"))
}

func TestWithLeavesTheOriginalAlone(t *testing.T) {
	before := New(values{"a": "1", "b": "${a}"})
	assert.Equal(t, "2", before.With("a", "2").Get("b"))
	assert.Equal(t, "1", before.Get("b"))
}

func TestPrintingShowsNoValue(t *testing.T) {
	conf := holding("hunter2")
	assert.NotContains(t, fmt.Sprintf("%v %+v %#v %s %v", conf, conf, conf, conf, *conf), "hunter2")
}

func TestResourceManagers(t *testing.T) {
	const rm = "yarn.resourcemanager."
	ha := values{haEnabledKey: "true", haIDsKey: "b, a", rm + "hostname.a": "ha", rm + "hostname.b": "hb", rm + "address.b": " own:1 ", rm + "address": "unused:2"}
	for _, c := range []struct {
		settings values
		service  Service
		want     string
	}{
		{values{hostnameKey: "h"}, ServiceClient, "[{ h:8032}]"},
		{values{hostnameKey: "h"}, ServiceScheduler, "[{ h:8030}]"},
		{values{hostnameKey: "h"}, ServiceWeb, "[{ h:8088}]"},
		{values{hostnameKey: "h", "yarn.http.policy": "HTTPS_ONLY"}, ServiceWeb, "[{ h:8090}]"},
		{values{rm + "address": "bare"}, ServiceClient, "[{ bare:8032}]"},
		{values{rm + "address": "[::1]:5"}, ServiceClient, "[{ [::1]:5}]"},
		{values{rm + "webapp.address": "http://h:5"}, ServiceWeb, "[{ h:5}]"},
		{ha, ServiceClient, "[{b own:1} {a ha:8032}]"},
		{ha, ServiceScheduler, "[{b hb:8030} {a ha:8030}]"},
	} {
		got, err := New(c.settings).ResourceManagers(c.service)
		require.NoError(t, err)
		assert.Equal(t, c.want, fmt.Sprint(got))
	}
	for fault, settings := range map[string]values{
		"lists no ResourceManager":                {haEnabledKey: "true"},
		"neither yarn.resourcemanager.hostname.a": {haEnabledKey: "true", haIDsKey: "a"},
		`"h:port" is not a host:port address`:     {rm + "address": "h:port"},
		"99999 is not a port":                     {rm + "address": "h:99999"},
		"${rm.host} has no value":                 {hostnameKey: "${rm.host}"},
		"form a cycle":                            {hostnameKey: "${a}", "a": "${b}", "b": "${a}"},
	} {
		_, err := New(settings).ResourceManagers(ServiceClient)
		assert.ErrorContains(t, err, fault)
	}
}

func TestForContainersHoldsClientSettingsAndNoSecret(t *testing.T) {
	t.Setenv("DB_PASSWORD", "hunter2")
	conf, err := LoadDir(writeFiles(t, only(site(
		prop(hostnameKey, "rm"), prop("dfs.namenode.http-address.ns.a", "nn:1"),
		prop("hadoop.security.sensitive-config-keys", `pin$, (`),
		prop("yarn.nodemanager.admin-env", "X=hunter2"), prop("fs.s3a.secret.key", "hunter2"),
		prop("dfs.webhdfs.oauth2.refresh.token", "hunter2"), prop("yarn.client.pin", "hunter2"),
		prop("yarn.log.server.url", "http://u:${fs.s3a.secret.key}@h"),
	))))
	require.NoError(t, err)
	shipped := conf.With("my.colour", "red").With("my.apiKey", "hunter2").With("my.db", "${env.DB_PASSWORD}").ForContainers()

	assert.NotContains(t, fmt.Sprint(shipped), "hunter2")
	assert.Subset(t, shipped, values{
		"yarn.resourcemanager.scheduler.address": "rm:8030", "dfs.namenode.http-address.ns.a": "nn:1", "my.colour": "red",
		haEnabledKey: "false", "hadoop.security.token.service.use_ip": "true",
	})
	assert.NotContains(t, shipped, "dfs.namenode.http-address")
}
