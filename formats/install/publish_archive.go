package install

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"

	"github.com/rules-pak/rules_pak/internal/parallel"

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
	stored   delta.Stored
	contents delta.Contents
}

// addArchive describes the copy, which no build can change meanwhile.
func (w *siteWriter) addArchive(ctx context.Context, name, path string) error {
	staged, err := w.add(ctx, name, content.Path(path), w.work.Progress)
	if err != nil {
		return err
	}
	a := &published{Archive: site.Archive{Name: name, Blob: site.Blob{Size: staged.Size}}}
	var t target
	defer t.close()
	if a.stored, err = t.openStored(location{base: staged.Path}); err != nil {
		_, original := t.openStored(location{base: path})
		return cmp.Or(original, err) // the first names the file that the user knows
	}
	jobs := [...]func() error{
		func() error { return w.addChunks(ctx, a) },
		func() (err error) {
			if a.contents, err = delta.ContentsOf(ctx, a.stored, w.work.Threads); err != nil {
				return err
			}
			return checkIntact(ctx, a.stored.Archive, a.contents, w.work.Threads)
		},
	}
	if err := parallel.For(ctx, w.work.Threads, len(jobs), func(i int) error { return jobs[i]() }); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if pair := archive.PairOf(a.stored.Archive); (pair != nil) != gamedir.IsPack(name) {
		return fmt.Errorf("%s is a .%s; give it that extension", path, a.stored.Format())
	} else if pair != nil {
		a.Contents = site.Sum(a.contents.Sum())
		for resource := range pair.All() {
			a.Catalog = max(a.Catalog, resource.Offset+resource.StoredSize)
		}
	}
	a.Unpacked = formats.TotalSize(a.contents.Files)
	for i, old := range w.previous {
		cost, err := w.addDeltas(ctx, a, old)
		if err != nil {
			return err
		}
		w.Updates[i] += cost
	}
	w.Size += a.Size
	w.listing.Archives = append(w.listing.Archives, a.Archive)
	return nil
}

// openStored opens an archive until t is closed.
func (t *target) openStored(at location) (delta.Stored, error) {
	opened, err := at.open()
	if err != nil {
		return delta.Stored{}, err
	}
	t.cleanUps = append(t.cleanUps, opened.Close)
	err = t.read(location{base: at.base}, false)
	return delta.Stored{Archive: opened, File: t.file}, err
}

// checkIntact makes the checks that working out the contents has not. It reads
// the archive again only to say what is wrong.
func checkIntact(ctx context.Context, a archive.Archive, contents delta.Contents, threads int) error {
	for i := range contents.Files {
		if !contents.Files[i].IsDir && contents.Sums[i] == (delta.Sum{}) {
			return a.Verify(ctx, formats.Work{Threads: threads})
		}
	}
	if pair := archive.PairOf(a); pair != nil {
		return cmp.Or(checkWhole(pair.Patch()), pair.VerifyPackHash(ctx))
	}
	return nil
}

// addChunks also notes the archive's sum.
func (w *siteWriter) addChunks(ctx context.Context, a *published) error {
	var list []byte
	hash := sha256.New()
	err := delta.Split(ctx, io.TeeReader(io.NewSectionReader(a.stored.File, 0, a.Size), hash), func(data []byte) error {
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
