//go:build hadoop

package secure

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/test/real/logcheck"
)

func TestFollowWithKerberos(t *testing.T) {
	rm := connect(t, config(t), client.Options{Credentials: login(t, "alice")})
	logcheck.Job{Cluster: cluster(t), RM: rm, Env: []string{"KRB5CCNAME=" + kinit(t, "alice")}, Cross: true}.Follow(t)
}

func TestDoctorWithKerberos(t *testing.T) {
	c := cluster(t)
	doctor := c.Command(t, c.Build(t, "cmd/yarnkit"), "doctor")
	doctor.Env = append(doctor.Env, "KRB5CCNAME="+kinit(t, "alice"))
	output, err := doctor.CombinedOutput()
	require.NoError(t, err, "%s", output)
	require.Contains(t, string(output), "alice, with Kerberos as alice@")
	require.Contains(t, string(output), "logs are aggregated as TFile in hdfs://")
	t.Logf("\n%s", output)
}
