package render

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"slices"
	"strings"

	"github.com/yarnkit/yarnkit/internal/process"
)

var (
	variableName = regexp.MustCompile(`^` + namePattern + `$`)
	reference    = regexp.MustCompile(`(?s)\\.|\$\{?[#!]?(` + namePattern + `)`)
)

// AddEnv expands the values of env as bash does between double quotes, and adds them to the
// variables. A value may use other keys, and its own for the value that it replaces. An error never
// quotes a value, which may be a secret.
func (s *Scope) AddEnv(ctx context.Context, env map[string]string) error {
	forShell, literal := map[string]string{}, map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(env)) {
		value := expandMarkers(s.fillForShell(env[name]))
		switch {
		case !variableName.MatchString(name):
			return fmt.Errorf("%.100q cannot name an environment variable: use letters, digits and underscores", name)
		case strings.ContainsRune(value, 0):
			return fmt.Errorf("the variable %s holds a NUL byte, which no process can receive", name)
		case strings.ContainsAny(value, "$`\\"):
			forShell[name] = value
		default:
			literal[name] = value
		}
	}
	maps.Copy(s.Variables, literal)
	if len(forShell) == 0 {
		return nil
	}
	return s.expand(ctx, forShell)
}

// expand has bash print each value. The script is its input, which other users cannot see, and its
// complaints are dropped, since they quote the value.
func (s *Scope) expand(ctx context.Context, values map[string]string) error {
	names := inDependencyOrder(values)
	var script, output strings.Builder
	// A here-document is expanded like text in double quotes, but may hold them. The dot shields
	// the value's end, and shows that the expansion got that far.
	const step = "yarnkit_value=\nIFS= read -r -d '' yarnkit_value <<%[3]s\n%[2]s.\n%[3]s\n" +
		`[[ $yarnkit_value == *$'.\n' ]] && export %[1]s="${yarnkit_value%%??}" && printf '%%s\0' "$%[1]s" || exit` + "\n"
	script.WriteString("{\n")
	for _, name := range names {
		fmt.Fprintf(&script, step, name, forHereDocument(values[name]), rand.Text())
	}
	script.WriteString("} </dev/null\n")

	cmd := exec.Command(process.Bash(), "-s")
	cmd.Env, cmd.Stdin, cmd.Stdout = s.Environ(), strings.NewReader(script.String()), &output
	var group process.Group
	defer group.Close()
	if err := group.Run(ctx, cmd, 0); cmd.Process == nil {
		return fmt.Errorf("expanding the variables: %w", err)
	}
	rest := output.String()
	for _, name := range names {
		var complete bool
		if s.Variables[name], rest, complete = strings.Cut(rest, "\x00"); !complete {
			return fmt.Errorf("bash cannot expand or set the variable %s: close each ${, $( and backquote, "+
				"or put a backslash before it", name)
		}
	}
	return nil
}

// forHereDocument deals with backslashes. Only a value with no bare double quote can have been
// written for a NodeManager, where \" is a quote. JSON needs its own escapes.
func forHereDocument(value string) string {
	switch {
	case !hasBareQuote(value):
		return strings.ReplaceAll(value, `\"`, `"`)
	case json.Valid([]byte(value)):
		return strings.ReplaceAll(value, `\\`, `\\\\`)
	}
	return value
}

// inDependencyOrder lists each name after those that its value refers to, as far as cycles allow.
func inDependencyOrder(values map[string]string) (ordered []string) {
	waiting := maps.Clone(values)
	var visit func(name string)
	visit = func(name string) {
		value, ok := waiting[name]
		if !ok {
			return
		}
		delete(waiting, name)
		for _, match := range reference.FindAllStringSubmatch(value, -1) {
			visit(match[1])
		}
		ordered = append(ordered, name)
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		visit(name)
	}
	return ordered
}
