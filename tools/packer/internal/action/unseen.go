package action

import (
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/build"
)

// checkUnseen judges what Bazel knows of but cannot hand over. The inputs in p are
// files that a target of the same name hides, and p.missing are packages that the
// pack was not given. They do no harm only if the pack would leave them out anyway.
func checkUnseen(settings manifest.Pack, p *params) error {
	var problems formats.Problems
	a := newAssigner(settings, p.base)
	for _, in := range p.inputs {
		// One that has no place in the pack is not lost from it.
		_ = a.assign(in, formats.FromBytes(in.shortPath, nil))
		for i, kept := range a.found {
			if a.found[i] = nil; len(kept) > 0 {
				problems.Addf("%s would be left out, since a rule or an output of the same name hides it from Bazel; rename one of them or, if the file is stale, delete it", in.shortPath)
				break
			}
		}
	}
	for _, missing := range p.missing {
		for i, folder := range a.folders {
			if rest, isBelow := below(folder, missing); !isBelow || !a.filters[i].Drops(rest) {
				label := "//" + inRepository(missing)
				problems.Addf(`%s is a package of its own, so its files would be left out; write asset_folder(name = "asset_folder") in its BUILD file and add "%[1]s:asset_folder" to extra_srcs or, if it holds no assets, add its folder to exclude`, label)
			}
		}
	}
	return build.Blame(settings, problems.Err())
}

// inRepository returns a short path without the name of its repository.
func inRepository(shortPath string) string {
	if external, ok := strings.CutPrefix(shortPath, "../"); ok {
		_, shortPath, _ = strings.Cut(external, "/")
	}
	return shortPath
}
