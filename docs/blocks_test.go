// Package docs has only tests, which keep the manual's code from drifting.
package docs

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var goBlock = regexp.MustCompile("(?ms)^ *```go\n(.*?)^ *```$")

// Each Go block must be a run of whole lines from one source file, indentation
// and blank lines aside. A line "// ..." stands for any number of lines.
func TestGoBlocksAreCompiledCode(t *testing.T) {
	sources := goSources(t)
	for page, blocks := range findInManual(t, goBlock) {
		for _, block := range blocks {
			found := slices.ContainsFunc(sources, func(source string) bool { return quotes(block, source) })
			assert.True(t, found, "%s has a block that is in no Go file:\n%s", page, block)
		}
	}
}

// findInManual returns, by page, the first group of each match of pattern.
func findInManual(t *testing.T, pattern *regexp.Regexp) map[string][]string {
	pages, err := filepath.Glob("*.md")
	require.NoError(t, err)
	found := make(map[string][]string)
	for _, page := range append(pages, "../README.md", "../CONTRIBUTING.md") {
		text, err := os.ReadFile(page)
		require.NoError(t, err)
		for _, match := range pattern.FindAllStringSubmatch(strings.ReplaceAll(string(text), "\r\n", "\n"), -1) {
			found[page] = append(found[page], match[1])
		}
	}
	require.NotEmpty(t, found)
	return found
}

func TestQuotes(t *testing.T) {
	source := normalize("a := 1\n\n\tb  := 2\nc := 3\n")
	for block, want := range map[string]bool{
		"a := 1\nb := 2\n":         true,
		"a := 1\n// ...\nc := 3\n": true,
		"a := 1\nc := 3\n":         false,
		"c := 3\n// ...\na := 1\n": false,
		"b :=\n":                   false,
	} {
		assert.Equal(t, want, quotes(block, source), block)
	}
}

func quotes(block, source string) bool {
	for run := range strings.SplitSeq(normalize(block), "<// ...>") {
		var found bool
		if _, source, found = strings.Cut(source, run); !found {
			return false
		}
	}
	return true
}

// normalize brackets each line, so that only whole lines match.
func normalize(code string) string {
	var b strings.Builder
	for line := range strings.Lines(code) {
		if words := strings.Fields(line); len(words) > 0 {
			b.WriteString("<" + strings.Join(words, " ") + ">")
		}
	}
	return b.String()
}

// goSources returns the files that "go test ./..." compiles on every platform.
func goSources(t *testing.T) []string {
	var sources []string
	require.NoError(t, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if name := entry.Name(); entry.IsDir() && path != ".." && (name == "testdata" || name[0] == '.') {
			return fs.SkipDir
		}
		if filepath.Ext(path) != ".go" {
			return nil
		}
		text, err := os.ReadFile(path)
		if !strings.HasPrefix(string(text), "//go:build") {
			sources = append(sources, normalize(string(text)))
		}
		return err
	}))
	return sources
}
