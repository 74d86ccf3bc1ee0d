package install

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/download"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/internal/site"
)

// A survey sets a release beside what is installed.
type survey struct {
	u       *update
	release *release
	product *product
	// id tells this release with these parts from any other.
	id content.Sum

	// found has what lies under each name of the release or of the record.
	found map[string]*found
	// released has the sums of all that a release of the product is known to have had.
	released map[content.Sum]bool
	parts    map[string]bool
	wants    []download.Want
	// dropped are the installed files that are to go.
	dropped []Outcome
	// unchanged is filled in once the downloads are done.
	unchanged []Outcome
}

type found struct {
	download.Have
	// info is nil unless the base is a regular file in the writable folder.
	info fs.FileInfo
	// isReleased is set for a pack that counts as a release's by its contents, whatever its bytes.
	isReleased bool
}

func (u *update) survey(ctx context.Context, r *release, p *product) (*survey, error) {
	s := &survey{u: u, release: r, product: p, found: map[string]*found{}, released: map[content.Sum]bool{}}
	known := s.learn()
	for _, f := range r.Files {
		s.found[f.Name] = new(found)
	}
	for _, other := range u.record.Products {
		// A product that is new here may be the next release of what was installed without a name.
		for name := range other.Files {
			if (other == p || p.Files == nil && s.takesOverFrom(other)) && !gamedir.IsPatch(name) {
				s.found[name] = new(found)
			}
		}
	}
	names, folders := slices.Sorted(maps.Keys(s.found)), map[string]bool{}
	for _, name := range names {
		if _, isKnown := folders[path.Dir(name)]; !isKnown {
			folders[path.Dir(name)] = u.has(path.Dir(name)) && disk.FirstNonFolder(u.Dir, path.Dir(name)) == ""
		}
	}
	err := parallel.For(ctx, u.Threads, len(names), func(i int) error { return s.inspect(ctx, names[i], folders[path.Dir(names[i])], known) })
	if err != nil {
		return nil, err
	}
	if err := s.chooseParts(); err != nil {
		return nil, err
	}
	s.listWants()
	s.listDropped(names)
	s.id = sha256.Sum256(fmt.Append(nil, r.listing.Bytes, s.parts))
	if r.host == nil {
		s.id = sha256.Sum256(fmt.Append(nil, r.Files))
	}
	return s, s.checkOtherProducts()
}

// takesOverFrom reports whether the release replaces whatever installed some files without naming their product.
func (s *survey) takesOverFrom(other *product) bool {
	return s.release.host != nil && other != s.product && (other.Name == unnamedSite || other.Name == plainFolder)
}

// learn notes the sums of the product's releases. It returns the contents of the
// packs that need no decoding, or nil if none is to be decoded.
func (s *survey) learn() (known map[content.Sum]content.Sum) {
	known = map[content.Sum]content.Sum{}
	for _, sums := range s.product.Files {
		for _, sum := range sums {
			s.released[sum] = true
		}
	}
	for _, p := range s.u.record.Products {
		for _, proof := range p.Proven {
			known[proof.Stored] = proof.Contents
		}
	}
	learn := func(v site.Version) {
		if s.released[v.SHA256] = true; !v.Contents.IsZero() {
			s.released[v.Contents], known[v.SHA256] = true, v.Contents
		}
	}
	for _, v := range s.release.Past {
		learn(v)
	}
	for _, f := range s.release.Files {
		learn(f.Version)
	}
	if s.release.host == nil {
		return nil
	}
	return known
}

