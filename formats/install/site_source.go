package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/site"
)

// A siteSource is a published release. Its targets are proven by the listing's sums.
type siteSource struct {
	update  *update
	host    fetch.Host
	listing *site.Listing
	byName  map[string]*site.Archive
}

func newSiteSource(u *update, host fetch.Host, listing *site.Listing) *siteSource {
	s := &siteSource{u, host, listing, map[string]*site.Archive{}}
	for i := range listing.Archives {
		s.byName[listing.Archives[i].Name] = &listing.Archives[i]
	}
	return s
}

func (s *siteSource) list(context.Context) (release, error) {
	r := release{index: s.listing.Index, number: s.listing.Number, sums: map[string]site.Sum{}}
	for _, a := range s.listing.Archives {
		r.names, r.sums[a.Name] = append(r.names, a.Name), a.Identity()
	}
	return r, nil
}

// open tries the ways to an archive from the cheapest on: what is installed, a
// delta, a pack's payloads, and the file's chunks or all of it.
func (s *siteSource) open(ctx context.Context, name string, have *installed, t *target) error {
	d := &download{Archive: s.byName[name], Options: &s.update.options, host: s.host, dir: s.update.Dir, have: have, target: t}
	t.size, t.origin = d.Size, s.host.Locate(name)
	if d.DryRun {
		temp, err := os.MkdirTemp("", "packer")
		if err != nil {
			return err
		}
		defer func() { t.cleanUps = append(t.cleanUps, func() error { return os.RemoveAll(temp) }) }()
		d.dir = disk.Unlocked(temp)
	}
	if err := d.identify(ctx); err != nil {
		return err
	}
	if t.current = d.identity == d.Identity(); t.current {
		if have.pair != nil {
			t.view = have.pair.Reader
		}
		return nil
	}
	if i := slices.IndexFunc(d.Deltas, func(from site.Delta) bool { return from.From == d.identity }); i >= 0 {
		if err := d.byDelta(ctx, d.Deltas[i].Blob); !isDeadEnd(err) {
			return err
		}
	}
	if have.pair != nil {
		if err := d.byPayloads(ctx); !isDeadEnd(err) {
			return err
		}
	}
	return d.byChunks(ctx)
}

// isDeadEnd tells a way that leads nowhere from a failure of the network or the
// disk, which the next way would meet too, and with more to download.
func isDeadEnd(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, ErrMismatch) || errors.Is(err, formats.ErrCorrupt) || errors.Is(err, formats.ErrTooLarge)
}

// identify reads every byte of what is installed.
func (d *download) identify(ctx context.Context) (err error) {
	isPack := gamedir.IsPack(d.Name)
	if d.have.base == "" || isPack && d.have.pair == nil {
		return nil
	}
	// The very file needs no decoding.
	if !isPack || d.have.patch == "" && d.have.pair.BaseSize() == d.Size {
		if d.identity, err = sumOfFile(ctx, d.have.base); err != nil || !isPack {
			return err
		}
		if d.identity == d.SHA256 {
			d.identity = d.Contents
			return nil
		}
	}
	d.old, err = delta.ContentsOf(ctx, archive.FromPair(d.have.pair), d.Threads)
	d.identity = site.Sum(d.old.Sum())
	return err
}

func sumOfFile(ctx context.Context, path string) (site.Sum, error) {
	file, err := gamedir.Open(path)
	if err != nil {
		return site.Sum{}, err
	}
	defer file.Close()
	sum, err := delta.SumOf(ctx, wholeFile{file, file.Size()})
	return site.Sum(sum), err
}

func (d *download) byDelta(ctx context.Context, blob site.Blob) error {
	if d.DryRun {
		d.target.downloaded += blob.Size
		return errDryRun
	}
	changes, err := d.fetchPart(ctx, blob)
	if err != nil {
		return err
	}
	spec := archive.Fores.Spec()
	if d.have.pair == nil {
		old, err := d.have.open()
		if err != nil {
			return formats.Corruptf("%w", err)
		}
		defer old.Close()
		spec, d.old.Files = old.Format().Spec(), delta.Files(old)
	}
	contents, err := newScratch(d.dir)
	if err != nil {
		return err
	}
	defer func() { _ = contents.discard() }() // or the sweep does
	made, err := delta.Apply(ctx, io.NewSectionReader(changes, 0, blob.Size), d.old.Files, d.Unpacked, contents)
	if err != nil {
		return err
	}
	out, err := newScratch(d.dir)
	if err != nil {
		return err
	}
	if d.have.pair != nil {
		d.later(out.discard)
		return d.composeFrom(ctx, made, out)
	}
	d.later(out.Close)
	if _, err := delta.Rebuild(ctx, out, spec, made.Files, made.Level, d.Threads); err != nil {
		return err
	}
	// Another version of the compressor gives other bytes, but most chunks still fit.
	d.seeds = append(d.seeds, out.path())
	if err := d.prove(ctx, out, d.Name, d.Blob); err != nil {
		return err
	}
	return d.adopt(out)
}

// composeFrom proves the files that a delta made, compresses the fresh ones into
// out, and makes the target of those and the installed ones.
func (d *download) composeFrom(ctx context.Context, made *delta.Result, out *part) error {
	fresh := make([]formats.File, 0, len(made.Files))
	for i, file := range made.Files {
		if file.IsDir {
			return formats.Corruptf("the delta has a folder, and a pack has none")
		} else if made.Old[i] < 0 {
			fresh = append(fresh, file)
		}
	}
	freshSums, err := delta.Sums(ctx, fresh, d.Threads)
	if err != nil {
		return err
	}
	sums := make([]delta.Sum, len(made.Files))
	for i, old := range made.Old {
		if old >= 0 {
			sums[i] = d.old.Sums[old]
		} else {
			sums[i], freshSums = freshSums[0], freshSums[1:]
		}
	}
	if err := d.proveContents(delta.Contents{Files: made.Files, Sums: sums}); err != nil {
		return err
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

func (d *download) proveContents(contents delta.Contents) error {
	if site.Sum(contents.Sum()) != d.Contents {
		return fmt.Errorf("%s: it is %w", d.target.origin, ErrMismatch)
	}
	return nil
}
