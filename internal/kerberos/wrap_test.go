package kerberos

import (
	"bytes"
	"encoding/asn1"
	"encoding/binary"
	"slices"
	"testing"
	"time"

	"github.com/jcmturner/gokrb5/v8/crypto"
	"github.com/jcmturner/gokrb5/v8/iana/asnAppTag"
	"github.com/jcmturner/gokrb5/v8/iana/etypeID"
	"github.com/jcmturner/gokrb5/v8/iana/keyusage"
	"github.com/jcmturner/gokrb5/v8/iana/msgtype"
	"github.com/jcmturner/gokrb5/v8/messages"
	"github.com/jcmturner/gokrb5/v8/types"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/rpc/sasl"
)

func keyOf(keyType int32, fill byte) types.EncryptionKey {
	size := 32
	if keyType == etypeID.AES128_CTS_HMAC_SHA1_96 || keyType == etypeID.AES128_CTS_HMAC_SHA256_128 {
		size = 16
	}
	return types.EncryptionKey{KeyType: keyType, KeyValue: bytes.Repeat([]byte{fill}, size)}
}

// ends returns the two ends of a protected connection.
func ends(t testing.TB, keyType int32, sealed bool) (client, server *wrapper) {
	client, err := newWrapper(keyOf(keyType, 1), 0, 100, 200)
	require.NoError(t, err)
	client.sealed = sealed
	return client, &wrapper{cipher: client.cipher, key: client.key, out: client.in, in: client.out, sealed: sealed}
}

func wrap(t testing.TB, w *wrapper, message string) []byte {
	token, err := w.Wrap([]byte(message))
	require.NoError(t, err)
	return token
}

func eachSuite(test func(keyType int32, sealed bool)) {
	for _, keyType := range aesKeyTypes {
		test(keyType, false)
		test(keyType, true)
	}
}

func TestTokensCrossEvenWhenRotated(t *testing.T) {
	eachSuite(func(keyType int32, sealed bool) {
		client, server := ends(t, keyType, sealed)
		for _, rotation := range []int{0, 12, 28} {
			const message = "a reply that is long enough to rotate"
			token := wrap(t, server, message)
			assert.Equal(t, !sealed, bytes.Contains(token, []byte(message)))
			assert.LessOrEqual(t, len(token)-len(message), wrapOverhead)
			binary.BigEndian.PutUint16(token[rotationAt:], uint16(rotation))
			cut := len(token) - rotation
			got, err := client.Unwrap(slices.Concat(token[:headerSize], token[cut:], token[headerSize:cut]))
			require.NoError(t, err)
			assert.Equal(t, message, string(got))
		}
	})
}

func TestAlteredTokensAreRefused(t *testing.T) {
	eachSuite(func(keyType int32, sealed bool) {
		refused := func(what string, token []byte) {
			client, _ := ends(t, keyType, sealed)
			_, err := client.Unwrap(token)
			assert.ErrorIs(t, err, sasl.ErrTampered, "%s: key type %d, sealed %t", what, keyType, sealed)
		}
		client, server := ends(t, keyType, sealed)
		first := wrap(t, server, "first")
		for i := range first {
			changed := bytes.Clone(first)
			changed[i] ^= 1
			refused("changed", changed)
			refused("cut", first[:i])
		}
		refused("out of order", wrap(t, server, "second"))
		refused("reflected", wrap(t, client, "our own"))
		_, other := ends(t, keyType, !sealed)
		refused("at the other level", wrap(t, other, "first"))
	})
}

// proof returns a server's AP-REP token.
func proof(t testing.TB, key types.EncryptionKey, part messages.EncAPRepPart) []byte {
	application := func(tag int, value any) []byte {
		encoded, err := asn1.Marshal(value)
		require.NoError(t, err)
		return der(asn1.ClassApplication, tag, encoded)
	}
	sealed, err := crypto.GetEncryptedData(application(asnAppTag.EncAPRepPart, part), key, keyusage.AP_REP_ENCPART, 0)
	require.NoError(t, err)
	reply := application(asnAppTag.APREP, messages.APRep{PVNO: 5, MsgType: msgtype.KRB_AP_REP, EncPart: sealed})
	return der(asn1.ClassApplication, 0, []byte(oidKerberos+idReply), reply)
}

var (
	sessionKey = keyOf(etypeID.AES256_CTS_HMAC_SHA1_96, 1)
	started    = &initiator{newTicket(messages.Ticket{}, sessionKey, time.Time{}), types.Authenticator{CTime: time.Unix(1e9, 0).UTC(), Cusec: 7}}
)

func TestOnlyAProofOfThisLoginIsAccepted(t *testing.T) {
	at := started.authenticator.CTime
	_, err := started.complete(proof(t, sessionKey, messages.EncAPRepPart{CTime: at, Cusec: 7}))
	require.NoError(t, err)
	for what, token := range map[string][]byte{
		"another key":         proof(t, keyOf(sessionKey.KeyType, 2), messages.EncAPRepPart{CTime: at, Cusec: 7}),
		"another second":      proof(t, sessionKey, messages.EncAPRepPart{CTime: at.Add(time.Second), Cusec: 7}),
		"another microsecond": proof(t, sessionKey, messages.EncAPRepPart{CTime: at, Cusec: 8}),
		"nothing":             nil,
	} {
		_, err := started.complete(token)
		assert.ErrorIs(t, err, errImpostor, what)
	}
}

func FuzzServerTokens(f *testing.F) {
	f.Add(proof(f, keyOf(sessionKey.KeyType, 2), messages.EncAPRepPart{CTime: started.authenticator.CTime}))
	for _, sealed := range []bool{false, true} {
		_, server := ends(f, sessionKey.KeyType, sealed)
		server.key = keyOf(sessionKey.KeyType, 2).KeyValue
		f.Add(wrap(f, server, "forged"))
	}
	f.Fuzz(func(t *testing.T, token []byte) {
		_, err := started.complete(token)
		require.Error(t, err)
		eachSuite(func(keyType int32, sealed bool) {
			client, _ := ends(t, keyType, sealed)
			_, err := client.Unwrap(token)
			require.Error(t, err)
		})
	})
}
