// Package rulestest holds the Starlark files to the docs and the Go code that
// repeat parts of them. It runs no Bazel: tests/bazel does.
package rulestest

import (
	"os"
	"testing"

	"github.com/bazelbuild/buildtools/build"
)

const root = "../../../"

func read(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(root + path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func parse(t *testing.T, path string) *build.File {
	t.Helper()
	file, err := build.Parse(path, []byte(read(t, path)))
	if err != nil {
		t.Fatal(err)
	}
	return file
}

// assigned returns the value of a top-level variable.
func assigned(t *testing.T, file *build.File, name string) build.Expr {
	t.Helper()
	for _, statement := range file.Stmt {
		if assignment, ok := statement.(*build.AssignExpr); ok && build.FormatString(assignment.LHS) == name {
			return assignment.RHS
		}
	}
	t.Fatalf("%s does not define %s", file.Path, name)
	return nil
}

func stringOf(literal build.Expr) string { return literal.(*build.StringExpr).Value }
