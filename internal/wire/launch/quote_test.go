//go:build !windows

package launch_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/wire/launch"
	"github.com/yarnkit/yarnkit/yarn"
)

// run treats l as a NodeManager does: it replaces the markers, and writes a script for real bash.
func run(t *testing.T, l yarn.Launch) (stdout, stderr string, code int) {
	t.Helper()
	context, err := launch.Context(l, nil)
	require.NoError(t, err)
	logs := filepath.Join(t.TempDir(), "log folder")
	require.NoError(t, os.Mkdir(logs, 0o700))
	expand := func(s string) string {
		for _, marker := range [][2]string{{"<LOG_DIR>", logs}, {"<CPS>", ":"}, {"<ADD_OPENS>", ""}, {"{{", "$"}, {"}}", ""}} {
			s = strings.ReplaceAll(s, marker[0], marker[1])
		}
		return s
	}
	var script strings.Builder
	script.WriteString("set -o pipefail -e\n")
	for _, variable := range context.GetEnvironment() {
		script.WriteString("export " + variable.GetKey() + `="` + expand(variable.GetValue()) + "\"\n")
	}
	script.WriteString(`exec /bin/bash -c "` + expand(strings.Join(context.GetCommand(), " ")) + "\"\n")

	bash := exec.CommandContext(t.Context(), "bash")
	bash.Dir, bash.Stdin = logs, strings.NewReader(script.String())
	unredirected, _ := bash.CombinedOutput()
	require.Empty(t, string(unredirected))
	read := func(name string) string {
		data, err := os.ReadFile(filepath.Join(logs, name))
		require.NoError(t, err)
		return strings.ReplaceAll(string(data), logs, "LOGS")
	}
	return read("stdout"), read("stderr"), bash.ProcessState.ExitCode()
}

func randomText(random *rand.Rand) string {
	pieces := []string{
		" ", "\t", "\n", "\r", "'", `"`, `\`, "$", "`", "{", "}", "{{", "}}", "<", ">", "<LOG_DIR>", "<CPS>", "<ADD_OPENS>", "{{PATH}}",
		"$PATH", "$(id)", "${X}", "!", "*", "?", "~", "#", ";", "&", "|", "(", ")", "-", "%s", "=", "a", "é", "世", "🧶", "\x01", "\x7f",
	}
	var text strings.Builder
	for range random.IntN(12) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

func TestAnyTextArrivesIntactThroughRealBash(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	for range 20 {
		l := yarn.Launch{Env: map[string]string{}}
		var texts []string
		show := `printf '%s\0' "$@"`
		for i := range 100 {
			texts = append(texts, randomText(random))
			l.Env[fmt.Sprint("V", i)] = texts[i]
			show += fmt.Sprintf(` "$V%d"`, i)
		}
		l.Args = append([]string{"bash", "-c", show, "bash"}, texts...)
		stdout, _, _ := run(t, l)
		require.Equal(t, append(append(texts, texts...), ""), strings.Split(stdout, "\x00"))
	}
}

func TestArgumentsAreOneCommandAndAScriptIsShellText(t *testing.T) {
	stdout, _, _ := run(t, yarn.Launch{Args: []string{"echo", "a;", "echo", "b"}})
	assert.Equal(t, "a; echo b\n", stdout)

	stdout, stderr, code := run(t, yarn.Launch{Script: "echo a; echo b >&2\nexit 3 # done"})
	assert.Equal(t, []any{"a\n", "b\n", 3}, []any{stdout, stderr, code})

	_, stderr, code = run(t, yarn.Launch{Args: []string{"-no-such-program"}})
	assert.Equal(t, 127, code)
	assert.Contains(t, stderr, "-no-such-program")
}

func TestScriptsAndExpandedVariablesKnowTheMarkersAndKeepOtherBraces(t *testing.T) {
	stdout, _, _ := run(t, yarn.Launch{
		Env:       map[string]string{"A": "a; b"},
		ExpandEnv: map[string]string{"B": `{{A}}_x<CPS>$A<CPS>${A}} "q" \$A {"k":{"j":1}}} <LOG_DIR>\`},
		Script:    `echo "{{A}}_x<CPS><LOG_DIR>"; echo '{{.Name}}' | awk '{if (1) {print}}'; echo "$B"`,
	})
	assert.Equal(t, "a; b_x:LOGS\n{{.Name}}\n"+`a; b_x:a; b:a; b} "q" $A {"k":{"j":1}}} LOGS\`+"\n", stdout)
}

func TestTheLongestAllowedCommandRuns(t *testing.T) {
	long := strings.Repeat(`$"`, 60<<10-16)
	stdout, _, _ := run(t, yarn.Launch{Args: []string{"echo", long}, Env: map[string]string{"LONG": long}})
	assert.Equal(t, len(long)+1, len(stdout))
}
