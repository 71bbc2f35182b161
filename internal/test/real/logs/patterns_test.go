//go:build hadoop

package logs

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/yarnkit/yarnkit/applogs"
	"github.com/yarnkit/yarnkit/internal/test/real/logcheck"
	"github.com/yarnkit/yarnkit/internal/test/real/rig"
	"github.com/yarnkit/yarnkit/yarn"
)

func TestASubmissionsPatternsPickTheFilesThatAreAggregated(t *testing.T) {
	c := cluster(t)
	rm := rig.Client(t, c)
	app := rig.Submit(t, rm, yarn.SubmissionContext{
		MaxAttempts: 1,
		Master:      yarn.Launch{Script: `for name in kept.log scratch.log other.txt; do echo $name > <LOG_DIR>/$name; done`},
		Logs:        yarn.LogAggregation{Include: `\.log$`, Exclude: "^scratch"},
	})
	logcheck.AwaitAggregation(t, c, rm, app)

	texts, _ := logcheck.Collect(t, logcheck.Reader(t, rm).Read, app, applogs.Query{Files: []string{"*"}})
	assert.Equal(t, []string{"kept.log\n"}, texts)
}
