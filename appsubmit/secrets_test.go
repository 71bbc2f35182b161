package appsubmit_test

import (
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/appsubmit"
	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/format/manifest"
	"github.com/yarnkit/yarnkit/internal/test/authority"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarntest"
)

func keytabOf(t *testing.T, user string) appsubmit.Keytab {
	t.Helper()
	table := keytab.New()
	require.NoError(t, table.AddEntry(user, "LAB.TEST", "password", time.Now(), 1, etypeID.AES256_CTS_HMAC_SHA1_96))
	content, err := table.Marshal()
	require.NoError(t, err)
	t.Setenv("KRB5_CONFIG", writeFile(t, "krb5.conf", "[libdefaults]\ndefault_realm = LAB.TEST\n"))
	return appsubmit.Keytab{Principal: user + "@LAB.TEST", Path: writeFile(t, "keys", string(content))}
}

func (r *rig) manifest(app *appsubmit.App) string {
	r.t.Helper()
	text, err := os.ReadFile(filepath.Join(r.staging, app.ID().String(), manifest.Name))
	require.NoError(r.t, err)
	return string(text)
}

func TestAKeytabIsOwnerOnlyAndGoesToTheApplicationMasterAlone(t *testing.T) {
	r := newRig(t, yarntest.Options{})
	release := r.HoldGrants()
	spec := appsubmit.Spec{Master: appsubmit.Master{Executable: appsubmit.Self, Args: []string{manifest.KeytabName}}, Keytab: keytabOf(t, "ada")}
	app, sent := r.wire(spec)

	staged := sent.GetAmContainerSpec().GetLocalResources()[1]
	require.Equal(t, manifest.KeytabName, staged.GetKey())
	info, err := os.Stat(staged.GetValue().GetResource().GetFile())
	require.NoError(t, err)
	assert.Equal(t, fs.FileMode(0o600), info.Mode())
	assert.NotContains(t, r.manifest(app), info.Name())

	release()
	report, err := app.Wait(t.Context())
	require.NoError(t, err)
	var got seen
	require.NoError(t, json.Unmarshal([]byte(report.Diagnostics), &got))
	assert.NotEmpty(t, got.Contents[manifest.KeytabName])
	assert.Equal(t, "ada@LAB.TEST", got.Container.Principal)
	assert.NotContains(t, fileNames(slices.Concat(got.Container.Files, app.Files())), manifest.KeytabName)
}

func TestKeytabsThatWouldReachTheWrongHandsAreRefused(t *testing.T) {
	spec := withFiles()
	spec.Keytab = keytabOf(t, "ada")
	assert.ErrorContains(t, submitOffline(t, auth.New("bob"), "", spec), "is for ada, but the application is submitted as bob")
	assert.ErrorContains(t, submitOffline(t, auth.New("ada").Proxy("bob"), "", spec), "proxy user")
	spec.Files = []appsubmit.File{{Path: spec.Keytab.Path}}
	assert.ErrorContains(t, submitOffline(t, auth.New("ada"), "", spec), "also among the Files")
}

func TestHeldTokensArePassedOnAndOutliveTheApplication(t *testing.T) {
	r := newRig(t, yarntest.Options{Run: idle})
	hdfs := yarn.Token{Kind: yarn.TokenHDFSDelegation, Service: "nn:1", Identifier: []byte("id"), Password: yarn.NewSecret([]byte("hunter2"))}
	r.credentials.AddToken(hdfs)
	r.credentials.AddToken(yarn.Token{Kind: yarn.TokenAMRM, Identifier: []byte("the parent's")})
	app, sent := r.wire(withFiles())

	given, err := auth.ParseTokenFile(sent.GetAmContainerSpec().GetTokens())
	require.NoError(t, err)
	assert.Equal(t, []yarn.Token{hdfs}, slices.Collect(maps.Values(given.Tokens)))
	assert.False(t, sent.GetCancelTokensWhenComplete())
	assert.NotContains(t, fmt.Sprintf("%v %+v %#v", app, app, app), "hunter2")
}

func TestEachApplicationHasASecretOfItsOwnThatWorkersShare(t *testing.T) {
	r := newRig(t, yarntest.Options{InMemory: true})
	secret := func() []byte {
		credentials, err := r.submit(appsubmit.Spec{Unmanaged: true}).MasterCredentials(t.Context())
		require.NoError(t, err)
		forWorkers := credentials.WorkerTokenFile()
		r.credentials.AddTokenFile(forWorkers) // The next submitter is a worker of this application.
		return forWorkers.Secrets[manifest.SecretAlias].Reveal()
	}
	parent, child := secret(), secret()
	assert.Len(t, parent, 32)
	assert.NotEqual(t, parent, child)
}

func TestTheManifestHoldsCertificatesButNoSecret(t *testing.T) {
	certificate, key := authority.New().PEM(), string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: []byte("x")}))
	r := newRig(t, yarntest.Options{Run: idle, Settings: map[string]string{
		"my.password":         "hunter2",
		"yarnkit.tls.ca-file": writeFile(t, "ca.pem", key+certificate),
	}})
	text := r.manifest(r.submit(withFiles()))
	m, err := manifest.Read(strings.NewReader(text))
	require.NoError(t, err)
	assert.Equal(t, certificate, m.Settings["yarnkit.tls.ca-pem"])
	assert.NotContains(t, m.Settings, "yarnkit.tls.ca-file")
	assert.NotContains(t, text, "hunter2")
}
