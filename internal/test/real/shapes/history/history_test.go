//go:build hadoop

package history

import (
	"fmt"
	"maps"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/test/hadoop"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/internal/web"
	"github.com/yarnkit/yarnkit/internal/web/timeline"
	"github.com/yarnkit/yarnkit/yarn"
)

func named(c *hadoop.Cluster, name string) user {
	return user{c, auth.New(name), []string{"HADOOP_USER_NAME=" + name}, c.ConfDir}
}

func TestWithoutKerberos(t *testing.T) {
	c := hadoop.Start(t, options("history"))
	alice, node := named(c, "alice"), c.NodeManagers[0]
	require.NoError(t, user{Cluster: c, confDir: c.ConfDir}.hdfs(t).MkdirAll(t.Context(), "/user", 0o777))

	var rolled finished
	for _, format := range []struct {
		name string
		next hadoop.Settings
	}{
		{"IFile", hadoop.Settings{keyFormats: "TFile,IndexedFormat"}},
		{"TFile", hadoop.Settings{"yarn.log-aggregation-enable": "false"}},
	} {
		t.Run(format.name, func(t *testing.T) {
			sample := alice.runSample(t)
			t.Run("store closed", func(t *testing.T) { alice.withoutStore(t).readsThroughHistory(t, sample) })
			t.Run("store denied", func(t *testing.T) { named(c, "bob").readsThroughHistory(t, sample) })
			t.Run("rolling", func(t *testing.T) { rolled = alice.checkRolling(t) })
			if alice.writesIFile() {
				t.Run("forgotten", func(t *testing.T) { alice.checkForgotten(t, sample) })
			}
			t.Run("damaged", func(t *testing.T) { alice.checkDamage(t, sample) })
			if !alice.writesIFile() {
				t.Run("sample, store closed", func(t *testing.T) {
					assert.Contains(t, alice.withoutStore(t).samplePrints(t), "result\n")
					closed := hadoop.FreeAddress("127.0.0.1")
					printed := alice.withoutStore(t, hadoop.Settings{"yarn.log.server.web-service.url": "http://" + closed}).samplePrints(t)
					assert.Contains(t, printed, "output is missing: finding the aggregated logs")
					assert.Regexp(t, "output is missing: reading through the history server: .*"+closed, printed)
					assert.Contains(t, printed, "but some output is missing")
				})
			}
			t.Run("upload in progress", alice.checkUploadInProgress)
		})
		node.Set(t, format.next)
		node.Start(t)
	}

	t.Run("failed and forgotten", func(t *testing.T) {
		assert.Contains(t, alice.yarnkit(t, 3, "wait", rolled.ID.String()), "FAILED")
		assert.Contains(t, alice.yarnkit(t, 5, "status", yarn.ApplicationID{Cluster: 1, Seq: 1}.String()), "no record of it either")
	})
	t.Run("forgotten, with its logs still on the node", func(t *testing.T) {
		u := alice.with(t, hadoop.Settings{"yarn.log-aggregation-enable": "false"})
		output, err := u.command(t, "examples/distributedshell", "--", "echo", "kept").CombinedOutput()
		require.NoError(t, err, "%s", output)
		id := submitted(t, string(output))
		u.forget(t, id)
		assert.Equal(t, "kept\n", u.yarnkit(t, 0, "logs", "--raw", "--workers", id.String()))
	})
}

