package sasl

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var identifier, password = []byte("\x00who"), []byte("\xffsecret")

func knowsPassword([]byte) ([]byte, error) { return password, nil }

func TestProofsMatchTheExampleOfRFC2831(t *testing.T) {
	e := exchange{
		user: "chris", realm: "elwood.innosoft.com", uri: "imap/elwood.innosoft.com",
		nonce: "OA6MG9tEQGm2hh", cnonce: "OA6MHXh6VqTrRk", level: Authentication,
	}
	e.setPassword("secret")
	assert.Equal(t, "d388dad90d4bbd760a152321f2143af7", e.clientProof())
	assert.Equal(t, "ea40f60335c427b5527b84dbabcdfffd", e.serverProof())
}

// suites are the ways to protect a stream. The cipher is the only one left in the challenge.
var suites = map[string]struct {
	level  Level
	cipher string
}{"integrity": {Integrity, ""}, "3des": {Privacy, "3des"}, "rc4": {Privacy, "rc4"}}

func layers(t testing.TB, level Level, cipher string) (client, server Layer) {
	t.Helper()
	c, s := NewDigestClient(identifier, password, "/default", Levels{level}), NewDigestServer(allLevels)
	response, err := c.Step(bytes.Replace(s.Challenge(), []byte("3des,rc4"), []byte("des,"+cipher), 1))
	require.NoError(t, err)
	require.False(t, c.Done())
	login, err := s.Verify(response, knowsPassword)
	require.NoError(t, err)
	require.Equal(t, identifier, login.Identifier)
	_, err = c.Step(login.Proof)
	require.NoError(t, err)
	require.True(t, c.Done())
	return c.Layer(), login.Layer
}

func wrap(t testing.TB, l Layer, message string) []byte {
	t.Helper()
	token, err := l.Wrap([]byte(message))
	require.NoError(t, err)
	return token
}

func TestAuthenticationAloneWrapsNothing(t *testing.T) {
	client, server := layers(t, Authentication, "")
	assert.Nil(t, client)
	assert.Nil(t, server)
}

func TestMessagesOfEveryPaddingCrossInBothDirections(t *testing.T) {
	for name, suite := range suites {
		client, server := layers(t, suite.level, suite.cipher)
		for size := range 20 {
			message := "plain text" + strings.Repeat("x", size)
			for from, to := range map[Layer]Layer{client: server, server: client} {
				token := wrap(t, from, message)
				assert.Equal(t, suite.level == Integrity, bytes.Contains(token, []byte("plain text")), name)
				got, err := to.Unwrap(token)
				require.NoError(t, err, name)
				assert.Equal(t, message, string(got))
			}
		}
		assert.LessOrEqual(t, len(wrap(t, client, strings.Repeat("x", client.MaxMessage()))), MaxToken, name)
	}
}

func TestAChangeToAnyByteIsRefused(t *testing.T) {
	for name, suite := range suites {
		for i, size := 0, 1; i < size; i++ {
			client, server := layers(t, suite.level, suite.cipher)
			token := wrap(t, server, "a reply")
			size = len(token)
			token[i] ^= 1
			_, err := client.Unwrap(token)
			assert.ErrorIs(t, err, ErrTampered, "%s, byte %d", name, i)
		}
	}
}

func TestReplayedSkippedAndReflectedMessagesAreRefused(t *testing.T) {
	for name, suite := range suites {
		client, server := layers(t, suite.level, suite.cipher)
		token := wrap(t, server, "first")
		_, err := client.Unwrap(bytes.Clone(token))
		require.NoError(t, err)
		_, err = client.Unwrap(token)
		assert.ErrorIs(t, err, ErrTampered, "%s replayed", name)

		client, server = layers(t, suite.level, suite.cipher)
		wrap(t, server, "lost")
		_, err = client.Unwrap(wrap(t, server, "second"))
		assert.ErrorIs(t, err, ErrTampered, "%s skipped", name)

		client, _ = layers(t, suite.level, suite.cipher)
		_, err = client.Unwrap(wrap(t, client, "our own"))
		assert.ErrorIs(t, err, ErrTampered, "%s reflected", name)
	}
}

