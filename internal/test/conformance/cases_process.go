package conformance

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/wire/launch"
	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

var processCases = cases{
	"a failure carries its code and the end of its error output": func(s *session) {
		m := s.newMaster()
		status := m.run(shell("echo it broke > <LOG_DIR>/stderr; exit 3"))
		assert.EqualValues(s, 3, status.GetExitStatus())
		assert.Regexp(s, `(?s)Exception from container-launch.*Exit code: 3.*Last 4096 bytes of stderr :\nit broke\n`, status.GetDiagnostics())

		status = m.run(shell("no-such-program"))
		assert.EqualValues(s, 127, status.GetExitStatus())
		assert.Regexp(s, `(?s)Last 4096 bytes of prelaunch.err :\n.*no-such-program: command not found`, status.GetDiagnostics())

		assert.EqualValues(s, 137, m.run(shell(`kill -KILL \$\$`)).GetExitStatus())
	},

	"commands are joined, and pass through markers and two shells": func(s *session) {
		m, out := s.newMaster(), s.scratch("out")
		spec := shell("echo a", "echo b", `'$A' \$B {{A}} {{A}}_x x<CPS>y $CONTAINER_ID $NM_HOST:$NM_PORT $USER`, ">", out)
		spec.Environment = []*protocol.StringStringMap{
			{Key: new("A"), Value: new("one")}, {Key: new("B"), Value: new("$NM_HOST-two")}, {Key: new("CONTAINER_ID"), Value: new("mine")},
		}
		c := m.obtain(1)[0]
		m.start(c, spec)
		require.Zero(s, m.completion(c).GetExitStatus(), m.completion(c).GetDiagnostics())
		node := c.GetNodeId().Value()
		assert.Equal(s, fmt.Sprintf("a echo b one %s-two one x:y %s %s %s\n", node.Host, c.GetId().Value(), node, user), string(s.awaitFile(out)))
	},

	"arguments and variables of any printable text arrive intact": func(s *session) {
		m, out, texts := s.newMaster(), s.scratch("out"), awkwardTexts(400)
		script, env := `{ printf '%s\0' "$@"`, map[string]string{}
		for i, text := range texts {
			name := "V" + strconv.Itoa(i)
			script, env[name] = script+` "$`+name+`"`, text
		}
		args := append([]string{"bash", "-c", script + `; } > "$0"`, out}, texts...)
		status := m.run(must(launch.Context(yarn.Launch{Args: args, Env: env}, nil))(s))
		require.Zero(s, status.GetExitStatus(), status.GetDiagnostics())

		got := strings.Split(string(must(os.ReadFile(out))(s)), "\x00")
		require.Len(s, got, 2*len(texts)+1)
		assert.Equal(s, texts, got[:len(texts)], "arguments")
		assert.Equal(s, texts, got[len(texts):2*len(texts)], "variables")
	},
}

// awkwardTexts mixes what shells and NodeManagers treat specially with any other printable character.
func awkwardTexts(n int) []string {
	pieces := []string{
		" ", "\t", "\n", "'", `"`, `\`, "$", "`", "{", "}", "{{", "}}", "<", ">", ";", "&", "|", "#", "*", "~", "!", "%", "=", "-",
		"$HOME", "${V1}", "$V2", "{{PWD}}", "$(id)", "<LOG_DIR>", "<CPS>", "<ADD_OPENS>", `{"a":{"b":1}}`, "é", "日本", "🧶",
	}
	texts := append([]string{""}, pieces...)
	random := rand.New(rand.NewPCG(1, 2))
	for len(texts) < n {
		var text strings.Builder
		for range 1 + random.IntN(8) {
			text.WriteString(pieces[random.IntN(len(pieces))])
			if r := rune(random.IntN(1 << (7 + random.IntN(11)))); unicode.IsPrint(r) {
				text.WriteRune(r)
			}
		}
		texts = append(texts, text.String())
	}
	return texts
}
