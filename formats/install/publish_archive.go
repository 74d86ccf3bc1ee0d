package install

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/site"
)

type siteWriter struct {
	Published
	batch    disk.Batch
	work     formats.Work
	previous []previous
	listing  site.Listing
	written  map[string]bool
}

// add stages a file, and returns where its bytes can be read.
func (w *siteWriter) add(ctx context.Context, name string, from content.Source, progress func(int64)) (disk.Staged, error) {
	w.written[name] = true
	return w.batch.Stage(name, func(out disk.File) error { return content.Copy(ctx, out, from, progress) })
}

func (w *siteWriter) addPart(ctx context.Context, from wholeFile) (site.Blob, error) {
	sum, err := delta.SumOf(ctx, from)
	blob := site.Blob{Size: from.size, SHA256: site.Sum(sum)}
	if err == nil && !w.written[blob.PartName()] {
		_, err = w.add(ctx, blob.PartName(), from, nil)
	}
	return blob, err
}

// A published archive is one that is being listed.
type published struct {
	site.Archive
	opened   archive.Archive
	contents delta.Contents
}

// addArchive describes the copy, which no build can change meanwhile.
func (w *siteWriter) addArchive(ctx context.Context, name, path string) error {
	staged, err := w.add(ctx, name, content.Path(path), w.work.Progress)
	if err != nil {
		return err
	}
	a := &published{Archive: site.Archive{Name: name, Blob: site.Blob{Size: staged.Size}}}
	if a.opened, err = (location{base: staged.Path}).open(); err != nil {
		if _, original := (location{base: path}).open(); original != nil {
			return original // which names the file that the user knows
		}
		return err
	}
	defer a.opened.Close()
	if a.contents, err = readIntact(ctx, a.opened, w.work.Threads); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if pair := archive.PairOf(a.opened); (pair != nil) != gamedir.IsPack(name) {
		return fmt.Errorf("%s is a .%s; give it that extension", path, a.opened.Format())
	} else if pair != nil {
		a.Contents = site.Sum(a.contents.Sum())
		for resource := range pair.All() {
			a.Catalog = max(a.Catalog, resource.Offset+resource.StoredSize)
		}
	}
	a.Unpacked = formats.TotalSize(a.contents.Files)
	if err := w.addChunks(ctx, a, staged.Path); err != nil {
		return err
	}
	for i, old := range w.previous {
		cost, err := w.addDelta(ctx, a, old)
		if err != nil {
			return err
		}
		w.Updates[i] += cost
	}
	w.Size += a.Size
	w.listing.Archives = append(w.listing.Archives, a.Archive)
	return nil
}

// readIntact reads an archive once if all is well, and else again to say what is wrong.
func readIntact(ctx context.Context, a archive.Archive, threads int) (delta.Contents, error) {
	contents, err := delta.ContentsOf(ctx, a, threads)
	if err != nil {
		return contents, err
	}
	for i := range contents.Files {
		if !contents.Files[i].IsDir && contents.Sums[i] == (delta.Sum{}) {
			return contents, a.Verify(ctx, formats.Work{Threads: threads})
		}
	}
	if pair := archive.PairOf(a); pair != nil {
		if err = checkWhole(pair.Patch()); err == nil {
			err = pair.VerifyPackHash(ctx)
		}
	}
	return contents, err
}

// addChunks also notes the archive's sum.
func (w *siteWriter) addChunks(ctx context.Context, a *published, path string) error {
	file, err := gamedir.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var list []byte
	hash := sha256.New()
	err = delta.Split(ctx, io.TeeReader(file, hash), func(data []byte) error {
		chunk := delta.ChunkOf(data)
		list = append(list, chunk[:]...)
		return nil
	})
	a.SHA256 = site.Sum(hash.Sum(nil))
	if size := int64(len(list)); err == nil && size > int64(len(delta.Chunk{})) && size <= delta.MaxChunkList(a.Size) {
		a.Chunks, err = w.addPart(ctx, wholeFile{bytes.NewReader(list), size})
	}
	return err
}

// addDelta returns the most that a player on the old release downloads for a.
func (w *siteWriter) addDelta(ctx context.Context, a *published, old previous) (cost int64, err error) {
	at := old.files.locate(a.Name)
	if at.base == "" {
		return a.Size, nil
	}
	from, err := sumOfFile(ctx, at.base)
	if listed, isListed := old.sums[a.Name]; err == nil && isListed && listed != from {
		err = fmt.Errorf("%s is not the file that the %s beside it lists; give the site as it was published", at.base, site.ListingName)
	}
	if err != nil || at.patch == "" && from == a.SHA256 {
		return 0, err
	}
	opened, err := at.open()
	if err != nil {
		return 0, err
	}
	defer opened.Close()
	contents, err := readIntact(ctx, opened, w.work.Threads)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", at.base, err)
	}
	if gamedir.IsPack(a.Name) {
		from = site.Sum(contents.Sum())
	}
	if from == a.Identity() {
		return 0, nil
	}
	if i := slices.IndexFunc(a.Deltas, func(d site.Delta) bool { return d.From == from }); i >= 0 {
		return a.Deltas[i].Size, nil
	}
	blob, err := w.writeDelta(ctx, a, contents)
	if isDeadEnd(err) {
		return a.Size, nil
	} else if err != nil {
		return 0, err
	}
	a.Deltas = append(a.Deltas, site.Delta{From: from, Blob: blob})
	return blob.Size, nil
}

// writeDelta comes to a dead end where a delta would not help: if it is no
// smaller than the archive, or cannot give the bytes of one that another tool wrote.
func (w *siteWriter) writeDelta(ctx context.Context, a *published, old delta.Contents) (site.Blob, error) {
	change, err := delta.Compare(old, a.contents)
	if err != nil {
		return site.Blob{}, err
	}
	var files [3]*part
	for i := range files {
		if files[i], err = newScratch(w.batch.Dir); err != nil {
			return site.Blob{}, err
		}
		defer func() { _ = files[i].discard() }() //nolint:gocritic // all three live to the end
	}
	out, scratch, rebuilt := files[0], files[1], files[2]
	level, err := delta.GuessLevel(ctx, a.opened, change.Fresh, w.work.Threads)
	if err == nil {
		err = change.Write(ctx, out, level, scratch)
	}
	if err != nil {
		return site.Blob{}, err
	}
	if out.size() >= a.Size {
		return site.Blob{}, formats.ErrTooLarge
	}
	if spec := a.opened.Format().Spec(); !spec.TakesPatches {
		made, err := delta.Apply(ctx, io.NewSectionReader(out, 0, out.size()), old.Files, a.Unpacked, scratch)
		if err == nil {
			_, err = delta.Rebuild(ctx, rebuilt, spec, made.Files, level, w.work.Threads)
		}
		if err != nil {
			return site.Blob{}, err
		}
		if sum, err := sumOfFile(ctx, rebuilt.path()); err != nil || sum != a.SHA256 {
			return site.Blob{}, errors.Join(err, ErrMismatch)
		}
	}
	return w.addPart(ctx, wholeFile{out, out.size()})
}
