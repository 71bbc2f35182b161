//go:build unix

package render

import (
	"context"
	"math/rand/v2"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/process"
)

func newScope() *Scope {
	return &Scope{
		Placeholders: map[string]string{"DB-0_HOST": "db.example", "SERVICE_NAME.lc": "shop"},
		Variables:    map[string]string{"COMPONENT_ID": "2"},
		Inherited:    []string{"PATH=" + os.Getenv("PATH"), "NODE=n1"},
		LogDir:       "/logs",
	}
}

func run(t *testing.T, s *Scope, command string) string {
	t.Helper()
	cmd := exec.Command(process.Bash(), "-c", s.Script(command))
	cmd.Env = s.Environ()
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return strings.TrimSuffix(string(out), "\n")
}

// hardText is made of what shells and file formats treat specially.
func hardText(r *rand.Rand) string {
	pieces := []string{" ", "\t", "\n", "\r", "'", `"`, `\`, "$", "`", "{", "}", "}}", "<", "&", "#", "!", "=", ":", "- ", "*", ";",
		"a", "no", "1", "~", "é", "🧶", "\u0085", "\u2028", "]]>", "<<"}
	var text strings.Builder
	for range r.IntN(6) {
		text.WriteString(pieces[r.IntN(len(pieces))])
	}
	return text.String()
}

func TestValuesAreExpandedAsBetweenDoubleQuotes(t *testing.T) {
	dir, err := os.Getwd()
	require.NoError(t, err)
	env, want := map[string]string{}, map[string]string{}
	for _, c := range [][3]string{
		{"A_FIRST", "$Z_LAST/${M_PLAIN}", "n1/m"},
		{"M_PLAIN", "m", "m"},
		{"Z_LAST", "$NODE", "n1"},
		{"PATH", "$PATH:/more", os.Getenv("PATH") + ":/more"},
		{"LIB", "$PWD/lib", dir + "/lib"},
		{"MARKERS", "{{NODE}}_x<CPS><LOG_DIR>", "n1_x:/logs"},
		{"PLACEHOLDERS", "${DB-0_HOST}:${COMPONENT_ID}:${SERVICE_NAME.lc}", "db.example:2:shop"},
		{"COMMANDS", "`echo a``cat` $(echo \"b  c\")", "a b  c"},
		{"ESCAPES", `\$NODE \"q\" \\ \n \${DB-0_HOST} \`, `$NODE "q" \ \n ${DB-0_HOST} \`},
		{"JSON", `{"a":{"b":"x\"y\\z","node":"$NODE"}}`, `{"a":{"b":"x\"y\\z","node":"n1"}}`},
		{"LINES", " $NODE\n\n", " n1\n\n"},
		{"UNSET", "$NOTHING", ""},
		{"CYCLE_A", "a$CYCLE_B", "ab"},
		{"CYCLE_B", "b$CYCLE_A", "b"},
		{"IFS", "$NODE", "n1"},
	} {
		env[c[0]], want[c[0]] = c[1], c[2]
	}
	s := newScope()
	require.NoError(t, s.AddEnv(t.Context(), env))
	delete(s.Variables, "COMPONENT_ID")
	assert.Equal(t, want, s.Variables)
}

func TestABadVariableIsNamedAndItsValueIsNot(t *testing.T) {
	for _, c := range [][2]string{
		{"B", "hunter2${"}, {"B", "hunter2`"}, {"B", "hunter2$("}, {"B", "${a b}hunter2"}, {"B", "${NOTHING:?hunter2}"},
		{"B", "hunter2\x00"}, {"UID", "$NODE hunter2"}, {"B.b", "hunter2"},
	} {
		err := newScope().AddEnv(t.Context(), map[string]string{"A": "$NODE", c[0]: c[1], "Z": "$NODE"})
		require.ErrorContains(t, err, c[0], "%q", c[1])
		assert.NotContains(t, err.Error(), "hunter2")
	}
}

func TestAnExpansionThatHangsEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Error(t, newScope().AddEnv(ctx, map[string]string{"A": "`sleep 1000`"}))
}

func TestACommandRunsAsTyped(t *testing.T) {
	s := newScope()
	s.Variables["WORD"] = "a  b"
	for command, want := range map[string]string{
		`for i in 1 2; do echo $i; done`:                           "1\n2",
		`echo "\$WORD is $WORD"`:                                   "$WORD is a  b",
		`echo a b | awk '{if (1) {print $2}}'`:                     "b",
		`echo ${DB-0_HOST} '${DB-0_HOST}' ${COMPONENT_ID}`:         "db.example db.example 2",
		`echo {{NODE}}_x<CPS><LOG_DIR> '{{NODE}}'`:                 "n1_x:/logs n1",
		`echo '${WORD} $WORD ${NODE} {{unknown}} {{.Name}}'`:       "a  b $WORD ${NODE} {{unknown}} {{.Name}}",
		`echo "it's ${WORD}" "$(echo '${WORD}')" \' "${WORD}"`:     "it's a  b a  b ' a  b",
		"# it's a comment\necho ${WORD} $'\\'' ${#WORD} '${WORD}'": "a b ' 4 a  b",
		"cat <<END\nit's ${WORD}\nEND\necho '${WORD}'":             "it's a  b\na  b",
		"cat <<-'END'\n\tit's ${WORD} $WORD\n\tEND\necho ${WORD}":  "it's a  b $WORD\na b",
		"n=1; echo $((1<<n))\ncat <<<'${WORD}'":                    "2\na  b",
		`echo 'id=${COMPONENT_ID}' $'${WORD}\t\'\${WORD}' ""`:      "id=2 a  b\t'\\${WORD} ",
		// These were written for a NodeManager.
		`for i in 1 2; do echo \$i; done`:        "1\n2",
		`echo \"$WORD\" '$NODE' {{NODE}}`:        "a  b n1 n1",
		"echo \\`echo a\\` | awk '{print \\$1}'": "a",
	} {
		assert.Equal(t, want, run(t, s, command), command)
	}
}

func TestAValueStaysTextAndOutOfTheScript(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	const command = `printf '%s|' "${SECRET}" '<${SECRET}>' "$(echo '{{SECRET}}.')"`
	for range 30 {
		s, value := newScope(), "hunter2"+hardText(r)
		escaped := strings.NewReplacer(`\`, `\\`, `$`, `\$`, "`", "\\`", `"`, `\"`).Replace(value)
		require.NoError(t, s.AddEnv(t.Context(), map[string]string{"SECRET": escaped}))
		assert.NotContains(t, s.Script(command), "hunter2")
		assert.Equal(t, value+"|<"+value+">|"+value+".|", run(t, s, command))
	}
}

func TestSplittingLosesNothing(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for range 5000 {
		script := hardText(r) + hardText(r) + hardText(r)
		var joined strings.Builder
		for _, part := range split(script) {
			joined.WriteString(part.text)
		}
		require.Equal(t, script, joined.String())
	}
}
