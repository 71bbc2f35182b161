//go:build hadoop

package secure

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/format/manifest"
	"github.com/yarnkit/yarnkit/internal/test/faultnet"
	"github.com/yarnkit/yarnkit/internal/test/real/sample"
	"github.com/yarnkit/yarnkit/yarn"
)

// secrets maps each way of writing a secret to what it is.
type secrets map[string]string

func (s secrets) add(what string, value []byte) {
	goSyntax := fmt.Sprintf("%#v", value)
	for _, form := range []string{
		string(value), hex.EncodeToString(value), strings.Trim(fmt.Sprintf("%d", value), "[]"), strings.Trim(fmt.Sprintf("%q", value), `"`), goSyntax[len("[]byte"):],
	} {
		s[form] = what
	}
	// Inside longer base64 text, a value has one of three spellings.
	for offset := range 3 {
		groups := value[offset:][:(len(value)-offset)/3*3]
		s[base64.StdEncoding.EncodeToString(groups)], s[base64.URLEncoding.EncodeToString(groups)] = what, what
	}
}

func (s secrets) addTokens(file auth.TokenFile) {
	for _, token := range file.Tokens {
		s.add(token.String(), token.Password.Reveal())
	}
	for alias, secret := range file.Secrets {
		s.add(alias, secret.Reveal())
	}
}

func (s secrets) addKeytab(t *testing.T, path string) {
	keys, err := keytab.Load(path)
	require.NoError(t, err)
	for _, entry := range keys.Entries {
		s.add("a key of "+entry.Principal.String(), entry.Key.KeyValue)
	}
}

func (s secrets) foundIn(text string) (found []string) {
	for form, what := range s {
		if strings.Contains(text, form) {
			found = append(found, what)
		}
	}
	return found
}

func kinds(file auth.TokenFile) (kinds []string) {
	for token := range maps.Values(file.Tokens) {
		kinds = append(kinds, token.Kind)
	}
	return kinds
}

// The sample runs with a keytab and its most talkative logs, and is searched while its worker waits.
func TestARunningApplicationKeepsItsSecrets(t *testing.T) {
	c := cluster(t)
	observeAsAlice(t)
	gates := sample.NewGates(t)
	run := sample.StartWith(t, c, []string{noCache(t)}, "-debug", "-principal", "alice", "-keytab", kdc.Keytab("alice"), "-shell_command", gates.Command())
	gates.AwaitStarted(run, 1)
	master, workers := run.Containers()
	node, app := c.NodeManagers[0].Dir, run.App().String()
	workDir := func(id yarn.ContainerID) string {
		return filepath.Join(node, "local/usercache/alice/appcache", app, id.String())
	}

	known := secrets{}
	known.addKeytab(t, kdc.Keytab("alice"))
	texts := map[string]string{}
	for id, wantKinds := range map[yarn.ContainerID][]string{
		master.ID:     {yarn.TokenAMRM, yarn.TokenRMDelegation, yarn.TokenHDFSDelegation},
		workers[0].ID: {yarn.TokenHDFSDelegation},
	} {
		tokens, err := auth.ReadTokenFile(filepath.Join(workDir(id), "container_tokens"))
		require.NoError(t, err)
		assert.ElementsMatch(t, wantKinds, kinds(tokens))
		known.addTokens(tokens)
		require.NotEmpty(t, known.foundIn(auth.EncodeToken(slices.Collect(maps.Values(tokens.Tokens))[0])), "the search can find a token")

		logs, err := filepath.Glob(filepath.Join(node, "logs", app, id.String(), "*"))
		require.NoError(t, err)
		require.NotEmpty(t, logs)
		// The launch script holds the command line and the environment.
		for _, name := range append(logs, filepath.Join(workDir(id), "launch_container.sh")) {
			text, err := os.ReadFile(name)
			require.NoError(t, err)
			texts[name] = string(text)
		}
	}

	staged, err := openHDFS(t, login(t, "alice")).Open(patiently(t), path.Join(stagingDir(run.App()), manifest.Name), 0, -1)
	require.NoError(t, err)
	defer staged.Close()
	listing, err := io.ReadAll(staged)
	require.NoError(t, err)
	texts["the manifest"] = string(listing)
	assert.NotContains(t, texts["the manifest"], manifest.KeytabName, "it lists the files that workers may be given")

	onNode, err := os.Stat(filepath.Join(workDir(master.ID), manifest.KeytabName))
	require.NoError(t, err)
	assert.Zero(t, onNode.Mode().Perm()&0o077, "the keytab's mode on the node")
	assert.NotContains(t, texts[filepath.Join(workDir(workers[0].ID), "launch_container.sh")], manifest.KeytabName)
	assert.NoFileExists(t, filepath.Join(workDir(workers[0].ID), manifest.KeytabName))
	assertOnlyAliceReadsTheStagedKeytab(t, run.App())

	gates.Finish(run, 1)
	texts["the submitter's output"] = run.Stdout() + run.Stderr()
	texts["the report"] = fmt.Sprintf("%#v", run.Report())
	for name, text := range texts {
		assert.Empty(t, known.foundIn(text), name)
	}
}

