//go:build hadoop

package hadoop

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
)

// ConfDirWith returns a copy of [Cluster.ConfDir] in which some settings differ. An empty value
// removes a setting.
func (c *Cluster) ConfDirWith(t testing.TB, changes Settings) string {
	t.Helper()
	dir, settings := t.TempDir(), Settings{}
	must(t, os.CopyFS(dir, os.DirFS(c.ConfDir)))
	for _, layer := range []Settings{c.Settings, changes} {
		for key, value := range layer {
			if settings[key] = value; value == "" {
				delete(settings, key)
			}
		}
	}
	must(t, writeSettings(dir, settings))
	return dir
}

// RunJavaShell runs Java's DistributedShell, which must succeed. It is the control that shows a
// cluster to be sound. It needs [Options.Hosts], and a cluster without Kerberos.
func (c *Cluster) RunJavaShell(t testing.TB, containers int) {
	t.Helper()
	lib, err := Jars(ShellVersion)
	must(t, err)
	p := c.Java("org.apache.hadoop.yarn.applications.distributedshell.Client",
		"-jar", filepath.Join(lib, "hadoop-yarn-applications-distributedshell-"+ShellVersion+".jar"),
		"-master_memory", "1024", "-num_containers", fmt.Sprint(containers), "-shell_command", "true")
	p.ConfDir = c.ConfDirWith(t, Settings{"yarn.application.classpath": "${test.conf.dir}," + lib + "/*"})
	p.Version, p.cluster = ShellVersion, nil // The cluster's class archives are another release's.
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	defer cancel()
	_, err = p.Output(ctx)
	must(t, err)
}

// javaHome is what a NodeManager needs in its environment to start Java's own applications.
func javaHome() (string, error) {
	java, err := exec.LookPath("java")
	if err == nil {
		java, err = filepath.EvalSymlinks(java)
	}
	return filepath.Dir(filepath.Dir(java)), err
}
