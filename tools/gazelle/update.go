package gazelle

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bazelbuild/bazel-gazelle/label"
	"github.com/bazelbuild/bazel-gazelle/rule"
	"github.com/bazelbuild/buildtools/build"
	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/internal/buildfile"
)

// dictAttributes are those of asset_packs that are keyed by an archive's file name.
var dictAttributes = []string{"packs", "exclude", "srcs", "shards", "base"}

// update makes the rule say what the manifest does. What the user wrote is never
// removed: if it has no place left, it stays, and is among the problems returned.
func (c *call) update(repo *buildfile.Repo) (problems formats.Problems) {
	switch {
	case c.rule.ShouldKeep():
		return nil
	case c.hasLostManifest() && c.hasHandWork(repo):
		problems.Addf("the manifest is gone, and the call %q has settings of yours; give it the manifest's new name, or delete it", c.rule.Name())
		return problems
	case c.hasLostManifest():
		c.rule.Delete()
		return nil
	}
	labels := map[string][]string{}
	for archive := range c.want.Packs {
		needed, err := repo.Needed(c.pkg, c.folders(archive))
		if err != nil {
			return formats.Problems{err}
		}
		for _, pkg := range needed {
			labels[archive] = append(labels[archive], c.folderLabel(repo, pkg).String())
		}
	}

	renames := c.findRenames()
	c.editDict("packs", renames, func(archive string, old build.Expr) build.Expr {
		return replaceStrings(old, c.want.Packs[archive])
	})
	listed := entriesOf(c.rule.Attr("packs"))
	maps.DeleteFunc(renames, func(old, _ string) bool { return listed[old] != nil }) // marked "# keep"
	c.editDict("exclude", renames, func(archive string, old build.Expr) build.Expr {
		return replaceStrings(old, c.want.Exclude[archive])
	})
	c.editDict("srcs", renames, func(archive string, old build.Expr) build.Expr {
		return mergeLabels(old, labels[archive], func(text string) bool { return c.isStale(repo, archive, text) })
	})
	c.editDict("shards", renames, func(_ string, old build.Expr) build.Expr { return old })
	c.editDict("base", renames, func(archive string, old build.Expr) build.Expr {
		if slices.ContainsFunc(build.Strings(old), isBuiltOrFetched) {
			return old
		}
		return replaceStrings(old, repo.BaseLabels(c.pkg, path.Dir(c.manifest), c.want.Bases[archive]))
	})
	switch {
	case isKept(c.rule, "index"):
	case c.want.Index:
		c.rule.SetAttr("index", true)
	default:
		c.rule.DelAttr("index")
	}
	return c.findLeftovers(listed)
}

// isBuiltOrFetched reports whether a label in base names a rule or another repository.
// Only its author knows which of the manifest's paths it stands for.
func isBuiltOrFetched(text string) bool { return strings.HasPrefix(text, "@") || path.Ext(text) == "" }

// hasHandWork reports whether the rule says anything that Gazelle could not write again.
func (c *call) hasHandWork(repo *buildfile.Repo) bool {
	return slices.ContainsFunc(c.rule.AttrKeys(), func(attr string) bool {
		switch attr {
		case "name", "manifest", "packs", "exclude", "index":
			return isKept(c.rule, attr)
		case "base":
			return isKept(c.rule, attr) || slices.ContainsFunc(slices.Collect(maps.Values(entriesOf(c.rule.Attr(attr)))), func(labels build.Expr) bool {
				return build.Strings(labels) == nil || slices.ContainsFunc(build.Strings(labels), isBuiltOrFetched)
			})
		case "srcs":
			dict, isLiteral := c.rule.Attr(attr).(*build.DictExpr)
			return !isLiteral || slices.ContainsFunc(dict.List, func(entry *build.KeyValueExpr) bool {
				list, isLiteral := entry.Value.(*build.ListExpr)
				return !isLiteral || slices.ContainsFunc(list.List, func(item build.Expr) bool { return !c.isStale(repo, "", stringOf(item)) })
			})
		}
		return true
	})
}

