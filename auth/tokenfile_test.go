package auth_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/rpc/pb"
	"github.com/yarnkit/yarnkit/yarn"
)

func newToken(kind, service string) yarn.Token {
	return yarn.Token{Kind: kind, Service: service, Identifier: []byte("id of " + kind), Password: yarn.NewSecret([]byte("hunter2"))}
}

// sampleFile has an empty alias, as an ApplicationMaster's has, and lengths of more than one byte.
func sampleFile() auth.TokenFile {
	long := newToken(yarn.TokenHDFSDelegation, "ha-hdfs:größe")
	long.Identifier = []byte(strings.Repeat("\xff", 300))
	return auth.TokenFile{
		Tokens:  map[string]yarn.Token{"": newToken(yarn.TokenAMRM, ""), "ns": long},
		Secrets: map[string]yarn.Secret{"job": yarn.NewSecret([]byte(strings.Repeat("hunter2", 20)))},
	}
}

// asProtobuf writes the newer format, which the package only reads.
func asProtobuf(f auth.TokenFile) []byte {
	present := func(b []byte) []byte { return append([]byte{}, b...) } // A nil slice would count as absent.
	var message pb.Credentials
	for alias, token := range f.Tokens {
		message.Tokens = append(message.Tokens, &pb.CredentialsKV{Alias: &alias, Token: &pb.Token{
			Identifier: present(token.Identifier), Password: present(token.Password.Reveal()), Kind: &token.Kind, Service: &token.Service,
		}})
	}
	for alias, secret := range f.Secrets {
		message.Secrets = append(message.Secrets, &pb.CredentialsKV{Alias: &alias, Secret: secret.Reveal()})
	}
	body, err := proto.Marshal(&message)
	if err != nil {
		panic(err)
	}
	return protowire.AppendBytes([]byte("HDTS\x01"), body)
}

func TestBothFormatsRoundTrip(t *testing.T) {
	for format, data := range [][]byte{sampleFile().Marshal(), asProtobuf(sampleFile())} {
		assert.EqualValues(t, format, data[4])
		file, err := auth.ParseTokenFile(data)
		require.NoError(t, err)
		clear(data)
		assert.Equal(t, sampleFile(), file)
	}
}

func TestAFileWithNoTokensStillHasItsHeader(t *testing.T) {
	assert.Equal(t, "HDTS\x00\x00\x00", string(auth.TokenFile{}.Marshal()))
}

func TestEveryTruncationIsAnError(t *testing.T) {
	for _, data := range [][]byte{sampleFile().Marshal(), asProtobuf(sampleFile())} {
		for n := range data {
			_, err := auth.ParseTokenFile(data[:n])
			assert.Error(t, err, "%d of %d bytes", n, len(data))
		}
	}
}

func TestBadFilesAreNamedWithTheirFault(t *testing.T) {
	path := filepath.Join(t.TempDir(), "tokens")
	for want, content := range map[string]string{
		"not a token file":         "<?xml",
		"format 7 is unknown":      "HDTS\x07",
		"cut short":                "HDTS\x00\x8c\x7f\xff\xff\xff", // two billion tokens
		"over the limit of 16 MiB": "HDTS\x00\x00\x00" + strings.Repeat("\x00", 16<<20),
	} {
		require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
		_, err := auth.ReadTokenFile(path)
		assert.ErrorContains(t, err, want)
		assert.ErrorContains(t, err, path)
	}
}

func FuzzParseTokenFile(f *testing.F) {
	f.Add(sampleFile().Marshal())
	f.Add(asProtobuf(sampleFile()))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := auth.ParseTokenFile(data)
		if err != nil {
			return
		}
		for _, encoded := range [][]byte{file.Marshal(), asProtobuf(file)} {
			again, err := auth.ParseTokenFile(encoded)
			require.NoError(t, err)
			require.Equal(t, file.Marshal(), again.Marshal())
		}
	})
}

func FuzzDecodeToken(f *testing.F) {
	f.Add(auth.EncodeToken(sampleFile().Tokens["ns"]))
	f.Fuzz(func(t *testing.T, text string) {
		token, err := auth.DecodeToken(text)
		if err != nil {
			return
		}
		again, err := auth.DecodeToken(auth.EncodeToken(token))
		require.NoError(t, err)
		require.Equal(t, token, again)
	})
}
