package webhdfs

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs/internal/nameservice"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/yarn"
)

// hangUp, as a status, closes the connection without a reply.
const hangUp = 599

// openOn returns a file system whose servers are handlers, by host. Any other host
// refuses connections.
func openOn(t *testing.T, s settings, options caller.Options, hosts map[string]http.HandlerFunc) *FS {
	options.Dial = func(_ context.Context, _, address string) (net.Conn, error) {
		host, _ := nameservice.SplitAddress(address)
		if hosts[host] == nil {
			return nil, errors.New("connection refused")
		}
		near, far := net.Pipe()
		go func() {
			defer far.Close()
			req, err := http.ReadRequest(bufio.NewReader(far))
			if err != nil {
				return
			}
			body, _ := io.ReadAll(req.Body)
			req.Body = io.NopCloser(bytes.NewReader(body))
			reply := httptest.NewRecorder()
			reply.Header().Set("Connection", "close")
			if hosts[host](reply, req); reply.Code != hangUp {
				_ = reply.Result().Write(far)
			}
		}()
		return near, nil
	}
	if options.Credentials == nil {
		options.Credentials = auth.New("alice")
	}
	fsys := open(t, s, "/", options)
	t.Cleanup(func() { require.NoError(t, fsys.Close()) })
	return fsys
}

func throw(w http.ResponseWriter, class, message string) {
	w.WriteHeader(http.StatusForbidden)
	fmt.Fprintf(w, `{"RemoteException":{"javaClassName":"org.example.%s","message":%q}}`, class, message)
}

func standby(w http.ResponseWriter, _ *http.Request) {
	throw(w, "StandbyException", "Operation category READ is not supported in state standby")
}

func active(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"FileStatus":{"length":7}}`) }

func TestActiveNameNodeIsFoundAndRemembered(t *testing.T) {
	for name, first := range map[string]http.HandlerFunc{
		"standby": standby,
		"standby that is shown a token": func(w http.ResponseWriter, _ *http.Request) {
			throw(w, "SecurityException", "Failed to obtain user group information: InvalidToken: StandbyException")
		},
		"dead": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(hangUp) },
	} {
		synctest.Test(t, func(t *testing.T) {
			calls, start := 0, time.Now()
			fsys := openOn(t, highlyAvailable, caller.Options{}, map[string]http.HandlerFunc{
				"alpha": func(w http.ResponseWriter, r *http.Request) { calls++; first(w, r) },
				"beta":  active,
			})
			for range 2 {
				info, err := fsys.Stat(t.Context(), "/a")
				require.NoError(t, err, name)
				require.EqualValues(t, 7, info.Size)
			}
			require.Equal(t, 1, calls, name)
			require.Zero(t, time.Since(start), name)
		})
	}
}

func TestFailoverIsWaitedOutButNotForEver(t *testing.T) {
	for _, outage := range []time.Duration{20 * time.Second, time.Hour} {
		synctest.Test(t, func(t *testing.T) {
			var log bytes.Buffer
			start := time.Now()
			fsys := openOn(t, highlyAvailable, caller.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))}, map[string]http.HandlerFunc{
				"beta": func(w http.ResponseWriter, r *http.Request) {
					if time.Since(start) < outage {
						standby(w, r)
					} else {
						active(w, r)
					}
				},
			})
			_, err := fsys.Stat(t.Context(), "/a")
			require.Contains(t, log.String(), "retrying")
			require.LessOrEqual(t, time.Since(start), failoverBudget)
			if outage < failoverBudget {
				require.NoError(t, err)
				return
			}
			require.ErrorContains(t, err, "no NameNode is active")
			require.ErrorContains(t, err, "dfs.namenode.http-address.ns1.a")
		})
	}
}

func TestLoneNameNodeThatIsDownFailsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		_, err := openOn(t, settings{"fs.defaultFS": "hdfs://nn"}, caller.Options{}, nil).Stat(t.Context(), "/a")
		require.EqualError(t, err, "stat hdfs://nn/a: no reply from http://nn:9870: connection refused "+
			"(the NameNode's web address, from dfs.namenode.http-address)")
		require.Zero(t, time.Since(start))
	})
}

func TestRenameWhoseReplyIsLostInAFailoverCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		fsys := openOn(t, highlyAvailable, caller.Options{}, map[string]http.HandlerFunc{
			"alpha": func(w http.ResponseWriter, r *http.Request) {
				if r.FormValue("op") == "RENAME" {
					w.WriteHeader(hangUp)
					return
				}
				http.Redirect(w, r, "http://data:9864/", http.StatusTemporaryRedirect)
			},
			"data": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusCreated) },
			"beta": func(w http.ResponseWriter, r *http.Request) {
				if r.FormValue("op") == "RENAME" {
					throw(w, "FileNotFoundException", "rename source is not found")
					return
				}
				active(w, r)
			},
		})
		require.NoError(t, fsys.Create(t.Context(), "/a", strings.NewReader("content"), 0o600))
	})
}

func TestTokenOfThisFileSystemIsSentAndNeverShown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		token := func(service, password string) yarn.Token {
			return yarn.Token{Kind: yarn.TokenHDFSDelegation, Service: service, Identifier: []byte("id"), Password: yarn.NewSecret([]byte(password))}
		}
		creds := auth.New("alice")
		creds.AddToken(token("ha-hdfs:elsewhere", "another's"))
		var sent string
		secured := with(highlyAvailable, settings{"hadoop.security.authentication": "kerberos"})
		fsys := openOn(t, secured, caller.Options{Credentials: creds}, map[string]http.HandlerFunc{
			"alpha": func(w http.ResponseWriter, r *http.Request) {
				sent = r.FormValue("delegation")
				throw(w, "SecretManager$InvalidToken", "cannot use "+sent)
			},
		})
		for _, password := range []string{"first", "refreshed"} {
			creds.AddToken(token("ha-hdfs:ns1", password))
			_, err := fsys.Stat(t.Context(), "/a")
			require.Equal(t, auth.EncodeToken(token("ha-hdfs:ns1", password)), sent)
			require.ErrorIs(t, err, fs.ErrPermission)
			require.ErrorIs(t, err, yarn.ErrInvalidToken)
			require.EqualError(t, err, "stat hdfs://ns1/a: cannot use <token>")
		}
	})
}

func TestCancelledTokenIsNamed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := openOn(t, highlyAvailable, caller.Options{}, map[string]http.HandlerFunc{
			"alpha": func(w http.ResponseWriter, _ *http.Request) {
				throw(w, "SecurityException", "Failed to obtain user group information: SecretManager$InvalidToken: can't be found in cache")
			},
		}).Stat(t.Context(), "/a")
		require.ErrorIs(t, err, yarn.ErrInvalidToken)
		require.ErrorContains(t, err, "the HDFS token has expired or was cancelled")
	})
}

func TestANameNodeIsNotTakenForAnotherOnItsHost(t *testing.T) {
	options := caller.Options{Credentials: auth.New("alice"), Dial: func(_ context.Context, _, address string) (net.Conn, error) {
		t.Errorf("it dialled %s", address)
		return nil, net.ErrClosed
	}}
	fsys := open(t, settings{"fs.defaultFS": "hdfs://nn:8020"}, "hdfs://nn:9000/", options)
	defer fsys.Close()
	_, err := fsys.Stat(t.Context(), "/a")
	require.ErrorIs(t, err, yarn.ErrUnreachable)
	require.ErrorContains(t, err, "its web port is not known")
}
