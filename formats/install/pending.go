package install

import (
	"bytes"
	"maps"
	"slices"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/download"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/site"
)

// A pending is a release that has arrived, and the changes that put it in place.
// It is in the record before the first is made, and each can be made twice. So any
// later run can finish it.
type pending struct {
	Release content.Sum `json:"release"`
	Changes []change    `json:"changes"`
}

// A change puts a staged file in place or, if it has none, removes a file.
type change struct {
	Outcome
	Staged     string      `json:"staged,omitzero"`
	Sum        content.Sum `json:"sum,omitzero"`
	Executable bool        `json:"executable,omitzero"`
	// Base is the sum of the base that a patch is for, unless that is read-only.
	Base content.Sum `json:"base,omitzero"`
}

// changes may be called on nil.
func (p *pending) changes() []change {
	if p == nil {
		return nil
	}
	return p.Changes
}

// file returns the name of the file that changes.
func (c *change) file() string {
	if c.Action == Patched {
		return fores.PatchPath(c.Name)
	}
	return c.Name
}

// notePending makes the staged files durable, and then brings the record to the new release.
func (u *update) notePending(s *survey, downloads *download.Plan) error {
	p, r := s.product, s.release
	next := &product{Files: map[string][]content.Sum{}, Proven: map[string]proof{}, Pending: &pending{Release: s.id}}
	if !r.isWhole() {
		maps.Copy(next.Files, p.Files)
	}
	// Removals go first, since a file may take the place of a folder or the other way round.
	for _, dropped := range s.dropped {
		s.recordAsFound(next, dropped.Name)
		if s.found[dropped.Name].info != nil { // in the other order, a stop in between would leave an older release
			next.Pending.remove(dropped.Name, dropped.Reason)
		}
		if s.found[dropped.Name].Patch != "" {
			next.Pending.remove(fores.PatchPath(dropped.Name), dropped.Reason)
		}
	}
	results := downloads.Results()
	var staged []string
	for _, result := range results {
		staged = append(staged, result.Staged)
	}
	for i := range s.wants {
		s.recordWant(next, &s.wants[i], results[s.wants[i].Name])
	}
	if err := downloads.Staging.Sync(staged); err != nil {
		return err
	}

	p.Files, p.Proven, p.Pending, p.Parts, p.Index = next.Files, next.Proven, next.Pending, s.parts, r.Index
	if len(p.Pending.Changes) == 0 {
		p.Pending = nil
	}
	if r.host != nil {
		if p.Seen == nil {
			p.Seen = map[string]seen{}
		}
		p.Channel, p.Seen[r.listing.Channel] = r.listing.Channel, seen{r.listing.Number, site.BlobOf(r.listing.Bytes).SHA256}
	}
	for _, other := range u.record.Products {
		if s.takesOverFrom(other) {
			maps.DeleteFunc(other.Files, func(name string, _ []content.Sum) bool { return p.Files[name] != nil })
		}
	}
	if err := u.saveRecord(); err != nil {
		return err
	}
	if name := inventoryName(p.Name); r.text != nil && !bytes.Equal(r.text, r.knownText) {
		// It is only a cache, so it needs no sync, and a failure does no harm.
		_, _ = disk.Batch{Dir: disk.Unlocked(u.Install), TempFolder: tempFolder}.Replace(name, disk.Writing(r.text))
	}
	return nil
}

func (p *pending) remove(name, reason string) {
	p.Changes = append(p.Changes, change{Outcome: Outcome{Name: name, Action: Removed, Reason: reason}})
}

func (s *survey) recordAsFound(next *product, name string) {
	base, patch := s.own(name)
	if next.Files[name] = base; s.found[name].Patch != "" {
		next.Files[fores.PatchPath(name)] = append([]content.Sum{}, patch...)
	}
}

// recordWant notes the changes for one file of the release. Result is nil if its bytes stay.
func (s *survey) recordWant(next *product, w *download.Want, result *download.Result) {
	f, patch := s.found[w.Name], fores.PatchPath(w.Name)
	s.recordAsFound(next, w.Name)
	if backup := w.Name + gamedir.BackupSuffix; w.IsPack && s.u.has(backup) {
		next.Files[backup] = append(slices.Clone(s.product.Files[w.Name]), w.SHA256)
		next.Pending.remove(backup, "the engine has put the new base in place")
	}
	c, stored, isDropped := changeFor(w, result), download.Stored(f.BaseSum, f.PatchSum), dropsPatch(w, result)
	// While the old pack can be read through its patch, that stays until the new base
	// is in place. Any other patch might fit the new base, and make it show an old release.
	if isDropped && (result == nil || f.ID.IsZero() || f.StalePatch && w.IsPack) {
		next.Pending.remove(patch, outdatedPatch)
	} else if isDropped {
		defer next.Pending.remove(patch, outdatedPatch)
	}
	if result == nil {
		s.unchanged = append(s.unchanged, c.Outcome)
	} else {
		if stored = result.Sum; result.IsPatch {
			stored = download.Stored(f.BaseSum, result.Sum)
		}
		if result.IsPatch && f.info != nil {
			c.Base = f.BaseSum
		}
		next.Files[c.file()], next.Pending.Changes = append(next.Files[c.file()], c.Sum), append(next.Pending.Changes, c)
	}
	if stored != w.SHA256 && !w.Contents.IsZero() && (result != nil || !isDropped) {
		next.Proven[w.Name] = proof{stored, w.Contents}
	}
}

func changeFor(w *download.Want, result *download.Result) change {
	if result == nil {
		return change{Outcome: Outcome{Name: w.Name, Action: Unchanged}}
	}
	c := change{Outcome: Outcome{Name: w.Name, Action: Replaced, Reason: result.Reason, Copied: result.Taken, Written: result.Size}, Staged: result.Staged, Sum: result.Sum}
	if c.Executable = w.Executable && !result.IsPatch; result.IsPatch {
		c.Action = Patched
	} else if w.Have.Base == "" {
		c.Action = Added
	}
	return c
}

// dropsPatch reports whether the installed patch is to go, with no other in its place.
func dropsPatch(w *download.Want, result *download.Result) bool {
	if result == nil {
		return w.Have.StalePatch
	}
	return w.Have.Patch != "" && !result.IsPatch
}