// findLeftovers names the entries that the build will refuse until the user has seen to them.
func (c *call) findLeftovers(listed map[string]build.Expr) (problems formats.Problems) {
	for _, attr := range []string{"srcs", "shards", "base"} {
		for _, name := range slices.Sorted(maps.Keys(entriesOf(c.rule.Attr(attr)))) {
			if spec := archive.ByExtension(name); listed[name] == nil && c.want.Packs[name] == nil {
				problems.Addf("%s is gone, and the call %q still has %s for it; move that entry to another pack, or delete it", name, c.rule.Name(), attr)
			} else if attr == "shards" && spec != nil && spec.Link == nil {
				problems.Addf("%s is not compressed, and the call %q still has shards for it; delete that entry", name, c.rule.Name())
			}
		}
	}
	return problems
}

// editDict renames the keys of a dict attribute, and gives to edit the value of
// each archive that it or the manifest has. There, nil stands for no entry.
func (c *call) editDict(attr string, renames map[string]string, edit func(archive string, old build.Expr) build.Expr) {
	dict, isLiteral := c.rule.Attr(attr).(*build.DictExpr)
	if c.rule.Attr(attr) == nil {
		dict = &build.DictExpr{ForceMultiLine: true}
	} else if !isLiteral || isKept(c.rule, attr) {
		return
	}
	seen := entriesOf(dict)
	if len(seen) < len(dict.List) {
		return // a computed key could be any archive
	}
	dict.List = slices.DeleteFunc(dict.List, func(entry *build.KeyValueExpr) bool {
		if rule.ShouldKeep(entry) || rule.ShouldKeep(entry.Value) {
			return false
		}
		key := entry.Key.(*build.StringExpr)
		if renamed := renames[key.Value]; renamed != "" && seen[renamed] == nil {
			key.Value, seen[renamed] = renamed, entry.Value
		}
		entry.Value = edit(key.Value, entry.Value)
		return entry.Value == nil
	})
	var added []*build.KeyValueExpr
	for _, archive := range slices.Sorted(maps.Keys(c.want.Packs)) {
		if seen[archive] != nil {
			continue
		}
		if value := edit(archive, nil); value != nil {
			added = append(added, &build.KeyValueExpr{Key: &build.StringExpr{Value: archive}, Value: value})
		}
	}
	dict.List = insertInOrder(dict.List, added, func(entry *build.KeyValueExpr) string { return stringOf(entry.Key) })
	if len(dict.List) == 0 {
		c.rule.DelAttr(attr)
	} else {
		c.rule.SetAttr(attr, dict)
	}
}

// folderLabel returns the asset_folder that a package has or will get.
func (c *call) folderLabel(repo *buildfile.Repo, pkg string) label.Label {
	target := label.New("", pkg, buildfile.FolderName)
	if pkg == "." {
		target.Pkg = ""
	}
	if name, exists := repo.BuildFile(pkg); exists {
		// Gazelle reports a file that it cannot read.
		file, _ := rule.LoadFile(filepath.Join(c.config.RepoRoot, name), target.Pkg)
		if folders := rulesOfKind(c.config, file, folderKind); len(folders) > 0 {
			target.Name = folders[0].Name()
		}
	}
	return target
}

// isStale reports whether a label is that of an asset_folder with no files for
// the archive. All other labels are the user's.
func (c *call) isStale(repo *buildfile.Repo, archive, text string) bool {
	target, err := label.Parse(text)
	if err != nil || !strings.HasPrefix(text, "//") {
		return false
	}
	pkg := path.Clean(target.Pkg)
	return target.Name == c.folderLabel(repo, pkg).Name &&
		!slices.ContainsFunc(c.folders(archive), func(folder string) bool { return repo.Needs(c.pkg, folder, pkg) })
}
