package workerlink

import (
	"crypto/tls"
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/test/bufconn"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/format/manifest"
	"github.com/yarnkit/yarnkit/yarn"
)

func configs(t *testing.T, secret string) (master, worker *tls.Config) {
	creds := auth.New("alice")
	creds.AddTokenFile(auth.TokenFile{Secrets: map[string]yarn.Secret{manifest.SecretAlias: yarn.NewSecret([]byte(secret))}})
	master, err := serverTLS(creds)
	require.NoError(t, err)
	worker, err = clientTLS(creds)
	require.NoError(t, err)
	return master, worker
}

// handshake returns each side's verdict on the other.
func handshake(t *testing.T, master, worker *tls.Config) (masterErr, workerErr error) {
	listener := bufconn.Listen(64 << 10)
	defer listener.Close()
	verdict := make(chan error)
	go func() {
		conn, err := listener.Accept()
		if err == nil {
			defer conn.Close()
			err = tls.Server(conn, master).Handshake()
		}
		verdict <- err
	}()
	conn, err := listener.Dial()
	require.NoError(t, err)
	defer conn.Close()
	workerErr = tls.Client(conn, worker).Handshake()
	return <-verdict, workerErr
}

// showing returns a worker that trusts what base does, and shows this certificate whatever it is asked for.
func showing(base *tls.Config, certificate tls.Certificate) *tls.Config {
	config := base.Clone()
	config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &certificate, nil }
	return config
}

func TestEachSideAcceptsOnlyItsOwnApplication(t *testing.T) {
	master, worker := configs(t, "ours")
	otherMaster, otherWorker := configs(t, "theirs")

	masterErr, workerErr := handshake(t, master, worker)
	require.NoError(t, masterErr)
	require.NoError(t, workerErr)

	var unverified *tls.CertificateVerificationError
	_, workerErr = handshake(t, otherMaster, worker)
	assert.ErrorAs(t, workerErr, &unverified, "another application's master")
	masterErr, _ = handshake(t, master, showing(worker, otherWorker.Certificates[0]))
	assert.ErrorAs(t, masterErr, &unverified, "another application's worker")
	masterErr, _ = handshake(t, master, showing(worker, tls.Certificate{}))
	assert.ErrorContains(t, masterErr, "didn't provide a certificate")

	keyless := tls.Certificate{Certificate: worker.Certificates[0].Certificate, PrivateKey: otherWorker.Certificates[0].PrivateKey}
	masterErr, _ = handshake(t, master, showing(worker, keyless))
	assert.ErrorContains(t, masterErr, "invalid signature", "the right certificate without its key")
}

func FuzzEncodeKeepsAStringOrRefusesIt(f *testing.F) {
	for _, seed := range []string{"", "a\nb<&>", "\ufffd", `\ufffd`, `\\ufffd`, "\xff", "\\\xff", "caf\xe9"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		data, err := Encode(text)
		if !utf8.ValidString(text) {
			require.ErrorContains(t, err, "not UTF-8")
			return
		}
		require.NoError(t, err)
		require.NotContains(t, string(data), "\n")
		var back string
		require.NoError(t, json.Unmarshal(data, &back))
		require.Equal(t, text, back)
	})
}
