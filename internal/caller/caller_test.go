package caller_test

import (
	"log/slog"
	"strings"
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

func TestCompleteAppliesTheClustersRulesAndWarnsOnce(t *testing.T) {
	var log strings.Builder
	conf := yarnconf.New(map[string]string{"hadoop.security.auth_to_local": "RULE:[1:$1](svc_.*)s/svc_//"})
	for given, want := range map[string]string{"svc_web@R": "web", "bob@R": "bob@R"} {
		filled := caller.Options{Credentials: auth.New(given), Logger: slog.New(slog.NewTextHandler(&log, nil))}
		for range 2 {
			var err error
			filled, err = filled.Complete(conf)
			require.NoError(t, err)
			assert.Equal(t, want, filled.Credentials.User())
		}
	}
	assert.Equal(t, 1, strings.Count(log.String(), "auth_to_local gives no short name"))
}
