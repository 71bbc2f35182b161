package main

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/yarnkit/yarnkit/yarntest"
)

func TestMain(m *testing.M) {
	yarntest.StandIn(main) // In a container, the test binary is the program.
	m.Run()
}

func folder(t *testing.T, files map[string]string) string {
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestCountsShippedFilesAndThoseReadInPlace(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{})
	shipped := folder(t, map[string]string{
		"a.txt":         "to be or\tnot\r\nto be",
		"deep/er/b.txt": "\ufeffto caf\xe9", // a byte order mark, and a byte that is not UTF-8
		"utf-16.txt":    "\xff\xfeo\x00r\x00",
		"empty":         "",
	})
	inPlace := folder(t, map[string]string{"100% c.txt": "be"})

	var out strings.Builder
	inputs := []string{shipped, "file://" + inPlace, filepath.Join(inPlace, "100% c.txt")}
	if err := run(t.Context(), cluster.Config(), inputs, &out); err != nil {
		t.Fatal(err)
	}
	if want := "be\t4\ncaf\xe9\t1\nnot\t1\nor\t2\nto\t3\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
}

func TestAMissingFileIsNamed(t *testing.T) {
	cluster := yarntest.Start(t, yarntest.Options{})

	err := run(t.Context(), cluster.Config(), []string{"absent.txt"}, t.Output())
	if !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "absent.txt") {
		t.Errorf("got %v", err)
	}
}