func assertOnlyAliceReadsTheStagedKeytab(t *testing.T, id yarn.ApplicationID) {
	owner := openHDFS(t, login(t, "alice"))
	var staged []string
	var walk func(dir string)
	walk = func(dir string) {
		entries, err := owner.ReadDir(patiently(t), dir)
		require.NoError(t, err)
		for _, entry := range entries {
			if name := path.Join(dir, entry.Name); entry.IsDir() {
				walk(name)
			} else if strings.Contains(name, "keytab") {
				staged = append(staged, name)
				assert.Equal(t, fs.FileMode(0o600), entry.Mode)
			}
		}
	}
	walk(stagingDir(id))
	require.Len(t, staged, 1)
	_, err := openHDFS(t, login(t, "bob")).Stat(patiently(t), staged[0])
	assert.ErrorIs(t, err, fs.ErrPermission)
}

func TestClientsAndTheirErrorsPrintNoSecrets(t *testing.T) {
	alice, holder := login(t, "alice"), tokenOnly(t)
	issuer := openHDFS(t, alice).(hadoopfs.TokenIssuer)
	hdfsToken, err := issuer.DelegationToken(patiently(t), "yarn")
	require.NoError(t, err)
	holder.AddToken(hdfsToken)
	rmToken, _ := holder.Token(yarn.TokenRMDelegation)
	known := secrets{}
	known.addKeytab(t, kdc.Keytab("alice"))
	known.addTokens(holder.TokenFile())

	var log bytes.Buffer
	logger := slog.New(slog.NewJSONHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	network := faultnet.New(nil)
	openBy := func(transport string) hadoopfs.FS {
		conf := config(t).With("yarnkit.hdfs.transport", transport).With("yarnkit.hdfs.max-wait", "1")
		fsys, _, err := hadoopfs.Open(conf, "/", hadoopfs.Options{Credentials: holder, Logger: logger, Dial: network.Dial})
		require.NoError(t, err)
		t.Cleanup(func() { fsys.Close() })
		return fsys
	}
	fsys, native := openBy("webhdfs"), openBy("native")
	owner := connect(t, config(t), client.Options{Credentials: alice, Logger: logger})
	byToken := connect(t, config(t), client.Options{Credentials: holder, Logger: logger})

	values := []any{alice, holder, holder.Tokens(), holder.TokenFile(), owner.Options(), byToken.Options(), issuer, fsys, native}
	fails := func(_ any, err error) {
		require.Error(t, err)
		values = append(values, err)
	}
	fails(owner.RenewToken(patiently(t), rmToken))
	fails(issuer.RenewToken(patiently(t), hdfsToken))
	fails(fsys.Stat(patiently(t), "/missing"))
	network.Refuse(cluster(t).DataNode.WebAddress) // the URL that redirects there holds the token
	fails(nil, fsys.Create(patiently(t), "/user/alice/unwritten", strings.NewReader("text"), 0o600))
	network.Refuse(cluster(t).DataNode.Address)
	fails(nil, native.Create(patiently(t), "/user/alice/unwritten", strings.NewReader("text"), 0o600))
	require.NoError(t, owner.CancelToken(patiently(t), rmToken))
	require.NoError(t, issuer.CancelToken(patiently(t), hdfsToken))
	fails(openBy("native").Stat(patiently(t), "/"))
	fails(byToken.Metrics(patiently(t)))
	fails(fsys.Stat(patiently(t), "/"))

	for _, value := range append(values, owner, byToken) {
		logger.Info("value", "value", value)
		assert.Empty(t, known.foundIn(fmt.Sprintf("%[1]v %+[1]v %#[1]v %[1]s %[1]q %[1]x", value)), "%T", value)
	}
	assert.Empty(t, known.foundIn(log.String()), "the log")
}
