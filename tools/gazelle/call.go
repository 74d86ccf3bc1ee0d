package gazelle

import (
	"errors"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/config"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/bazel-gazelle/walk"
	"github.com/rules-pak/rules_pak/tools/internal/buildfile"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// A call is an asset_packs call that exists or ought to. Its paths are from the
// repository's root, which is ".".
type call struct {
	pkg, manifest string
	want          buildfile.Call // with no packs if the manifest is gone
	err           error          // from reading the manifest

	rule   *rule.Rule
	config *config.Config // nil unless the call is to be updated
}

// findCalls returns the calls of a folder: those that its BUILD file has, and
// one for a pak.yaml that neither these nor the known ones name.
func findCalls(c *config.Config, rel string, file *rule.File, known []*call) []*call {
	dir, err := walk.GetDirInfo(rel)
	if err != nil {
		return nil // Gazelle reports it
	}
	pkg := path.Clean(rel)
	var calls []*call
	isNew := slices.Contains(dir.RegularFiles, manifest.FileName)
	for _, r := range rulesOfKind(c, file, packsKind) {
		name := manifest.FileName
		if r.Attr("manifest") != nil {
			name = strings.TrimPrefix(strings.TrimPrefix(r.AttrString("manifest"), "//"+rel+":"), ":")
		}
		isBuilt := slices.Contains(dir.GenFiles, name) || slices.ContainsFunc(file.Rules, func(other *rule.Rule) bool { return other.Name() == name })
		if isBuilt || !fs.ValidPath(name) || name[0] == '@' {
			// Only Bazel can tell what this manifest is, or what it is made from.
			isNew = false
			continue
		}
		calls = append(calls, &call{pkg: pkg, manifest: path.Join(pkg, name), rule: r})
	}
	own := path.Join(pkg, manifest.FileName)
	if isNew && !slices.ContainsFunc(slices.Concat(known, calls), func(other *call) bool { return other.manifest == own }) {
		calls = append(calls, &call{pkg: pkg, manifest: own})
	}
	for _, call := range calls {
		if m, err := manifest.Load(filepath.Join(c.RepoRoot, call.manifest)); err == nil {
			call.want = buildfile.For(m)
		} else if !errors.Is(err, fs.ErrNotExist) {
			call.err = err
		}
	}
	return calls
}

// folders returns an archive's folders from the repository's root.
func (c *call) folders(archive string) []string {
	return c.want.Folders(archive, path.Dir(c.manifest))
}

func (c *call) needs(repo *buildfile.Repo, archive, pkg string) bool {
	return slices.ContainsFunc(c.folders(archive), func(folder string) bool { return repo.Needs(c.pkg, folder, pkg) })
}
