//go:build hadoop

package secure

import (
	"bytes"
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/client"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/internal/rpc/failover"
	"github.com/yarnkit/yarnkit/internal/rpc/sasl"
	"github.com/yarnkit/yarnkit/internal/test/faultnet"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

const protectionKey = "hadoop.rpc.protection"

var levels = []string{"authentication", "integrity", "privacy"}

// tokenOnly returns credentials that hold nothing but a ResourceManager delegation token of alice's.
func tokenOnly(t *testing.T) *auth.Credentials {
	t.Helper()
	token, err := connect(t, config(t), client.Options{Credentials: login(t, "alice")}).DelegationToken(patiently(t), "yarn")
	require.NoError(t, err)
	credentials := auth.New("alice")
	credentials.AddToken(token)
	return credentials
}

// eachMechanism runs a test under each of the levels, with Kerberos and with a token.
func eachMechanism(t *testing.T, levels []string, test func(t *testing.T, level string, credentials *auth.Credentials)) {
	for mechanism, credentials := range map[string]*auth.Credentials{"kerberos": login(t, "alice"), "token": tokenOnly(t)} {
		for _, level := range levels {
			t.Run(mechanism+"/"+level, func(t *testing.T) { test(t, level, credentials) })
		}
	}
}

// Hadoop accepts unwrapped requests at every level, so only the bytes can tell.
// The two lower levels show that the words would be found if they were there.
func TestOnlyPrivacyHidesTheBytesInBothDirections(t *testing.T) {
	eachMechanism(t, levels, func(t *testing.T, level string, credentials *auth.Credentials) {
		network := faultnet.New(nil)
		network.Record()
		rm := connect(t, config(t).With(protectionKey, level), client.Options{Credentials: credentials, Dial: network.Dial})

		// Several times the largest wrapped piece, out and back.
		name := strings.Repeat("payroll-", 25_000)
		report, err := rm.Submit(patiently(t), yarn.SubmissionContext{Name: name, Unmanaged: true})
		require.NoError(t, err)
		require.NoError(t, rm.Kill(patiently(t), report.ID, ""))
		assert.True(t, report.Name == name, "the name came back changed")
		assert.Equal(t, "alice", report.User)

		plain := level != "privacy"
		for _, word := range []string{"payroll-", "submitApplication", "ApplicationClientProtocolPB"} {
			assert.Equal(t, plain, bytes.Contains(network.Sent(), []byte(word)), "%q in the bytes sent", word)
		}
		for _, word := range []string{"payroll-", "root.default"} {
			assert.Equal(t, plain, bytes.Contains(network.Received(), []byte(word)), "%q in the bytes received", word)
		}
		assert.Equal(t, level == "authentication", bytes.Contains(network.Sent(), []byte(name)), "the request went out in one unwrapped piece")
	})
}

func TestTokenPrivacyWithTheSecondCipher(t *testing.T) {
	network := faultnet.New(nil)
	network.Record()
	dial := faultnet.EditReplies(network.Dial, func(frame []byte) []byte {
		return bytes.Replace(frame, []byte(`cipher="3des,`), []byte(`cipher="none,`), 1)
	})
	rm := connect(t, config(t), client.Options{Credentials: tokenOnly(t), Dial: dial})
	for range 2 { // the key stream carries on from call to call
		_, err := rm.Metrics(patiently(t))
		require.NoError(t, err)
	}
	assert.True(t, bytes.Contains(network.Sent(), []byte(`cipher="rc4"`)))
}

func TestAlteredRepliesAreRefused(t *testing.T) {
	// A header for call 1 that says success, and an empty reply.
	unwrapped := []byte{4, 0x08, 1, 0x10, 0, 0}
	attacks := map[string]func(frame, previous []byte) []byte{
		"tampered":  func(frame, _ []byte) []byte { frame[len(frame)-30] ^= 1; return frame },
		"replayed":  func(_, previous []byte) []byte { return previous },
		"unwrapped": func(_, _ []byte) []byte { return unwrapped },
	}
	eachMechanism(t, levels[1:], func(t *testing.T, level string, credentials *auth.Credentials) {
		for name, attack := range attacks {
			var mu sync.Mutex
			var previous []byte
			armed := false
			dial := faultnet.EditReplies(faultnet.New(nil).Dial, func(frame []byte) []byte {
				mu.Lock()
				defer mu.Unlock()
				if armed {
					armed = false
					return attack(frame, previous)
				}
				previous = frame
				return frame
			})
			rm := connect(t, config(t).With(protectionKey, level), client.Options{Credentials: credentials, Dial: dial})
			_, err := rm.Metrics(patiently(t))
			require.NoError(t, err)

			mu.Lock()
			armed = true
			mu.Unlock()
			_, err = rm.Metrics(patiently(t))
			assert.ErrorIs(t, err, sasl.ErrTampered, name)

			_, err = rm.Metrics(patiently(t))
			assert.NoError(t, err, "a new connection after the %s reply", name)
		}
	})
}

func TestAnUnmanagedMastersTokenIsNotShownToAPlainKerberosLogin(t *testing.T) {
	rm := connect(t, config(t), client.Options{Credentials: login(t, "alice")})
	report, err := rm.Submit(patiently(t), yarn.SubmissionContext{Unmanaged: true})
	require.NoError(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	_, _, err = rm.MasterToken(ctx, report.ID)
	assert.ErrorContains(t, err, "proxy user")
	require.NoError(t, rm.Kill(patiently(t), report.ID, ""))
}

func TestApplicationMasterTokenAtEveryLevel(t *testing.T) {
	rm := connect(t, config(t), client.Options{Credentials: login(t, "bob").Proxy("alice")})
	for _, level := range levels {
		report, err := rm.Submit(patiently(t), yarn.SubmissionContext{Unmanaged: true})
		require.NoError(t, err)
		_, token, err := rm.MasterToken(patiently(t), report.ID)
		require.NoError(t, err)

		channel, err := failover.Scheduler(config(t).With(protectionKey, level), func() yarn.Token { return token }, caller.Options{})
		require.NoError(t, err)
		reply, err := protocol.NewApplicationMasterProtocolClient(channel).RegisterApplicationMaster(patiently(t), &protocol.RegisterApplicationMasterRequest{})
		assert.NoError(t, err, level)
		assert.Equal(t, "root.default", reply.GetQueue())
		require.NoError(t, channel.Close())
		require.NoError(t, rm.Kill(patiently(t), report.ID, ""))
	}
}

func TestFailoverWithKerberosAndWithAToken(t *testing.T) {
	c := cluster(t)
	var clients []*client.Client
	for _, credentials := range []*auth.Credentials{login(t, "alice"), tokenOnly(t)} {
		for _, level := range levels {
			clients = append(clients, connect(t, config(t).With(protectionKey, level), client.Options{Credentials: credentials}))
		}
	}
	submitted, err := clients[0].Submit(patiently(t), yarn.SubmissionContext{Unmanaged: true})
	require.NoError(t, err)
	allFindIt := func() {
		for _, rm := range clients {
			report, err := rm.Application(patiently(t), submitted.ID)
			require.NoError(t, err)
			assert.Equal(t, "alice", report.User)
		}
	}
	allFindIt()

	first := c.Active(t)
	first.Kill(t)
	defer first.Start(t)
	allFindIt()
	assert.NotEqual(t, first.Name, c.Active(t).Name)
	require.NoError(t, clients[0].Kill(patiently(t), submitted.ID, ""))
}
