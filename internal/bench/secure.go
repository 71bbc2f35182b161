//go:build hadoop

package main

import (
	"context"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

// withKerberos gives a cluster Kerberos, and privacy for both calls and files. Clients use alice's ticket cache.
func withKerberos(options *hadoop.Options) {
	for i := range options.Nodes {
		options.Nodes[i].Host = "localhost"
	}
	privacy := hadoop.Settings{"dfs.data.transfer.protection": "privacy", "dfs.encrypt.data.transfer.cipher.suites": "AES/CTR/NoPadding"}
	var kdc *hadoop.KDC
	options.Prepare = func(c *hadoop.Cluster) (err error) {
		if kdc, err = hadoop.Secure(c); err != nil {
			return err
		}
		maps.Copy(c.Settings, privacy)
		for _, d := range c.Daemons() {
			maps.Copy(d.Settings, privacy)
		}
		for _, node := range c.NodeManagers { // A JVM does not read KRB5_CONFIG.
			node.Settings["yarn.nodemanager.admin-env"] += ",JAVA_TOOL_OPTIONS=-Djava.security.krb5.conf=" + kdc.Config
		}
		// Only the full compiler, which tests go without, uses the processor's instructions for AES.
		for _, d := range slices.Concat(c.DataNodes, c.NodeManagers) {
			d.Flags = append(d.Flags, "-XX:TieredStopAtLevel=4")
		}
		return nil
	}
	options.Setup = func(c *hadoop.Cluster) error {
		const shell, home = "org.apache.hadoop.fs.FsShell", "/user/alice"
		for _, args := range [][]string{{"-mkdir", "-p", home}, {"-chown", "alice", home}} {
			if _, err := c.AsSuperuser(shell, args...).Output(context.Background()); err != nil {
				return err
			}
		}
		c.Env = append(c.Env, "KRB5CCNAME="+filepath.Join(c.Dir, "krb5cc"))
		kinit := exec.Command("kinit", "-k", "-t", kdc.Keytab("alice"), "alice")
		kinit.Env = c.Environ()
		if out, err := kinit.CombinedOutput(); err != nil {
			return fmt.Errorf("kinit: %w\n%s", err, out)
		}
		return nil
	}
}
