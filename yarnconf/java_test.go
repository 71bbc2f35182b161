//go:build hadoop

package yarnconf

import (
	"encoding/base64"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

// Every case is compared on its own keys, on every default and on every old name.
func TestAgreesWithJavaConfiguration(t *testing.T) {
	java := hadoop.Program{Source: "testdata/Values.java"}
	for name, value := range caseEnvironment {
		t.Setenv(name, value)
		java.Env = append(java.Env, name+"="+value)
	}
	oldNames := ""
	for name := range renamed {
		oldNames += prop(name, "old")
	}
	cases := append(slices.Clone(siteCases),
		siteCase{name: "every old name", files: only(site(oldNames)), want: invert(renamed)},
		siteCase{name: "system properties", files: only(site(prop("a", "${user.name} ${user.home} ${user.dir} ${path.separator}"))), want: values{"a": ""}},
	)
	keys := func(c siteCase) []string {
		if c.fault != "" {
			return []string{"a"}
		}
		return slices.Concat(slices.Collect(maps.Keys(c.want)), New(nil).Keys())
	}
	for _, c := range cases {
		dir := writeFiles(t, c.files)
		require.NoError(t, os.WriteFile(filepath.Join(dir, "keys"), []byte(strings.Join(keys(c), "\n")), 0o600))
		java.Args = append(java.Args, dir)
	}
	answers := parseAnswers(t, java.Run(t))

	for i, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			dir := java.Args[i]
			conf, err := LoadDir(dir)
			ours := values{}
			for _, key := range keys(c) {
				ours[key] = refused
				if err == nil {
					ours[key] = outcome(conf, key)
				}
			}
			assert.Equal(t, answers[dir], ours, "error: %v", err)
		})
	}
}

func invert(m values) values {
	inverse := values{}
	for k, v := range m {
		inverse[v] = k
	}
	return inverse
}

func parseAnswers(t *testing.T, output string) map[string]values {
	answers := map[string]values{}
	for line := range strings.Lines(output) {
		fields := strings.Split(strings.TrimSuffix(line, "\n"), "\x00")
		require.Len(t, fields, 3, line)
		dir, key, answer := fields[0], fields[1], fields[2]
		if answers[dir] == nil {
			answers[dir] = values{}
		}
		answers[dir][key] = values{"unset": unset, "error": refused}[answer]
		if encoded, ok := strings.CutPrefix(answer, "="); ok {
			value, err := base64.StdEncoding.DecodeString(encoded)
			require.NoError(t, err)
			answers[dir][key] = string(value)
		}
	}
	return answers
}
