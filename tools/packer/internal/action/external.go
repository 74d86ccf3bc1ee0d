package action

import (
	"fmt"
	"os"
	"strings"
)

// isShadowed reports whether a source file lies in the main repository's folder
// "external". In an action, Bazel puts the other repositories in that folder's place.
func (in input) isShadowed() bool {
	if in.path != in.shortPath || !strings.HasPrefix(in.path, "external/") {
		return false
	}
	_, err := os.Stat(in.path)
	return err != nil
}

// atPath returns the input for a file of which only the path is known. Another
// repository's file is there to be read, and so is never taken for shadowed.
func atPath(path string) input { return input{shortPath: path, path: path} }

// explainShadowed replaces the error of reading a file, if [input.isShadowed] is its cause.
func (in input) explainShadowed(err error) error {
	if err == nil || !in.isShadowed() {
		return err
	}
	return fmt.Errorf(`%s cannot be read, as Bazel keeps the name "external" at a repository's root for itself; `+
		`rename or move that folder, or write "common --experimental_sibling_repository_layout" in .bazelrc`, in.path)
}