func TestWithKerberos(t *testing.T) {
	const service = "yarn.timeline-service."
	var kdc *hadoop.KDC
	opts := options("history-secure")
	opts.Settings["yarn.acl.enable"], opts.Settings["yarn.admin.acl"] = "true", "yarn"
	opts.Prepare = func(c *hadoop.Cluster) (err error) {
		c.AddTimelineServer()
		if kdc, err = hadoop.Secure(c); err != nil {
			return err
		}
		c.Settings[service+"principal"] = "yarn/_HOST@" + hadoop.Realm
		c.Settings[service+"http-authentication.type"] = "kerberos"
		c.Settings["dfs.data.transfer.protection"] = "authentication" // Java's client must be told.
		maps.Copy(c.TimelineServer.Settings, hadoop.Settings{
			service + "keytab": kdc.Keytab("yarn/localhost"),
			service + "http-authentication.kerberos.principal": "HTTP/localhost@" + hadoop.Realm,
			service + "http-authentication.kerberos.keytab":    kdc.Keytab("HTTP/localhost"),
		})
		// The node makes the log folder, and the Timeline Server reads it.
		c.NameNode.Settings["dfs.permissions.superusergroup"] = "daemons"
		c.NameNode.Settings["hadoop.user.group.static.mapping.overrides"] = "yarn=daemons"
		t.Setenv("KRB5_CONFIG", kdc.Config)
		return nil
	}
	c := hadoop.Start(t, opts)
	login := func(principal string) user {
		credentials, err := auth.FromKeytab("", kdc.Keytab(principal))
		require.NoError(t, err)
		cache := filepath.Join(t.TempDir(), "krb5cc")
		kdc.Kinit(t, principal, cache)
		return user{c, credentials, []string{"KRB5CCNAME=" + cache}, c.ConfDir}
	}
	require.NoError(t, login("hdfs/localhost").hdfs(t).MkdirAll(t.Context(), "/user", 0o777))

	alice := login("alice")
	sample := alice.runSample(t)
	alice.checkForgotten(t, sample)
	assert.Regexp(t, `(?s)aggregated as IndexedFormat.*ok +history`, alice.yarnkit(t, 0, "doctor"))
	assert.Contains(t, alice.withoutStore(t).yarnkit(t, 0, "doctor"), "read through the history server")

	// The owner's name comes from the Timeline Server.
	login("yarn/localhost").reads(t, sample.ID, sample.logs)
	// It does not name the containers to somebody who may not view the application.
	bob := login("bob")
	got, gaps := bob.read(t, sample.ID, everything)
	assert.Empty(t, got)
	assert.Contains(t, reasons(gaps), applogs.ReasonDenied, "%v", gaps)
	t.Log(gaps)

	t.Run("lost in a restart", func(t *testing.T) {
		report, err := alice.client(t).Submit(patiently(t), yarn.SubmissionContext{MasterResource: rig.Small, Master: rig.Sleep})
		require.NoError(t, err)
		rig.MasterContainer(t, alice.client(t), rig.First(report.ID))
		// The ResourceManager tells the Timeline Server in the background.
		conf := alice.client(t).Config()
		pages, err := web.New(conf, caller.Options(alice.client(t).Options()))
		require.NoError(t, err)
		defer pages.Close()
		rig.Until(t, func(c *assert.CollectT) {
			recalled, _ := timeline.New(conf, pages).Recall(t.Context(), report.ID, yarn.ErrApplicationNotFound)
			assert.Equal(c, yarn.AppAccepted, recalled.State)
		})
		c.ResourceManagers[0].Restart(t)
		assert.Regexp(t, `(?s)State +ACCEPTED.*never heard how it ended`, alice.yarnkit(t, 5, "status", report.ID.String()))
	})
	t.Run("history server down", func(t *testing.T) {
		c.TimelineServer.Kill(t)
		for _, command := range []string{"status", "wait"} {
			assert.Contains(t, alice.yarnkit(t, 6, command, sample.ID.String()), c.TimelineServer.WebAddress)
		}
		alice.reads(t, sample.ID, sample.logs)
		assert.Regexp(t, `(?s)finding the aggregated logs.*Timeline Server`, alice.withoutStore(t).yarnkit(t, 8, "logs", sample.ID.String()))
		assert.Contains(t, bob.yarnkit(t, 6, "logs", sample.ID.String()), "nor does the user bob have")
	})
}

func (u user) checkForgotten(t *testing.T, app finished) {
	u.forget(t, app.ID)
	rm, id := u.client(t), app.ID.String()

	attached, err := appsubmit.Attach(patiently(t), rm, app.ID)
	require.NoError(t, err)
	got, err := attached.Wait(patiently(t))
	assert.NoError(t, err)
	essentials := func(r yarn.ApplicationReport) []any {
		return []any{r.ID, r.Name, r.Type, r.User, r.Queue, r.Tags, r.State, r.FinalStatus, r.Diagnostics, r.Progress, r.Attempt, r.Partition, r.Submitted, r.Finished}
	}
	assert.Equal(t, essentials(app.ApplicationReport), essentials(got))

	status := u.java(t, "ApplicationCLI", "application", "-status", id)
	for label, value := range map[string]any{
		"Application-Name": got.Name, "Application-Type": got.Type, "User": got.User, "Queue": got.Queue, "State": got.State,
		"Final-State": got.FinalStatus, "Start-Time": got.Submitted.UnixMilli(), "Finish-Time": got.Finished.UnixMilli(),
	} {
		assert.Contains(t, status, fmt.Sprintf("\t%s : %v\n", label, value))
	}

	assert.Regexp(t, `State +SUCCEEDED`, u.yarnkit(t, 0, "status", id))
	assert.Equal(t, "SUCCEEDED\n", u.yarnkit(t, 0, "wait", id))
	assert.Equal(t, "SUCCEEDED\n", u.yarnkit(t, 0, "kill", id))
	assert.Contains(t, u.yarnkit(t, 0, "logs", "--workers", "--tail", "8", id), "2 20000\n")

	// After that long, the logs are no longer looked for on the node.
	time.Sleep(time.Until(app.Finished.Add(patience)))
	u.reads(t, app.ID, app.logs)
	u.withoutStore(t).readsThroughHistory(t, app)
}
