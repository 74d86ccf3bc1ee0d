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
	"github.com/bazelbuild/buildtools/build"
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

// newCall reads the manifest of a call, whose rule is nil if it is yet to be written.
func newCall(c *config.Config, pkg, name string, r *rule.Rule) *call {
	call := &call{pkg: pkg, manifest: path.Join(pkg, name), rule: r}
	if m, err := manifest.Load(filepath.Join(c.RepoRoot, call.manifest)); err == nil {
		call.want = buildfile.For(m)
	} else if !errors.Is(err, fs.ErrNotExist) {
		call.err = err
	}
	return call
}

func (c *call) hasLostManifest() bool { return c.err == nil && len(c.want.Packs) == 0 }

// folders returns an archive's folders from the repository's root.
func (c *call) folders(archive string) []string {
	return c.want.Folders(archive, path.Dir(c.manifest))
}

// A usage tells which manifests a BUILD file builds.
type usage struct {
	// calls are those that can be updated.
	calls []*call
	// manifests are those of all calls, from the repository's root.
	manifests map[string]bool
	// isOpen is set if any manifest of the package may be meant as well.
	isOpen bool
}

func (u usage) mayBuild(manifest string) bool { return u.isOpen || u.manifests[manifest] }

// readUsage finds the calls of a BUILD file wherever they stand: in a comprehension
// too, or behind a macro of the user's that is given a manifest or packs.
func readUsage(c *config.Config, file *rule.File, dir walk.DirInfo) usage {
	u := usage{manifests: map[string]bool{}}
	pkg, built := path.Clean(file.Pkg), setOf(dir.GenFiles)
	for _, r := range file.Rules {
		built[r.Name()] = true
	}
	// nameOf returns the file that a manifest attribute stands for, unless only Bazel can tell.
	nameOf := func(attr build.Expr) (string, bool) {
		if attr == nil {
			return manifest.FileName, true
		}
		name := strings.TrimPrefix(strings.TrimPrefix(stringOf(attr), "//"+file.Pkg+":"), ":")
		return name, fs.ValidPath(name) && name[0] != '@' && !built[name]
	}
	build.Walk(file.File, func(expr build.Expr, _ []build.Expr) {
		if node, isCall := expr.(*build.CallExpr); isCall {
			r := build.NewRule(node)
			isOurs := isKind(c, file, r.Kind(), packsKind) || len(entriesOf(r.Attr("packs"))) > 0
			if name, isKnown := nameOf(r.Attr("manifest")); isOurs && (!isKnown || hidesManifest(r)) {
				u.isOpen = true
			} else if isOurs || isKnown && r.Attr("manifest") != nil {
				u.manifests[path.Join(pkg, name)] = true
			}
		}
	})
	for _, r := range rulesOfKind(c, file, packsKind) {
		if name, isKnown := nameOf(r.Attr("manifest")); isKnown && len(r.Args()) == 0 {
			u.calls = append(u.calls, newCall(c, pkg, name, r))
		}
	}
	// A call that has lost its manifest may be waiting for the user to give its new name.
	u.isOpen = u.isOpen || slices.ContainsFunc(u.calls, func(call *call) bool { return call.hasLostManifest() && !call.rule.ShouldKeep() })
	return u
}

// hidesManifest reports whether a call could have its manifest by position, or from **kwargs.
func hidesManifest(r *build.Rule) bool {
	return r.Attr("manifest") == nil && len(r.AttrKeys()) < len(r.Call.List)
}

// isKind also sees through the name that a load statement gives, and through the
// map_kind and alias_kind directives.
func isKind(c *config.Config, file *rule.File, name, kind string) bool {
	return name == kind || name != "" && name == c.KindMap[kind].KindName || c.AliasMap[name] == kind ||
		slices.ContainsFunc(file.Loads, func(load *rule.Load) bool { return load.Has(name) && load.Unalias(name) == kind })
}

func rulesOfKind(c *config.Config, file *rule.File, kind string) []*rule.Rule {
	if file == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(file.Rules), func(r *rule.Rule) bool { return !isKind(c, file, r.Kind(), kind) })
}
