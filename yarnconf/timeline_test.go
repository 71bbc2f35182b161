package yarnconf_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/yarnconf"
)

func TestTimelineServer(t *testing.T) {
	for settings, want := range map[string]string{
		"":             "",
		"enabled=true": "history:8188",
		"generic-application-history.enabled=true":     "history:8188",
		"enabled=true version=1.5f webapp.address=h:1": "h:1",
		"enabled=true version=2.0f":                    "",
		"enabled=true version=2.0f versions=1.5f,2.0f": "history:8188",
	} {
		conf := yarnconf.New(map[string]string{"yarn.timeline-service.hostname": "history"})
		for setting := range strings.FieldsSeq(settings) {
			key, value, _ := strings.Cut(setting, "=")
			conf = conf.With("yarn.timeline-service."+key, value)
		}
		got, err := conf.TimelineServer()
		require.NoError(t, err)
		require.Equal(t, want, got, settings)
		if want != "" {
			got, err = conf.With("yarn.http.policy", "HTTPS_ONLY").TimelineServer()
			require.NoError(t, err)
			require.Equal(t, "history:8190", got, settings)
		}
	}
}
