package executor

import (
	"context"
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/wire/launch"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

func callFor(t *testing.T, spec *protocol.ContainerLaunchContext) (call Call) {
	run, _ := Functions(func(_ context.Context, c Call) int { call = c; return 0 }).Prepare(Job{Launch: spec, Env: map[string]string{"USER": "ada"}})
	require.Zero(t, run(t.Context()))
	return call
}

func FuzzFunctionsSeeTheLaunchAsItWasWritten(f *testing.F) {
	for _, seed := range []string{"", "a b", `'`, `'\''`, `"\`, "$USER ${USER} `x`", "{{USER}} }} <LOG_DIR>", "\n", "' '", "日本"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		callFor(t, &protocol.ContainerLaunchContext{Command: []string{text}}) // any raw command is read without a panic
		args := []string{"./worker", text, text}
		spec, err := launch.Context(yarn.Launch{Args: args, Env: map[string]string{"A": text}}, nil)
		if err != nil {
			return
		}
		call := callFor(t, spec)
		assert.Equal(t, args, call.Args)
		assert.Equal(t, text, call.Env["A"])
	})
}

func TestFunctionsSeeScriptsAndExpandedVariables(t *testing.T) {
	spec, err := launch.Context(yarn.Launch{Script: `echo "$A" | wc`, ExpandEnv: map[string]string{"A": "${B}-$USER", "B": "{{USER}}"}}, nil)
	require.NoError(t, err)
	call := callFor(t, spec)
	assert.Nil(t, call.Args)
	assert.Equal(t, `echo "$A" | wc`, call.Script)
	assert.Equal(t, "ada-ada", call.Env["A"])
}

func TestAFunctionsErrorOutputIsInItsDiagnostics(t *testing.T) {
	run, logs := Functions(func(_ context.Context, c Call) int {
		_, _ = c.Stderr.Write([]byte("it broke\n"))
		return 2
	}).Prepare(Job{Env: map[string]string{}})
	result := run(t.Context())
	assert.EqualValues(t, 2, result.Exit)
	assert.Contains(t, result.Diagnostics, "stderr :\nit broke\n")
	_, _, err := OpenLog(logs, "../stderr")
	assert.ErrorIs(t, err, fs.ErrNotExist)
}
