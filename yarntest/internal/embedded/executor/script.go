package executor

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// expandMarkers makes a NodeManager's plain replacements, one after another
// and with no way to escape them.
func expandMarkers(text, logDir string) string {
	for _, pair := range [][2]string{
		{"<LOG_DIR>", logDir}, {"<CPS>", ":"}, {"<ADD_OPENS>", ""}, {"{{", "$"}, {"}}", ""},
	} {
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

// commandLine is the text that goes between the double quotes of the outer shell.
func commandLine(job Job, logDir string) string {
	return expandMarkers(strings.Join(job.Launch.GetCommand(), " "), logDir)
}

type variable struct{ name, value string }

var reference = regexp.MustCompile(`\\.|\$\{?([A-Za-z_]\w*)`)

// launchVariables lists the launch's own variables, each after those it refers
// to. Those that the node sets are left out, because the node's values win.
func launchVariables(job Job, logDir string) []variable {
	values := map[string]string{}
	for _, entry := range job.Launch.GetEnvironment() {
		if _, fixed := job.Env[entry.GetKey()]; !fixed {
			values[entry.GetKey()] = expandMarkers(entry.GetValue(), logDir)
		}
	}
	var ordered []variable
	var visit func(name string)
	visit = func(name string) {
		value, waiting := values[name]
		if !waiting {
			return
		}
		delete(values, name)
		for _, match := range reference.FindAllStringSubmatch(value, -1) {
			visit(match[1])
		}
		ordered = append(ordered, variable{name, value})
	}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		visit(name)
	}
	return ordered
}

// launchScript is the outer shell's script. Values and the command go between
// double quotes unescaped, which is what makes quoting for YARN hard.
func launchScript(job Job, logDir string) string {
	var script strings.Builder
	script.WriteString("set -o pipefail -e\n")
	for _, v := range launchVariables(job, logDir) {
		fmt.Fprintf(&script, "export %s=\"%s\"\n", v.name, v.value)
	}
	fmt.Fprintf(&script, "exec \"$BASH\" -c \"%s\"\n", commandLine(job, logDir))
	return strings.ToValidUTF8(script.String(), "\uFFFD")
}
