package docs

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// dottedName matches the start of a code span such as `client.New`,
// `client.Client.Kill` or `Spec.MaxAttempts`.
var dottedName = regexp.MustCompile("`(\\w+(?:\\.[A-Z]\\w*)+)")

// A name is checked if it starts with one of the public packages or their types.
func TestNamesInTheTextExist(t *testing.T) {
	declared := publicNames(t)
	require.True(t, declared["client"] && declared["Spec"])
	for page, names := range findInManual(t, dottedName) {
		for _, name := range names {
			if first, _, _ := strings.Cut(name, "."); declared[first] {
				assert.True(t, declared[name], "%s names %s, which is not declared", page, name)
			}
		}
	}
}

// publicNames holds each public package, and each of its declarations, fields
// and methods, with and without the package's name. Promoted ones are left out.
func publicNames(t *testing.T) map[string]bool {
	paths, err := filepath.Glob("../*/*.go")
	require.NoError(t, err)
	names := make(map[string]bool)
	for _, path := range paths {
		if strings.HasSuffix(path, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		require.NoError(t, err)
		ast.FileExports(file)
		names[file.Name.Name] = true
		add := func(name string) { names[name], names[file.Name.Name+"."+name] = true, true }
		ast.PreorderStack(file, nil, func(node ast.Node, stack []ast.Node) bool {
			switch node := node.(type) {
			case *ast.FuncDecl:
				add(receiver(node) + node.Name.Name)
				return false
			case *ast.ValueSpec:
				for _, name := range node.Names {
					add(name.Name)
				}
				return false
			case *ast.TypeSpec:
				add(node.Name.Name)
			case *ast.Field:
				owner := stack[2].(*ast.TypeSpec) // below the file and its declaration
				for _, name := range node.Names {
					add(owner.Name.Name + "." + name.Name)
				}
				return false
			}
			return true
		})
	}
	return names
}

// receiver returns "T." for a method of T, *T or T[P], and nothing for a function.
func receiver(f *ast.FuncDecl) string {
	if f.Recv == nil {
		return ""
	}
	name, _, _ := strings.Cut(types.ExprString(f.Recv.List[0].Type), "[")
	return strings.TrimPrefix(name, "*") + "."
}
