package ccache

import (
	"bytes"
	"encoding/binary"
	"io"
	"os"
	"os/user"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarn"
)

func number(n int) string { return string(binary.BigEndian.AppendUint32(nil, uint32(n))) }

func counted(text string) string { return number(len(text)) + text }

func principalRecord(parts ...string) string {
	record := number(1) + number(len(parts)) + counted("R")
	for _, part := range parts {
		record += counted(part)
	}
	return record
}

var credentialRecord = principalRecord("alice") + principalRecord("krbtgt", "R") + "\x00\x12" + counted("key") +
	number(1) + number(2) + number(3) + number(4) + "\x00" + number(0) +
	number(1) + "\x00\x02" + counted("addr") + number(0) + counted("ticket") + counted("")

func cacheOf(owner string) string { return fileHeader + principalRecord(owner) + credentialRecord }

func settingsOf(values map[string]string) Settings {
	return func(key string) string { return values[key] }
}

func read(t *testing.T, name string) (Contents, error) {
	cache, err := Find(name, settingsOf(nil))
	require.NoError(t, err)
	return cache.Read()
}

func TestTheDefaultCacheIsPickedAsMITsLibraryPicksIt(t *testing.T) {
	me, err := user.Current()
	require.NoError(t, err)
	t.Setenv("USER", "somebody-else")
	for _, tc := range []struct{ variable, configured, want string }{
		{"KCM:7", "DIR:/d", "KCM:7"},
		{"/tmp/a:b", "", "FILE:/tmp/a:b"},
		{"", "KEYRING:persistent:%{uid}", "KEYRING:persistent:" + me.Uid},
		{"", "DIR:/run/%{username}/%{euid}%{null}", "DIR:/run/" + me.Username + "/" + me.Uid},
	} {
		t.Setenv("KRB5CCNAME", tc.variable)
		cache, err := Find("", settingsOf(map[string]string{"default_ccache_name": tc.configured}))
		require.NoError(t, err)
		assert.Equal(t, tc.want, cache.String())
	}
}

func TestAFolderIsReadThroughItsPrimary(t *testing.T) {
	dir := t.TempDir()
	write := func(name, content string) {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	owner := func(name string) string {
		contents, err := read(t, name)
		require.NoError(t, err)
		return contents.Owner.Name
	}
	_, err := read(t, "DIR:"+dir)
	require.ErrorIs(t, err, ErrNoTicket)
	write("tkt", cacheOf("alice"))
	write("tktB", cacheOf("bob"))
	assert.Equal(t, "alice", owner("DIR:"+dir))
	assert.NoFileExists(t, filepath.Join(dir, "primary"))

	write("primary", "tktB\n")
	assert.Equal(t, "bob", owner("DIR:"+dir))
	assert.Equal(t, "alice", owner("DIR::"+filepath.Join(dir, "tkt")))

	write("primary", "tkt/../../other\n")
	_, err = read(t, "DIR:"+dir)
	assert.ErrorIs(t, err, ErrDamaged)
}

func TestACutCacheIsDamaged(t *testing.T) {
	whole := []byte(cacheOf("alice"))
	contents, err := parse(whole)
	require.NoError(t, err)
	assert.Equal(t, Contents{Principal{"alice", "R"}, []Credential{
		{Principal{"krbtgt/R", "R"}, 18, yarn.NewSecret([]byte("key")), time.Unix(3, 0), []byte("ticket")},
	}}, contents)
	for size := range whole {
		_, err := parse(whole[:size])
		assert.Equal(t, size != len(whole)-len(credentialRecord), err != nil, size)
	}
}

func kcmReply(code int, result string) string {
	return number(4+len(result)) + number(0) + number(code) + result
}

func readReplies(replies string) ([]byte, error) {
	return kcmClient{struct {
		io.Reader
		io.Writer
	}{strings.NewReader(replies), io.Discard}}.read("")
}

var kcmOpening = kcmReply(0, "0\x00") + kcmReply(0, principalRecord("alice")) + kcmReply(0, strings.Repeat("i", 2*kcmIDSize))

func TestAKCMServersFaultsAreNamed(t *testing.T) {
	data, err := readReplies(kcmOpening + kcmReply(int(kcmAbsent[1]), "") + kcmReply(0, credentialRecord))
	require.NoError(t, err, "a credential may vanish between two calls")
	assert.Equal(t, cacheOf("alice"), string(data))

	for replies, want := range map[string]string{
		kcmReply(0, "0\x00") + kcmReply(-1765328189, ""): "no ticket",
		kcmReply(-1765328190, ""):                        "Kerberos error -1765328190",
		number(0) + number(5):                            "status 5",
		number(1<<30) + number(0):                        "1073741824 bytes",
		kcmOpening[:len(kcmOpening)-1]:                   "unexpected EOF",
	} {
		_, err := readReplies(replies)
		assert.ErrorContains(t, err, want)
	}
	_, err = readKCM("", settingsOf(map[string]string{"kcm_socket": "-"}))
	assert.ErrorContains(t, err, "turns the KCM server off")
}

func FuzzKCM(f *testing.F) {
	f.Add(kcmOpening + strings.Repeat(kcmReply(0, credentialRecord), 2))
	f.Fuzz(func(t *testing.T, replies string) {
		data, _ := readReplies(replies)
		require.LessOrEqual(t, len(data), len(replies))
	})
}

func FuzzCache(f *testing.F) {
	f.Add([]byte(cacheOf("alice")))
	f.Add([]byte("\x05\x03" + number(1) + number(-1) + number(-1)))
	f.Fuzz(func(t *testing.T, data []byte) {
		contents, _ := parse(data)
		for _, credential := range contents.Credentials {
			require.True(t, bytes.Contains(data, credential.Ticket))
		}
	})
}
