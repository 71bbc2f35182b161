package failover

import (
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/rpc"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const proxy = "node:8049"

var proxied = single.With(proxyKeys[0], "true")

// startStranger starts a daemon that did not issue the token.
func (r *rig) startStranger(address string) {
	server := rpc.NewServer(rpc.ServerOptions{Password: func([]byte) ([]byte, error) {
		return nil, &yarn.RemoteError{Class: "org.apache.hadoop.security.token.SecretManager$InvalidToken", Message: "Invalid AMRMToken"}
	}})
	r.t.Cleanup(server.Close)
	r.listen(address, server.ServeConn)
}

// heartbeats returns a function that makes one call over a new route from the host node.
func (r *rig) heartbeats(conf *yarnconf.Config, node string) func() error {
	route, err := SchedulerRoute(conf, node, anyToken, r.options())
	require.NoError(r.t, err)
	r.t.Cleanup(func() { assert.NoError(r.t, route.Close()) })
	return func() error {
		_, err := protocol.NewApplicationMasterProtocolClient(route).Allocate(r.t.Context(), new(protocol.AllocateRequest))
		return err
	}
}

func TestTheRouteFindsTheIssuerOfTheTokenAndStaysWithIt(t *testing.T) {
	for issuer, stranger := range map[string]string{proxy: scheduler1, scheduler1: proxy} {
		synctest.Test(t, func(t *testing.T) {
			r := newRig(t)
			r.startStranger(stranger)
			heartbeat := r.heartbeats(proxied, "node")
			time.AfterFunc(time.Minute, func() { r.start(issuer) })
			require.NoError(t, heartbeat(), "the issuer starts late")
			assert.Equal(t, []string{issuer + " allocate t"}, r.received())

			r.listen(stranger, nil)
			r.startStranger(issuer)
			r.Cut()
			synctest.Wait()
			start := time.Now()
			require.ErrorIs(t, heartbeat(), yarn.ErrInvalidToken, "the attempt is over")
			assert.Less(t, time.Since(start), time.Second)
		})
	}
}

func TestARouteThatAllRefuseNamesEachDaemon(t *testing.T) {
	r := newRig(t)
	r.startStranger(proxy)
	r.startStranger(scheduler1)
	err := r.heartbeats(proxied, "node")()
	assert.ErrorIs(t, err, yarn.ErrInvalidToken)
	assert.ErrorContains(t, err, "AMRMProxy at "+proxy)
	assert.ErrorContains(t, err, "ResourceManager at "+scheduler1)
}

func TestTheProxyIsTriedOnlyWhereOneRuns(t *testing.T) {
	r := newRig(t, proxy, scheduler1)
	require.NoError(t, r.heartbeats(single, "node")())
	require.NoError(t, r.heartbeats(proxied, "")())
	require.NoError(t, r.heartbeats(single.With(proxyKeys[1], "true"), "node")())
	assert.Equal(t, []string{scheduler1 + " allocate t", scheduler1 + " allocate t", proxy + " allocate t"}, r.received())
}

func TestTheNodesOwnResourceManagerIsTriedWhenTheSubmitterNamedTheProxy(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "yarn-site.xml"), []byte(`<configuration>
		<property><name>yarn.nodemanager.amrmproxy.enabled</name><value>true</value></property>
		<property><name>yarn.resourcemanager.hostname</name><value>rm1</value></property>
	</configuration>`), 0o600))
	conf, err := yarnconf.LoadDir(dir)
	require.NoError(t, err)
	r := newRig(t, scheduler1)
	r.startStranger(proxy)
	r.startStranger("localhost:8049")
	require.NoError(t, r.heartbeats(conf.With("yarn.resourcemanager.scheduler.address", "localhost:8049"), "node")())
	assert.Equal(t, []string{scheduler1 + " allocate t"}, r.received())
}

func TestProxyAddress(t *testing.T) {
	for setting, want := range map[string]string{
		"": proxy, "0.0.0.0": proxy, " 0.0.0.0:9000\n": "node:9000", "[::]:9000": "node:9000", //nolint:gocritic // The spaces are as people type them.
		"localhost:9000": "localhost:9000", "inner": "inner:8049",
	} {
		assert.Equal(t, want, proxyAddress(single.With(proxyAddressKey, setting), "node"), "%q", setting)
	}
}
