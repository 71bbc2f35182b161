//go:build hadoop

package basic

import (
	"errors"
	"io/fs"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/hadoopfs"
	"github.com/yarnkit/yarnkit/internal/test/conformance/filesystem"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func openHDFSAs(t *testing.T, creds *auth.Credentials) hadoopfs.FS {
	t.Helper()
	conf, err := yarnconf.LoadDir(cluster(t).ConfDir)
	require.NoError(t, err)
	fsys, _, err := hadoopfs.Open(conf, "/", hadoopfs.Options{Credentials: creds})
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, fsys.Close()) })
	return fsys
}

func TestHDFSKeepsTheFileSystemContract(t *testing.T) {
	filesystem.Check(t, openHDFSAs(t, nil), "/contract")
}

func TestHDFSRefusesOtherUsers(t *testing.T) {
	ctx, owner, stranger := t.Context(), openHDFSAs(t, nil), openHDFSAs(t, auth.New("mallory"))
	require.NoError(t, owner.MkdirAll(ctx, "/private", 0o700))
	require.NoError(t, owner.Create(ctx, "/private/file", strings.NewReader("secret"), 0o600))

	_, err := stranger.Open(ctx, "/private/file", 0, -1)
	require.ErrorIs(t, err, fs.ErrPermission)
	err = stranger.Create(ctx, "/private/new", strings.NewReader(strings.Repeat("x", 8<<20)), 0o600)
	require.ErrorIs(t, err, fs.ErrPermission)
	require.ErrorContains(t, err, "user=mallory")
	require.ErrorIs(t, stranger.RemoveAll(ctx, "/private"), fs.ErrPermission)
	require.NoError(t, owner.RemoveAll(ctx, "/private"))
}

func TestHDFSWithoutKerberosIssuesNoToken(t *testing.T) {
	_, err := openHDFSAs(t, nil).(hadoopfs.TokenIssuer).DelegationToken(t.Context(), "yarn")
	require.ErrorIs(t, err, errors.ErrUnsupported)
}
