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
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/internal/buildfile"
)

// update makes the rule say what the manifest does.
func (c *call) update(repo *buildfile.Repo) error {
	if c.rule.ShouldKeep() {
		return nil
	}
	if len(c.want.Packs) == 0 {
		c.rule.Delete()
		return nil
	}
	labels := map[string][]string{}
	for archive := range c.want.Packs {
		needed, err := repo.Needed(c.pkg, c.folders(archive))
		if err != nil {
			return err
		}
		for _, pkg := range needed {
			labels[archive] = append(labels[archive], c.folderLabel(repo, pkg).String())
		}
	}

	c.editDict("packs", func(archive string, old build.Expr) build.Expr {
		if folders := replaceStrings(old, c.want.Packs[archive]); folders != nil {
			return folders
		}
		return &build.ListExpr{}
	})
	c.editDict("exclude", func(archive string, old build.Expr) build.Expr {
		return replaceStrings(old, c.want.Exclude[archive])
	})
	c.editDict("srcs", func(archive string, old build.Expr) build.Expr {
		return mergeLabels(old, labels[archive], func(text string) bool { return c.isStale(repo, archive, text) })
	})
	c.editDict("shards", func(name string, old build.Expr) build.Expr {
		if spec := archive.ByExtension(name); spec != nil && spec.Link == nil {
			return nil
		}
		return old
	})
	switch {
	case isKept(c.rule, "index"):
	case c.want.Index:
		c.rule.SetAttr("index", true)
	default:
		c.rule.DelAttr("index")
	}
	return nil
}

// editDict gives each archive's value in a dict attribute to edit, where nil
// stands for no entry, and removes the entries of other archives.
func (c *call) editDict(attr string, edit func(archive string, old build.Expr) build.Expr) {
	dict, isLiteral := c.rule.Attr(attr).(*build.DictExpr)
	if c.rule.Attr(attr) == nil {
		dict = &build.DictExpr{ForceMultiLine: true}
	} else if !isLiteral || isKept(c.rule, attr) {
		return
	}
	if slices.ContainsFunc(dict.List, func(entry *build.KeyValueExpr) bool { return stringOf(entry.Key) == "" }) {
		return // a computed key could be any archive
	}
	unseen := slices.DeleteFunc(slices.Sorted(maps.Keys(c.want.Packs)), func(archive string) bool {
		return slices.ContainsFunc(dict.List, func(entry *build.KeyValueExpr) bool { return stringOf(entry.Key) == archive })
	})
	dict.List = slices.DeleteFunc(dict.List, func(entry *build.KeyValueExpr) bool {
		if rule.ShouldKeep(entry) || rule.ShouldKeep(entry.Value) {
			return false
		}
		archive := stringOf(entry.Key)
		if _, wanted := c.want.Packs[archive]; !wanted {
			// A pack that changes its format keeps what the user gave it.
			i := slices.IndexFunc(unseen, func(other string) bool {
				return strings.EqualFold(buildfile.TargetName(other), buildfile.TargetName(archive))
			})
			if i < 0 {
				return !keepOnlyMarked(entry.Value)
			}
			archive, unseen = unseen[i], slices.Concat(unseen[:i], unseen[i+1:])
			entry.Key = &build.StringExpr{Value: archive}
		}
		entry.Value = edit(archive, entry.Value)
		return entry.Value == nil
	})
	for _, archive := range unseen {
		if value := edit(archive, nil); value != nil {
			entry := &build.KeyValueExpr{Key: &build.StringExpr{Value: archive}, Value: value}
			dict.List = insertInOrder(dict.List, entry, func(e *build.KeyValueExpr) string { return stringOf(e.Key) })
		}
	}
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
	return target.Name == c.folderLabel(repo, pkg).Name && !c.needs(repo, archive, pkg)
}