func TestServerRefusals(t *testing.T) {
	server := NewDigestServer(Levels{Privacy})
	answer := func(password, challenge []byte) []byte {
		response, err := NewDigestClient(identifier, password, "/default", nil).Step(challenge)
		require.NoError(t, err)
		return response
	}
	_, err := server.Verify(answer([]byte("guess"), server.Challenge()), knowsPassword)
	assert.ErrorContains(t, err, "password is wrong")

	_, err = server.Verify(answer(password, NewDigestServer(Levels{Privacy}).Challenge()), knowsPassword)
	assert.ErrorContains(t, err, "does not answer this challenge")

	_, err = server.Verify(answer(password, bytes.Replace(server.Challenge(), []byte("auth-conf"), []byte("auth"), 1)), knowsPassword)
	assert.ErrorContains(t, err, "was not offered")

	expired := errors.New("expired")
	_, err = server.Verify(answer(password, server.Challenge()), func([]byte) ([]byte, error) { return nil, expired })
	assert.Equal(t, expired, err)
}

func TestAServerThatDoesNotKnowTheTokenIsRefused(t *testing.T) {
	client := NewDigestClient(identifier, password, "/default", nil)
	_, err := client.Step(NewDigestServer(nil).Challenge())
	require.NoError(t, err)
	_, err = client.Step([]byte("rspauth=" + strings.Repeat("0", 32)))
	assert.ErrorContains(t, err, "impostor")
	assert.False(t, client.Done())
}

func TestUnusableChallenges(t *testing.T) {
	const base = `nonce="n",algorithm=md5-sess,qop="auth-conf",`
	for challenge, want := range map[string]string{
		``:                                "lacks a nonce",
		`nonce="n`:                        "unclosed quote",
		`nonce`:                           "no value",
		base + `NONCE=m`:                  `repeats "nonce"`,
		base + `cipher="des,rc4-40"`:      "offers only the ciphers",
		base + `cipher="3des",maxbuf=3`:   "unusable maxbuf",
		`nonce="n",algorithm=md5-sess`:    `offers only "authentication"`,
		base + strings.Repeat(" ", 1<<16): "over the limit",
	} {
		_, err := NewDigestClient(identifier, password, "/default", Levels{Privacy}).Step([]byte(challenge))
		assert.ErrorContains(t, err, want)
	}
}

func FuzzChallenge(f *testing.F) {
	f.Add(NewDigestServer(allLevels).Challenge(), []byte("rspauth=0"))
	f.Add([]byte(`realm="a\"b",realm=c, nonce = x ,qop="auth-int",maxbuf=99,algorithm=md5-sess`), []byte{})
	f.Fuzz(func(t *testing.T, challenge, proof []byte) {
		client := NewDigestClient(identifier, password, "/default", Levels{Privacy, Integrity})
		response, err := client.Step(challenge)
		if err != nil || len(response) > maxDirectives {
			return
		}
		echoed, err := parseDirectives(response)
		require.NoError(t, err)
		require.Equal(t, client.nonce, echoed["nonce"])
		require.NotEqual(t, "auth", echoed["qop"])
		_, err = client.Step(proof)
		require.Error(t, err, "the proof depends on a random nonce")
	})
}

func FuzzResponse(f *testing.F) {
	server := &DigestServer{nonce: "n", offer: allLevels}
	response, err := NewDigestClient(identifier, []byte("guess"), "/default", Levels{Privacy}).Step(server.Challenge())
	require.NoError(f, err)
	f.Add(response)
	f.Fuzz(func(t *testing.T, response []byte) {
		_, err := server.Verify(response, knowsPassword)
		require.Error(t, err)
	})
}

func FuzzUnwrap(f *testing.F) {
	f.Add(make([]byte, 22))
	f.Fuzz(func(t *testing.T, token []byte) {
		for _, suite := range suites {
			layer, err := (&exchange{level: suite.level, cipher: suite.cipher}).newLayer(clientToServer, serverToClient)
			require.NoError(t, err)
			_, err = layer.Unwrap(bytes.Clone(token))
			require.ErrorIs(t, err, ErrTampered)
		}
	})
}
