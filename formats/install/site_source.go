package install

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fetch"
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
	t.size, t.origin, t.fromSite = d.Size, s.host.Locate(name), true
	d.seeds = slices.DeleteFunc([]string{have.base, have.patch}, func(path string) bool { return path == "" })
	if d.DryRun {
		temp, err := os.MkdirTemp("", "packer")
		if err != nil {
			return err
		}
		defer func() { t.cleanUps = append(t.cleanUps, func() error { return os.RemoveAll(temp) }) }()
		d.dir = disk.Unlocked(temp)
	}
	if err := d.identify(ctx, s.update.record.Proven[name]); err != nil {
		return err
	}
	if t.current = d.identity == d.Identity(); t.current {
		if have.pair != nil {
			t.view = have.pair.Reader
		}
		return nil
	}
	if i := slices.IndexFunc(d.Deltas, d.fits); i >= 0 {
		if err := d.byDelta(ctx, d.Deltas[i]); !isDeadEnd(err) {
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
