package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/yarnkit/yarnkit/job/jobtest"
)

func TestMain(m *testing.M) { jobtest.Main(m, main) }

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
	shipped := folder(t, map[string]string{
		"a.txt":         "to be or\tnot\r\nto be",
		"deep/er/b.txt": "\ufeffto caf\xe9", // a byte order mark, and a byte that is not UTF-8
		"utf-16.txt":    "\xff\xfeo\x00r\x00",
		"empty":         "",
	})
	inPlace := folder(t, map[string]string{"100% c.txt": "be"})

	got := jobtest.Output(t, shipped, "file://"+inPlace, filepath.Join(inPlace, "100% c.txt"))
	if want := "be\t4\ncaf\xe9\t1\nnot\t1\nor\t2\nto\t3\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAMissingFileIsNamed(t *testing.T) {
	out, err := jobtest.Command(t, "-local", "absent.txt").CombinedOutput()
	if err == nil || !strings.Contains(string(out), "absent.txt: no such file") {
		t.Errorf("got %v: %s", err, out)
	}
}

func TestCountsAPipe(t *testing.T) {
	cmd := jobtest.Command(t, "-local", "/dev/stdin")
	cmd.Stdin = strings.NewReader("to be to")
	if got, err := cmd.Output(); err != nil || string(got) != "be\t1\nto\t2\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestExitCodesOfWrongCommandLines(t *testing.T) {
	for arg, want := range map[string]string{"-local": "exit status 1", "-unknown": "exit status 2"} {
		if err := jobtest.Command(t, arg).Run(); err == nil || err.Error() != want {
			t.Errorf("%s: got %v, want %s", arg, err, want)
		}
	}
}
