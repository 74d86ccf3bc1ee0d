package install

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"github.com/rules-pak/rules_pak/internal/archive"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/site"
)

// addDeltas returns the most that a player on the old release downloads for a.
func (w *siteWriter) addDeltas(ctx context.Context, a *published, release previous) (cost int64, err error) {
	at := release.files.locate(a.Name)
	if at.base == "" {
		return a.Size, nil
	}
	baseSum, err := sumOfFile(ctx, at.base)
	listed, isListed := release.sums[a.Name]
	if err == nil && isListed && listed != baseSum {
		err = fmt.Errorf("%s is not the file that the %s beside it lists; give the site as it was published", at.base, site.ListingName)
	}
	if err != nil || at.patch == "" && baseSum == a.SHA256 {
		return 0, err
	}
	var t target
	defer t.close()
	stored, err := t.openStored(at)
	if err != nil {
		return 0, err
	}
	old, err := delta.ContentsBeside(ctx, stored, a.stored, a.contents.Sums, w.work.Threads)
	if err == nil && (!isListed || at.patch != "") { // or publishing has checked these bytes before
		err = checkIntact(ctx, stored.Archive, old, w.work.Threads)
	}
	from := site.Delta{From: baseSum}
	if err == nil && gamedir.IsPack(a.Name) {
		from.From = site.Sum(old.Sum())
		from.FromStored, err = sumWithPatch(ctx, baseSum, at.patch)
	}
	if err != nil {
		return 0, fmt.Errorf("%s: %w", at.base, err)
	}
	if from.From != a.Identity() && a.costFrom(from.From) == 0 {
		var oldBytes delta.Contents
		if at.patch == "" {
			oldBytes = delta.Verbatim(stored.File, t.size, baseSum)
		}
		if err := w.writeDeltas(ctx, a, from, old, oldBytes); err != nil {
			return 0, err
		}
		return cmp.Or(a.costFrom(from.From), a.Size), nil
	}
	return a.costFrom(from.From), nil
}

// costFrom returns the size of the largest delta from an identity, or 0.
func (a *published) costFrom(identity site.Sum) (cost int64) {
	for _, change := range a.Deltas {
		if change.From == identity {
			cost = max(cost, change.Size)
		}
	}
	return cost
}

// writeDeltas lists a delta of the files. It lists one of the bytes first if the
// other cannot give them, as when another tool wrote the ZIP, or would have
// players compress much to save little.
func (w *siteWriter) writeDeltas(ctx context.Context, a *published, from site.Delta, old, oldBytes delta.Contents) error {
	var files [3]*part
	for i := range files {
		file, err := newScratch(w.batch.Dir)
		if err != nil {
			return err
		}
		files[i] = file
		defer func() { _ = file.discard() }() //nolint:gocritic // all three live to the end
	}
	ofFiles, ofBytes, scratch := files[0], files[1], files[2]
	change, err := delta.Compare(old, a.contents)
	if err == nil {
		var level int
		if level, err = delta.GuessLevel(ctx, a.stored, change.Fresh, w.work.Threads); err == nil {
			err = writeDelta(ctx, ofFiles, change, level, a.Size, scratch)
		}
	}
	if err != nil && !isDeadEnd(err) {
		return err
	}
	usable, isPack := err == nil, gamedir.IsPack(a.Name)
	costly := usable && oldBytes.Files != nil && savesLittle(a.stored, change.Fresh, ofFiles.size())
	if usable = usable && (isPack || !costly); usable && !isPack {
		if usable, err = w.givesTheBytes(ctx, a, ofFiles, old.Files, scratch); err != nil {
			return err
		}
	}
	if (costly || !usable) && oldBytes.Files != nil {
		if change, err = delta.Compare(oldBytes, delta.Verbatim(a.stored.File, a.Size, a.SHA256)); err == nil {
			err = writeDelta(ctx, ofBytes, change, 0, a.Size, scratch)
		}
		if verbatim := from; err == nil {
			verbatim.Verbatim = true
			err = w.list(ctx, a, verbatim, ofBytes)
		}
		if err != nil && !isDeadEnd(err) {
			return err
		}
	}
	if !usable {
		return nil
	}
	return w.list(ctx, a, from, ofFiles)
}

// writeDelta comes to a dead end if the delta is no smaller than the archive.
func writeDelta(ctx context.Context, out *part, change *delta.Change, level int, archiveSize int64, scratch *part) error {
	err := change.Write(ctx, out, level, scratch)
	if err == nil && (out.size() >= archiveSize || !change.IsWithinLimit(out.size())) {
		return formats.ErrTooLarge
	}
	return err
}

// savesLittle reports whether a delta is nearly as large as the payloads that
// a player would have to compress from it.
func savesLittle(a archive.Archive, fresh []formats.File, deltaSize int64) bool {
	const worthAWait = 4 << 20
	var size, stored int64
	for _, entry := range delta.EntriesOf(a, fresh) {
		size, stored = size+entry.Size, stored+entry.StoredSize
	}
	return size > worthAWait && stored < size && deltaSize > stored/4*3
}

// givesTheBytes does with a delta what a player would.
func (w *siteWriter) givesTheBytes(ctx context.Context, a *published, changes *part, old []formats.File, scratch *part) (bool, error) {
	rebuilt, err := newScratch(w.batch.Dir)
	if err != nil {
		return false, err
	}
	defer func() { _ = rebuilt.discard() }() // it has served
	made, err := delta.Apply(ctx, io.NewSectionReader(changes, 0, changes.size()), old, a.Unpacked, scratch)
	if err == nil {
		_, err = delta.Rebuild(ctx, rebuilt, a.stored.Format().Spec(), made.Files, made.Level, w.work.Threads)
	}
	if isDeadEnd(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return content.EqualSources(content.Path(rebuilt.path()), wholeFile{a.stored.File, a.Size})
}

func (w *siteWriter) list(ctx context.Context, a *published, change site.Delta, file *part) (err error) {
	if change.Blob, err = w.addPart(ctx, wholeFile{file, file.size()}); err == nil {
		a.Deltas = append(a.Deltas, change)
	}
	return err
}
