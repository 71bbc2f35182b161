//go:build hadoop

package basic

import (
	"context"
	"errors"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/real/programs"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func TestEveryUserNameThatHadoopTakes(t *testing.T) {
	c := cluster(t)
	conf, err := yarnconf.LoadDir(c.ConfDir)
	require.NoError(t, err)
	superuser, _, err := hadoopfs.Open(conf, "/", hadoopfs.Options{})
	require.NoError(t, err)
	t.Cleanup(func() { superuser.Close() })

	for given, short := range map[string]string{"700123": "700123", "ann.lee@corp.test": "ann.lee", "zoë+ci$": "zoë+ci$"} {
		t.Run(given, func(t *testing.T) {
			t.Parallel()
			home := path.Join("/user", short)
			require.NoError(t, superuser.MkdirAll(t.Context(), home, 0o777))
			t.Cleanup(func() { assert.NoError(t, superuser.RemoveAll(context.Background(), home)) })
			env := "HADOOP_USER_NAME=" + given

			java := c.Java("org.apache.hadoop.fs.FsShell", "-touchz", "by-java")
			java.Env = append(java.Env, env)
			java.Run(t)
			assert.Equal(t, short+"\n", programs.User{Cluster: c, Env: []string{env}}.Run(t, "examples/distributedshell", "--", "printenv", "USER"))

			byJava, javaErr := superuser.Stat(t.Context(), path.Join(home, "by-java"))
			staging, stagingErr := superuser.Stat(t.Context(), path.Join(home, ".yarnkit-staging"))
			require.NoError(t, errors.Join(javaErr, stagingErr))
			assert.Equal(t, []string{short, short}, []string{byJava.Owner, staging.Owner})
		})
	}
}
