package tokens

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/keytab"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/test/conformance/filesystem/flat"
	"github.com/yarnkit/yarnkit/yarn"
	"github.com/yarnkit/yarnkit/yarnconf"
)

const day = 24 * time.Hour

// nameNode issues tokens that last a day from each renewal, and a week at most.
type nameNode struct {
	hadoopfs.TokenIssuer
	mu       sync.Mutex
	down     error
	expiries map[string]time.Time
}

func (n *nameNode) DelegationToken(context.Context, string) (yarn.Token, error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	issued := time.Now().Format(time.RFC3339Nano)
	n.expiries[issued] = time.Now().Add(day)
	return yarn.Token{Kind: yarn.TokenHDFSDelegation, Service: "nn:8020", Identifier: []byte(issued)}, n.down
}

func (n *nameNode) RenewToken(_ context.Context, token yarn.Token) (time.Time, error) {
	issued, err := time.Parse(time.RFC3339Nano, string(token.Identifier))
	if err != nil || !n.accepts(token) {
		return time.Time{}, errors.New("expired")
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	expiry := time.Now().Add(min(day, time.Until(issued.Add(7*day))))
	n.expiries[string(token.Identifier)] = expiry
	return expiry, nil
}

func (n *nameNode) accepts(token yarn.Token) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	return time.Now().Before(n.expiries[string(token.Identifier)])
}

func (n *nameNode) fail(err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.down = err
}

func TestLaunchesHaveALiveTokenForAMonthThroughAnOutage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log bytes.Buffer
		n := &nameNode{expiries: map[string]time.Time{}}
		s := &supply{issuer: n, credentials: auth.New("alice"), logger: slog.New(slog.NewTextHandler(&log, nil))}
		ctx, stop := context.WithCancel(t.Context())
		go s.run(ctx)
		time.AfterFunc(10*day-time.Hour, func() { n.fail(errors.New("connection refused")) })
		time.AfterFunc(10*day+6*time.Hour, func() { n.fail(nil) })

		synctest.Wait()
		first := s.credentials.Tokens()[0]
		for age := time.Duration(0); age < 30*day; age += time.Hour {
			tokens := s.credentials.Tokens()
			require.Len(t, tokens, 1)
			require.True(t, n.accepts(tokens[0]), "the token for a launch after %v", age)
			require.Equal(t, age < 7*day, n.accepts(first), "the first worker's token after %v", age)
			time.Sleep(time.Hour)
		}
		stop()
		synctest.Wait()
		assert.LessOrEqual(t, len(s.issued), 15)
		assert.Contains(t, log.String(), `WARN msg="could not refresh a delegation token; retrying"`)
	})
}

func TestAFileSystemWithoutSecurityIsAskedOnce(t *testing.T) {
	n := &nameNode{expiries: map[string]time.Time{}, down: errors.ErrUnsupported}
	(&supply{issuer: n, credentials: auth.New("alice")}).run(t.Context())
	assert.Len(t, n.expiries, 1)
}

func TestNothingRunsWithoutAKeytab(t *testing.T) {
	k := Start(yarnconf.New(map[string]string{"fs.defaultFS": "hdfs://nn:8020"}), caller.Options{Credentials: auth.New("alice")})
	assert.Nil(t, k)
	k.Close()
}

func TestEachFileSystemBehindAViewOrARegisteredSchemeIsKeptFresh(t *testing.T) {
	table := keytab.New()
	require.NoError(t, table.AddEntry("alice", "LAB.TEST", "password", time.Now(), 1, etypeID.AES256_CTS_HMAC_SHA1_96))
	keys, err := table.Marshal()
	dir := t.TempDir()
	require.NoError(t, errors.Join(err, os.WriteFile(dir+"/keys", keys, 0o600),
		os.WriteFile(dir+"/krb5.conf", []byte("[libdefaults]\ndefault_realm = LAB.TEST\n"), 0o600)))
	t.Setenv("KRB5_CONFIG", dir+"/krb5.conf")
	credentials, err := auth.FromKeytab("alice@LAB.TEST", dir+"/keys")
	require.NoError(t, err)

	synctest.Test(t, func(t *testing.T) {
		k := Start(yarnconf.New(map[string]string{
			flat.KeyDir: dir, FileSystemsKey: "flat://named/,flat://one/", "fs.defaultFS": "viewfs://c",
			"fs.viewfs.mounttable.c.link./a": "flat://one/a", "fs.viewfs.mounttable.c.link./b": "flat://two/b",
		}), caller.Options{Credentials: credentials})
		defer k.Close()
		synctest.Wait()
		assert.Equal(t, "[token(FLAT named) token(FLAT one) token(FLAT two)]", fmt.Sprint(credentials.Tokens()))
	})
}
