package scan

import (
	"context"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
)

// Guarded is [Tree] for a folder that goes to players with no manifest to say
// what belongs in it. It leaves out litter and Bazel's links to its outputs. It
// refuses secrets and the links that [Project.CheckLink] refuses, and so sets
// the options Prune and CheckLink itself.
func Guarded(ctx context.Context, root string, options Options) ([]formats.File, error) {
	project := ProjectOf(root)
	options.Prune = func(_ string, entry fs.FileInfo) bool { return IsLitter(entry.Name()) || IsBazelLink(entry) }
	options.CheckLink = func(link string) error {
		if err := project.CheckLink(link); err != nil {
			return fmt.Errorf("%w; remove the link, or put a copy in its place", err)
		}
		return nil
	}
	files, err := Tree(ctx, root, options)
	if err != nil {
		return nil, err
	}
	var secretPaths []string
	for _, file := range files {
		names := strings.Split(strings.TrimPrefix(file.Path, options.Prefix), "/")
		if i := slices.IndexFunc(names, IsSecret); i >= 0 && !file.IsDir {
			secretPaths = append(secretPaths, filepath.Join(root, filepath.Join(names[:i+1]...)))
		}
	}
	var problems formats.Problems
	for _, path := range slices.Compact(secretPaths) {
		problems.Addf("%q %w; move it out of the folder", path, ErrSecret)
	}
	if len(problems) > 0 {
		return nil, problems
	}
	return files, nil
}