// inspect follows no link in the writable folder. What lies behind one is not installed.
func (s *survey) inspect(ctx context.Context, name string, hasFolder bool, known map[content.Sum]content.Sum) (err error) {
	u, f := s.u, s.found[name]
	regular := func(name string) (info fs.FileInfo, isTaken bool) {
		if !hasFolder {
			return nil, false
		}
		info, err := os.Lstat(u.Join(name))
		if err != nil || !isRegular(info) {
			return nil, err == nil
		}
		return info, true
	}
	var at gamedir.Location
	var patchInfo fs.FileInfo
	if gamedir.IsPack(name) && hasFolder {
		// The engine was stopped while it replaced the base.
		if backup := name + gamedir.BackupSuffix; gamedir.NeedsRestoring(u.Join(name)) && !u.DryRun {
			if err := cmp.Or(u.Rename(backup, name), u.Sync()); err != nil {
				return err
			}
		}
		if patchInfo, _ = regular(fores.PatchPath(name)); patchInfo != nil {
			at.Patch = u.Join(fores.PatchPath(name))
		}
	}
	var isTaken bool
	if f.info, isTaken = regular(name); f.info != nil {
		at.Base = u.Join(name)
	} else if !isTaken && u.Base != "" {
		if at.Base, err = gamedir.Find([]string{u.Base}, name); err != nil {
			return err
		}
	}
	if f.Have, err = download.Inspect(ctx, at); err != nil {
		return err
	}
	u.sums.note(name, f.info, f.BaseSum)
	u.sums.note(fores.PatchPath(name), patchInfo, f.PatchSum)
	if !gamedir.IsPack(name) || s.release.isCopy {
		return nil
	}
	if err := f.InspectPack(ctx, known, u.Threads); err != nil {
		return err
	}
	// Once the record has a pack, only its sums count. A base of the player's that we have patched stays theirs.
	sums, isRecorded := s.product.Files[name]
	f.isReleased = f.Sound && !f.TornPatch && !f.StalePatch && !f.Contents.IsZero() && (slices.Contains(sums, f.Contents) || !isRecorded && s.released[f.Contents])
	return nil
}

// Windows calls files irregular that a cloud drive keeps.
func isRegular(info fs.FileInfo) bool { return info.Mode().Type()&^fs.ModeIrregular == 0 }

// own returns the sums that an update may destroy under the names of a file and of its patch.
func (s *survey) own(name string) (base, patch []content.Sum) {
	f := s.found[name]
	base = []content.Sum{}
	if f.info != nil && (f.isReleased || s.released[f.BaseSum]) {
		base = append(base, f.BaseSum)
	}
	if f.Patch != "" && (f.isReleased || s.released[f.PatchSum]) {
		patch = append(patch, f.PatchSum)
	}
	return base, patch
}

func (s *survey) listWants() {
	for _, f := range s.release.Files {
		if f.Part == "" || s.parts[f.Part] {
			s.wants = append(s.wants, download.Want{
				File: f, IsPack: gamedir.IsPack(f.Name) && !s.release.isCopy, Have: s.found[f.Name].Have, From: s.release.files.Locate(f.Name),
			})
		}
	}
}

func (s *survey) listDropped(names []string) {
	wanted, offered := make(map[string]string, len(s.wants)), map[string]string{}
	for _, w := range s.wants {
		wanted[strings.ToLower(w.Name)] = w.Name
	}
	for _, f := range s.release.Files {
		if f.Part != "" {
			offered[f.Name] = f.Part
		}
	}
	for _, name := range names {
		f, like := s.found[name], wanted[strings.ToLower(name)]
		// Where case does not matter, a name that changed only in that is the same file.
		if like == name || like != "" && disk.SameFile(s.u.Join(like), s.u.Join(name)) || f.info == nil && f.Patch == "" || !s.release.isWhole() {
			continue
		}
		_, isRecorded := s.product.Files[name]
		isShared := slices.ContainsFunc(s.u.record.Products, func(p *product) bool { return p.Files[name] != nil && p != s.product && !s.takesOverFrom(p) })
		if part := offered[name]; part != "" && !isShared && (isRecorded || slices.Contains(s.u.Without, part) && s.wasInstalled(name)) {
			s.dropped = append(s.dropped, Outcome{Name: name, Action: Removed, Reason: fmt.Sprintf("the part %q is not wanted", part)})
		} else if isRecorded && !isShared {
			s.dropped = append(s.dropped, Outcome{Name: name, Action: Removed, Reason: "the release dropped it"})
		}
	}
}

func (s *survey) checkOtherProducts() error {
	for _, other := range s.u.record.Products {
		if other == s.product || !other.isNamed() || s.release.host == nil {
			continue
		}
		var taken site.Names
		for _, name := range slices.Sorted(maps.Keys(other.Files)) {
			taken.Add(name)
		}
		for _, w := range s.wants {
			if name, clashes := taken.Clash(w.Name); clashes {
				return untrustedf("the product %q wants %s, and %s belongs to the product %q; check the address, or install it in another folder", s.product.Name, w.Name, s.u.Join(name), other.Name)
			}
		}
	}
	return nil
}
