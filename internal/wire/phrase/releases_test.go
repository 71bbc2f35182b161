//go:build hadoop

package phrase_test

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/yarnkit/yarnkit/internal/test/hadoop"
)

// releases are the tested ones, oldest first.
var releases = []string{"2.10.2", "3.3.6", hadoop.DefaultVersion}

func TestEachPhraseIsInTheReleasesThatItNames(t *testing.T) {
	phrases := declaredPhrases(t)
	for i, release := range releases {
		classes := classesOf(t, release)
		for text, since := range phrases {
			require.Contains(t, releases, since, text)
			want := i >= slices.Index(releases, since)
			assert.Equal(t, want, bytes.Contains(classes, []byte(text)), "whether Hadoop %s says %q", release, text)
		}
	}
}

// declaredPhrases reads the package's source, so that no phrase can be left out. It maps each to its release.
func declaredPhrases(t *testing.T) map[string]string {
	declaration := regexp.MustCompile(`Phrase\{("(?:[^"\\]|\\.)*"), "([^"]*)"\}`)
	files, err := filepath.Glob("*.go")
	require.NoError(t, err)
	phrases := map[string]string{}
	for _, file := range files {
		source, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range declaration.FindAllStringSubmatch(string(source), -1) {
			text, err := strconv.Unquote(match[1])
			require.NoError(t, err)
			phrases[text] = match[2]
		}
	}
	require.NotEmpty(t, phrases)
	return phrases
}

// classesOf joins the class files of Hadoop's own jars, in which each string constant stands as it is.
func classesOf(t *testing.T, release string) (classes []byte) {
	dir, err := hadoop.Jars(release)
	require.NoError(t, err)
	jars, err := filepath.Glob(filepath.Join(dir, "hadoop-*-"+release+".jar"))
	require.NoError(t, err)
	router, err := hadoop.Jar(min(release, "3.4.2"), "hadoop-hdfs-rbf") // Maven has no later Router.
	require.NoError(t, err)
	for _, jar := range append(jars, router) {
		archive, err := zip.OpenReader(jar)
		require.NoError(t, err)
		for _, file := range archive.File {
			if strings.HasSuffix(file.Name, ".class") && !strings.Contains(file.Name, "/proto/") {
				class, err := fs.ReadFile(archive, file.Name)
				require.NoError(t, err)
				classes = append(classes, class...)
			}
		}
		require.NoError(t, archive.Close())
	}
	return classes
}
