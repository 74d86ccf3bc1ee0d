package install

import (
	"context"
	"crypto/sha256"
	"slices"

	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/site"
)

// A proof says that the pair whose bytes have the sum Stored is intact, and has
// these Contents. Hashing a pair takes a fifth of the time that decoding it does.
type proof struct {
	Stored   site.Sum `json:"stored"`
	Contents site.Sum `json:"contents"`
}

// identify reads every byte of what is installed. It decodes a pack only if
// neither the listing nor an earlier run knows those bytes.
func (d *download) identify(ctx context.Context, earlier proof) (err error) {
	isPack := gamedir.IsPack(d.Name)
	if d.have.base == "" || isPack && d.have.pair == nil {
		return nil
	}
	if d.identity, err = sumOfFile(ctx, d.have.base); err != nil || !isPack {
		return err
	}
	d.have.baseSum = d.identity
	stored, err := sumWithPatch(ctx, d.have.baseSum, d.have.patch)
	if err != nil {
		return err
	}
	known := []proof{{d.SHA256, d.Contents}, earlier}
	for _, change := range d.Deltas {
		known = append(known, proof{change.FromStored, change.From})
	}
	if i := slices.IndexFunc(known, func(p proof) bool { return p.Stored == stored }); i >= 0 {
		d.identity, d.have.intact = known[i].Contents, true
		return nil
	}
	err = d.decodeInstalled(ctx)
	d.identity = site.Sum(d.old.Sum())
	return err
}

func (d *download) decodeInstalled(ctx context.Context) (err error) {
	if d.old.Sums == nil {
		d.old, err = delta.ContentsOf(ctx, archive.FromPair(d.have.pair), d.Threads)
	}
	return err
}

// noteProof saves the next run from decoding a pack that this one has brought to
// a site's release.
func (u *update) noteProof(ctx context.Context, s *step) error {
	if u.options.DryRun || s.baseSum == (site.Sum{}) || s.Action != Patched && s.Action != Unchanged {
		return nil
	}
	at, err := u.locate(s.Name)
	if err != nil || at.patch == "" {
		return err // a base alone is nearly always one that listings know
	}
	stored, err := sumWithPatch(ctx, s.baseSum, at.patch)
	if err == nil {
		u.record.Proven[s.Name] = proof{stored, u.release.sums[s.Name]}
	}
	return err
}

// sumWithPatch returns the sum of a pair's bytes. With no patch, it is that of the base.
func sumWithPatch(ctx context.Context, base site.Sum, patch string) (site.Sum, error) {
	if patch == "" {
		return base, nil
	}
	sum, err := sumOfFile(ctx, patch)
	return sha256.Sum256(append(base[:], sum[:]...)), err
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
