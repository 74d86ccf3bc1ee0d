package install

import (
	"context"
	"io"

	"github.com/rules-pak/rules_pak/internal/gamedir"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/site"
)

// fits reports whether a delta starts from what is installed. A verbatim one
// for a pack needs the very base, with no patch.
func (d *download) fits(change site.Delta) bool {
	return change.From == d.identity && (!change.Verbatim || d.have.patch == "" && change.FromStored == d.have.baseSum)
}

// byDelta makes the archive from the installed one, which the delta fits.
func (d *download) byDelta(ctx context.Context, change site.Delta) error {
	if d.DryRun {
		d.target.downloaded += change.Size
		return errDryRun
	}
	changes, err := d.fetchPart(ctx, change.Blob)
	if err != nil {
		return err
	}
	out, err := newScratch(d.dir)
	if err != nil {
		return err
	}
	d.later(out.Close)
	apply := d.applyToFiles
	if change.Verbatim {
		apply = d.applyToBytes
	}
	if err := apply(ctx, io.NewSectionReader(changes, 0, change.Size), out); err != nil || d.target.view != nil {
		return err
	}
	// Another version of the compressor gives other bytes, but most chunks still fit.
	d.seeds = append(d.seeds, out.path())
	if err := d.prove(ctx, out, d.Name, d.Blob); err != nil {
		return err
	}
	return d.adopt(out)
}

func (d *download) applyToBytes(ctx context.Context, changes *io.SectionReader, out *part) error {
	old, err := gamedir.Open(d.have.base)
	if err != nil {
		return err
	}
	defer old.Close()
	_, err = delta.Apply(ctx, changes, delta.Verbatim(old, old.Size(), delta.Sum{}).Files, d.Size, out)
	return err
}

// applyToFiles writes the archive to out or, for a pack, sets the target's view.
func (d *download) applyToFiles(ctx context.Context, changes *io.SectionReader, out *part) (err error) {
	old := archive.FromPair(d.have.pair)
	if d.have.pair == nil {
		if old, err = d.have.open(); err != nil {
			return formats.Corruptf("%w", err)
		}
		defer old.Close()
	}
	contents, err := newScratch(d.dir)
	if err != nil {
		return err
	}
	defer func() { _ = contents.discard() }() // or the sweep does
	made, err := delta.Apply(ctx, changes, delta.Files(old), d.Unpacked, contents)
	if err != nil {
		return err
	}
	if d.have.pair != nil {
		d.later(out.discard)
		return d.composeFrom(ctx, made, out)
	}
	_, err = delta.Rebuild(ctx, out, old.Format().Spec(), made.Files, made.Level, d.Threads)
	return err
}

// composeFrom compresses the fresh files that a delta made into out, and
// makes the target of those and the installed ones.
func (d *download) composeFrom(ctx context.Context, made *delta.Result, out *part) error {
	fresh := make([]formats.File, 0, len(made.Files))
	for i, file := range made.Files {
		if file.IsDir {
			return formats.Corruptf("the delta has a folder, and a pack has none")
		} else if made.Old[i] < 0 {
			fresh = append(fresh, file)
		}
	}
	// The highest levels would keep a player waiting for a few percent.
	size, err := delta.Rebuild(ctx, out, archive.Fores.Spec(), fresh, min(made.Level, fores.DefaultCompression().Level), d.Threads)
	if err != nil {
		return err
	}
	encoded, err := fores.NewReader(out, size)
	if err != nil {
		return err
	}
	resources := make([]fores.Resource, len(made.Files))
	for i, old := range made.Old {
		if old >= 0 {
			resources[i] = d.have.pair.At(int(old))
			resources[i].Path = made.Files[i].Path
		} else {
			resources[i], _ = encoded.Lookup(made.Files[i].Path)
		}
	}
	d.target.view, err = fores.Compose(resources)
	return err
}
