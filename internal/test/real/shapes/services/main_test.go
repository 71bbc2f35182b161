//go:build hadoop

// Package services runs long-lived services through updates and faults, and beyond the life of their tokens.
package services

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/programs"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/internal/test/real/serving"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// tokenLife is the most that an HDFS token lives, however often it is renewed.
const tokenLife = 2 * time.Minute

// kdc is set once the cluster has started.
var kdc *hadoop.KDC

// shared has Kerberos, two ResourceManagers, HDFS with short-lived tokens, and three hosts. It keeps
// Hadoop's limit of two attempts, and takes ten minutes to miss a node.
//
// Nodes need a live token to fetch a new ApplicationMaster's files. The ResourceManager may get them
// one for alice, but not for bob, whose service therefore has only its keytab to rely on.
var shared = hadoop.Share(hadoop.Options{
	Name:  "services",
	Hosts: true,
	HA:    true,
	HDFS:  true,
	Nodes: make([]hadoop.Node, 3),
	Settings: hadoop.Settings{
		"dfs.replication": "1",
		"dfs.namenode.delegation.token.max-lifetime": fmt.Sprint(tokenLife.Milliseconds()),

		"yarn.resourcemanager.placement-constraints.handler": "scheduler",
		"yarn.resourcemanager.proxy-user-privileges.enabled": "true",
		"hadoop.proxyuser.yarn.hosts":                        "*",
		"hadoop.proxyuser.yarn.users":                        "alice",
	},
	Prepare: secure,
	Setup:   makeHomes,
})

func TestMain(m *testing.M) {
	if err := hadoop.Isolate(); err != nil {
		log.Fatal(err)
	}
	os.Exit(shared.Run(m))
}

// The other parts run while the first two services' tokens age. The lost node comes last, as it may be bob's, and stays dead.
func TestServices(t *testing.T) {
	reader, elder := startReader(t), startElder(t)
	t.Run("Hadoop's Yarnfiles", testYarnfiles)
	t.Run("stop, start and destroy", testLifeCycle)
	t.Run("frozen instances", testFrozenInstances)
	t.Run("no failed request", testNoFailedRequest)
	t.Run("a new ApplicationMaster after the first token", elder.test)
	t.Run("three token lives later", reader.test)
	t.Run("a lost node", testLostNode)
}

func secure(c *hadoop.Cluster) (err error) {
	if kdc, err = hadoop.Secure(c); err != nil {
		return err
	}
	c.Settings["dfs.data.transfer.protection"] = "authentication"
	return os.Setenv("KRB5_CONFIG", kdc.Config)
}

// makeHomes lets each user make a home folder.
func makeHomes(c *hadoop.Cluster) error {
	conf, confErr := yarnconf.LoadDir(c.ConfDir)
	superuser, loginErr := auth.FromKeytab("", kdc.Keytab("hdfs/"+c.Host))
	if err := errors.Join(confErr, loginErr); err != nil {
		return err
	}
	fsys, name, err := hadoopfs.Open(conf, "/user", hadoopfs.Options{Credentials: superuser})
	if err != nil {
		return err
	}
	defer fsys.Close()
	return fsys.MkdirAll(context.Background(), name, 0o777)
}

// newService returns a service of a user who has run kinit, and whose keytab lies beside the Yarnfile.
func newService(t *testing.T, user, name string) *serving.Service {
	t.Helper()
	c, cache := shared.Cluster(t), filepath.Join(t.TempDir(), "krb5cc")
	kdc.Kinit(t, user, cache)
	credentials, err := auth.FromKeytab("", kdc.Keytab(user))
	require.NoError(t, err)
	s := serving.New(t, programs.User{Cluster: c, Env: []string{"KRB5CCNAME=FILE:" + cache}}, rig.ClientAs(t, c, credentials), name)
	s.Copy(kdc.Keytab(user), "keytab")
	return s
}

// upload writes a file into the home folder of a service's owner.
func upload(t *testing.T, s *serving.Service, name, content string) {
	t.Helper()
	local := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(local, []byte(content), 0o600))
	s.Yarnkit(t, "fs", "put", local, name)
}
