package starter

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/rules-pak/rules_pak/tools/internal/buildfile"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// proposeBuild lays the call out as Gazelle would, which then has nothing to change.
func (p *Project) proposeBuild(dir string, m *manifest.Manifest) error {
	root, pkg, err := findPackage(dir)
	if err != nil {
		return err
	}
	call, repo := buildfile.For(m), buildfile.NewRepo(os.DirFS(root))
	p.Build = File{Path: filepath.Join(dir, buildfile.BuildFileNames()[0])}
	if existing, exists := repo.BuildFile(pkg); exists {
		p.Build = File{Path: filepath.Join(dir, path.Base(existing)), Exists: true}
	}
	srcs, bases := map[string][]string{}, map[string][]string{}
	for _, pack := range m.Packs {
		archive := pack.FileName()
		needed, err := repo.Needed(pkg, call.Folders(archive, pkg))
		if err != nil {
			return err
		}
		if labels := repo.BaseLabels(pkg, pkg, pack.Bases); len(labels) > 0 {
			bases[archive] = labels
		}
		for _, other := range needed {
			srcs[archive] = append(srcs[archive], "/"+path.Join("/", other)+":"+buildfile.FolderName)
		}
		if len(needed) > 0 {
			p.Notes = append(p.Notes, fmt.Sprintf("%s has files in other Bazel packages; run Gazelle, or write asset_folder(name = %q) in %s", archive, buildfile.FolderName, buildfile.Quote(needed)))
		}
		if slices.ContainsFunc(pack.Sources, manifest.Source.TakesBuiltFiles) {
			p.Notes = append(p.Notes, fmt.Sprintf("%s takes generated or converted files; add the targets that make them to srcs in %s", archive, p.Build.Path))
		}
	}
	entries, err := os.ReadDir(dir)
	var files []string
	for _, entry := range entries {
		if !entry.IsDir() {
			files = append(files, entry.Name())
		}
	}
	text := fmt.Sprintf("load(\"@rules_pak//rules:defs.bzl\", \"asset_packs\")\n\nasset_packs(\n    name = %q,\n", call.Name(files))
	text += dictAttribute("srcs", srcs) + dictAttribute("base", bases) + dictAttribute("exclude", call.Exclude)
	if call.Index {
		text += "    index = True,\n"
	}
	text += fmt.Sprintf("    manifest = %q,\n", manifest.FileName) + dictAttribute("packs", call.Packs)
	// What ships or tests the packs is nearly always in another package.
	p.Build.Text = text + "    visibility = [\"//visibility:public\"],\n)\n"
	return err
}

// findPackage returns the root of the Bazel repository that holds dir, and the
// path from there. Outside any repository, dir is to be the root.
func findPackage(dir string) (root, pkg string, err error) {
	if dir, err = filepath.Abs(dir); err != nil {
		return "", "", err
	}
	for root, pkg = dir, "."; root != filepath.Dir(root); root, pkg = filepath.Dir(root), path.Join(filepath.Base(root), pkg) {
		if newFile(root, "MODULE.bazel").Exists {
			return root, pkg, nil
		}
	}
	return dir, ".", nil
}

func dictAttribute(name string, dict map[string][]string) string {
	if len(dict) == 0 {
		return ""
	}
	text := fmt.Appendf(nil, "    %s = {\n", name)
	for _, key := range slices.Sorted(maps.Keys(dict)) {
		if len(dict[key]) < 2 {
			text = fmt.Appendf(text, "        %q: [%s],\n", key, buildfile.Quote(dict[key]))
			continue
		}
		text = fmt.Appendf(text, "        %q: [\n", key)
		for _, item := range dict[key] {
			text = fmt.Appendf(text, "            %q,\n", item)
		}
		text = append(text, "        ],\n"...)
	}
	return string(text) + "    },\n"
}
