// Command apitext writes the API of packages as text, one declaration a line and
// one file a package, so that a diff shows each new promise. .ci/api-check runs it.
//
//	go run ./internal/test/apitext FOLDER PACKAGE...
package main

import (
	"bytes"
	"fmt"
	"go/importer"
	"go/token"
	"io"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

func main() {
	if len(os.Args) < 3 {
		log.Fatal("usage: apitext FOLDER PACKAGE...")
	}
	if err := write(os.Args[1], os.Args[2:]); err != nil {
		log.Fatal(err)
	}
}

func write(folder string, paths []string) error {
	compiled := importer.ForCompiler(token.NewFileSet(), "gc", exportData)
	for _, path := range paths {
		pkg, err := compiled.Import(path)
		if err != nil {
			return err
		}
		_, short, _ := strings.Cut(path, "/yarnkit/")
		file := filepath.Join(folder, strings.ReplaceAll(short, "/", "-")+".txt")
		if err := os.WriteFile(file, []byte(strings.Join(declarations(pkg), "\n")+"\n"), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// exportData compiles a package and opens the compiler's description of it.
func exportData(path string) (io.ReadCloser, error) {
	list := exec.Command("go", "list", "-export", "-f", "{{.Export}}", path)
	list.Stderr = os.Stderr
	file, err := list.Output()
	if err != nil {
		return nil, fmt.Errorf("compiling %s: %w", path, err)
	}
	return os.Open(string(bytes.TrimSpace(file)))
}
