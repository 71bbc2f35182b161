package launch

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/yarnkit/yarnkit/protocol"
	"github.com/yarnkit/yarnkit/yarn"
)

// A NodeManager replaces its markers in the command and in each variable's value, with no way to
// escape them, and writes the results between double quotes into a script:
//
//	export NAME="value"
//	exec /bin/bash -c "command"
//
// So a value passes through one shell and a command through two. Closing and reopening the outer
// quotes in the middle of a marker hides it from the NodeManager, and costs nothing in the shell.

// redirect appends, so that a rerun in the same container keeps the earlier output.
const redirect = `exec 1>>'<LOG_DIR>/stdout' 2>>'<LOG_DIR>/stderr'; `

var (
	escapeLiteral = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`", `{`, `{""`, `}`, `}""`, `<`, `<""`)
	escapeScript  = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`", `{`, `{""`, `}`, `}""`)

	variableName   = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	variableMarker = regexp.MustCompile(`\{\{([A-Za-z_]\w*)\}\}`)
	// escapeOrQuote finds backslash pairs, so that a quote after one is seen to be bare.
	escapeOrQuote = regexp.MustCompile(`(?s)\\.?|"`)
)

// The NodeManager overwrites the first of these, and bash refuses to set the others.
var reservedVariables = strings.Fields(`
	CONTAINER_ID NM_HOST NM_PORT NM_HTTP_PORT LOCAL_DIRS LOCAL_USER_DIRS LOG_DIRS USER LOGNAME HOME PWD
	JVM_PID HADOOP_TOKEN_FILE_LOCATION
	UID EUID PPID SHELLOPTS BASHOPTS BASH_VERSINFO`)

func commandLine(l yarn.Launch) (string, error) {
	switch {
	case len(l.Args) > 0 && l.Script != "":
		return "", errors.New("a launch has both Args and Script; set one")
	case l.Script != "":
		return redirect + escapeScript.Replace(expandMarkers(l.Script)), checkText("the script", l.Script)
	case len(l.Args) == 0 || l.Args[0] == "":
		return "", errors.New("a launch has no program; set Args or Script")
	}
	// exec lets the NodeManager's signals reach the program itself.
	var line strings.Builder
	line.WriteString("exec --")
	for _, arg := range l.Args {
		line.WriteString(" '" + strings.ReplaceAll(arg, "'", `'\''`) + "'")
	}
	return redirect + escapeLiteral.Replace(line.String()), checkText("the command line", line.String())
}

// expandMarkers does the NodeManager's work on {{NAME}}, which would also eat every other }}.
func expandMarkers(s string) string { return variableMarker.ReplaceAllString(s, "$${$1}") }

// escapeExpanded keeps what bash expands between double quotes, but cannot close those quotes.
func escapeExpanded(value string) string {
	value = escapeOrQuote.ReplaceAllStringFunc(expandMarkers(value), func(match string) string {
		if len(match) == 1 {
			return `\` + match
		}
		return match
	})
	for _, brace := range []string{"{", "}"} {
		for strings.Contains(value, brace+brace) {
			value = strings.ReplaceAll(value, brace+brace, brace+`""`+brace)
		}
	}
	return value
}

func environment(l yarn.Launch) ([]*protocol.StringStringMap, error) {
	var env []*protocol.StringStringMap
	add := func(values map[string]string, escape func(string) string) error {
		for _, name := range slices.Sorted(maps.Keys(values)) {
			if err := checkVariable(name, values[name]); err != nil {
				return err
			}
			env = append(env, &protocol.StringStringMap{Key: &name, Value: new(escape(values[name]))})
		}
		return nil
	}
	for name := range l.Env {
		if _, twice := l.ExpandEnv[name]; twice {
			return nil, fmt.Errorf("the variable %q is in both Env and ExpandEnv", name)
		}
	}
	err := errors.Join(add(l.Env, escapeLiteral.Replace), add(l.ExpandEnv, escapeExpanded))
	return env, err
}

func checkVariable(name, value string) error {
	if !variableName.MatchString(name) {
		return fmt.Errorf("%.100q cannot name an environment variable: use letters, digits and underscores", name)
	}
	if len(name) > maxVariableName {
		return fmt.Errorf("the name of the variable %.40s... has %d bytes, above the limit of %d", name, len(name), maxVariableName)
	}
	if slices.Contains(reservedVariables, name) {
		return fmt.Errorf("the variable %s cannot be set, as the NodeManager or its shell sets it", name)
	}
	return checkText("the variable "+name, value)
}

// checkText never quotes the text, which may hold a secret.
func checkText(what, text string) error {
	switch {
	case len(text) > maxText:
		return fmt.Errorf("%s has %d bytes, above the limit of %d: ship the data as a file", what, len(text), maxText)
	case !utf8.ValidString(text):
		return fmt.Errorf("%s is not UTF-8, and would arrive changed", what)
	case strings.ContainsRune(text, 0):
		return fmt.Errorf("%s holds a NUL byte, which no process can receive", what)
	default:
		return nil
	}
}
