package caller_test

import (
	"log/slog"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/auth"
	"github.com/yarnkit/yarnkit/internal/caller"
	"github.com/yarnkit/yarnkit/yarnconf"
)

func TestCompleteFillsOnlyWhatIsMissing(t *testing.T) {
	t.Setenv("HADOOP_USER_NAME", "alice")
	filled, err := caller.Options{}.Complete(yarnconf.New(nil))
	require.NoError(t, err)
	assert.Equal(t, "alice", filled.Credentials.User())
	assert.False(t, filled.Logger.Enabled(t.Context(), slog.LevelError))
	assert.NotNil(t, filled.Dial)

	given := caller.Options{Credentials: auth.New("bob"), Logger: slog.Default()}
	filled, err = given.Complete(yarnconf.New(nil))
	require.NoError(t, err)
	assert.Same(t, given.Credentials, filled.Credentials)
	assert.Same(t, given.Logger, filled.Logger)
}

func TestANilConfigurationIsAnError(t *testing.T) {
	_, err := caller.Options{Credentials: auth.New("bob")}.Complete(nil)
	require.ErrorContains(t, err, "the configuration is nil")
}
