package action

import (
	"context"
	"fmt"
	"path"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/build"
)

// leaveOutBases drops the files that the pack's bases have already.
func (s step) leaveOutBases(ctx context.Context, files []formats.File) ([]formats.File, error) {
	listed, err := s.basesInOrder()
	if err != nil {
		return nil, build.Blame(s.pack, err)
	}
	var bases []build.Base
	for _, in := range listed {
		// A worker has no sandbox, and so can see a patch that is no input.
		hasPatch := slices.ContainsFunc(s.bases, func(other input) bool { return other.path == fores.PatchPath(in.path) })
		opened, err := archive.Open(in.path, archive.Options{NoPatch: !hasPatch})
		if err != nil {
			return nil, build.Blame(s.pack, fmt.Errorf("base: %w", in.explainShadowed(err)))
		}
		defer opened.Close()
		bases = append(bases, opened)
	}
	return build.LeaveOutBases(ctx, s.pack, files, bases, s.work.Threads)
}

// basesInOrder returns the archives that BUILD lists, in the manifest's order if there is a manifest.
func (s step) basesInOrder() ([]input, error) {
	listed := slices.DeleteFunc(slices.Clone(s.bases), func(in input) bool { return gamedir.IsPatch(in.path) })
	if !s.hasManifest() {
		return listed, nil
	}
	var ordered []input
	var problems formats.Problems
	for _, base := range s.pack.Bases {
		if i, found := s.findBase(listed, base); found {
			ordered = append(ordered, listed[i])
			listed = slices.Delete(listed, i, i+1)
		} else {
			problems.Addf("BUILD lacks a base that the manifest has; write base = {%q: [%q]} in asset_packs, or add to that list", s.pack.FileName(), base.Path)
		}
	}
	for _, in := range listed {
		problems.Addf("the manifest lacks a base that BUILD has; take %s out of base[%q], or add it to the manifest", in.shortPath, s.pack.FileName())
	}
	return ordered, problems.Err()
}

// findBase goes by the path that the manifest gives. An archive that Bazel builds
// or fetches cannot lie there, so its file name is enough if no other has it.
func (s step) findBase(listed []input, base manifest.Base) (int, bool) {
	var namesakes []int
	for i, in := range listed {
		isCheckedIn := in.path == in.shortPath
		if in.shortPath == path.Join(s.base, base.Path) && (!base.IsPack || !isCheckedIn) {
			return i, true
		}
		if !isCheckedIn && path.Base(in.shortPath) == path.Base(base.Path) {
			namesakes = append(namesakes, i)
		}
	}
	if len(namesakes) != 1 {
		return 0, false
	}
	return namesakes[0], true
}
