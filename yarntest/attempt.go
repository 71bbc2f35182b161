package yarntest

import (
	"cmp"
	"crypto/rand"
	"strconv"
	"testing"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/format/manifest"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

// Application describes an application for which the test itself acts as the ApplicationMaster.
type Application struct {
	// Name and User default to "test", and Queue to "default".
	Name, User, Queue string
	// Partition is used for requests that name no partition.
	Partition yarn.Partition
	// KeepContainers hands running containers from one attempt to the next.
	KeepContainers bool
}

// Attempt is what an ApplicationMaster would find in its container.
type Attempt struct {
	ID     yarn.AttemptID
	Config *yarnconf.Config
	// Credentials hold the attempt's token, and the application's secret as appsubmit makes it.
	Credentials *auth.Credentials
}

// NewAttempt submits an application and returns its first attempt, for the test
// to register. The ResourceManager treats it as a managed ApplicationMaster that
// takes no room on any node, and may fail any number of times.
func (c *Cluster) NewAttempt(t testing.TB, app Application) *Attempt {
	t.Helper()
	secret := make([]byte, 32)
	_, _ = rand.Read(secret) // it never fails
	tokens := auth.TokenFile{Secrets: map[string]yarn.Secret{manifest.SecretAlias: yarn.NewSecret(secret)}}
	spec := &protocol.ApplicationSubmissionContext{
		AmContainerSpec:                         &protocol.ContainerLaunchContext{Tokens: tokens.Marshal()},
		ApplicationName:                         new(cmp.Or(app.Name, "test")),
		Queue:                                   new(cmp.Or(app.Queue, "default")),
		KeepContainersAcrossApplicationAttempts: &app.KeepContainers,
	}
	if app.Partition != "" {
		spec.NodeLabelExpression = new(app.Partition.Label())
	}
	id, err := c.daemons.SubmitStandIn(cmp.Or(app.User, "test"), spec)
	if err != nil {
		t.Fatalf("submitting an application: %v", err)
	}
	return c.CurrentAttempt(t, id)
}

// CurrentAttempt returns the latest attempt of an application from
// [Cluster.NewAttempt]: after [Cluster.CrashMaster], the one that takes over.
func (c *Cluster) CurrentAttempt(t testing.TB, app yarn.ApplicationID) *Attempt {
	t.Helper()
	id, credentials, err := c.daemons.CurrentAttempt(app)
	if err != nil {
		t.Fatal(err)
	}
	return &Attempt{ID: id, Config: c.masterConfig(app), Credentials: credentials}
}

// masterConfig adds what appsubmit's manifest would tell an ApplicationMaster.
func (c *Cluster) masterConfig(app yarn.ApplicationID) *yarnconf.Config {
	return c.conf.With(manifest.KeepContainersKey, strconv.FormatBool(c.daemons.KeepsContainers(app)))
}
