package download

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/site"
)

// Have is what a player has under the name of a release's file.
type Have struct {
	gamedir.Location
	BaseSum, PatchSum content.Sum
	// ID is that of the version which it is. It is zero for nothing, and for a pack that does not open.
	ID content.Sum

	// The rest is for a pack. Contents is zero unless it was asked for.
	Contents content.Sum
	// Sound is set if its base is intact, so that it can take a patch.
	Sound bool
	// StalePatch is set for a patch that is not bound to the base, and TornPatch
	// for one that is bound and ends in damage or in an unfinished update.
	StalePatch, TornPatch bool

	patchSize int64
	sums      []content.Sum // of the entries, once they have been decoded
}

// Stored returns one sum for the bytes of base and patch.
func Stored(base, patch content.Sum) content.Sum {
	if patch.IsZero() {
		return base
	}
	return sha256.Sum256(append(base[:], patch[:]...))
}

// Inspect reads every byte of a file and of its patch.
func Inspect(ctx context.Context, at gamedir.Location) (h Have, err error) {
	h.Location = at
	if at.Base != "" {
		h.BaseSum, err = content.SumOf(ctx, at)
	}
	if h.ID = h.BaseSum; at.Patch != "" && err == nil {
		h.StalePatch = true
		h.PatchSum, err = content.SumOf(ctx, content.Path(at.Patch))
	}
	return h, err
}

// InspectPack goes on to look inside a pack.
//
// Known has the contents of intact packs, by their [Stored] sums. Any other is
// decoded, which takes five times as long as hashing it did. With a nil map
// nothing is decoded, and the pack counts by its bytes.
func (h *Have) InspectPack(ctx context.Context, known map[content.Sum]content.Sum, threads int) error {
	if h.ID = (content.Sum{}); h.Base == "" {
		return nil
	}
	pair, err := h.OpenPair()
	if err != nil {
		return unlessCorrupt(err)
	}
	defer pair.Close()
	patch := pair.Patch()
	h.StalePatch, h.TornPatch = h.Patch != "" && !patch.Bound, patch.Bound && gamedir.CheckWhole(patch) != nil
	if h.ID, h.patchSize = Stored(h.BaseSum, h.PatchSum), patch.Size; patch.Committed == 0 {
		h.ID = h.BaseSum
	}
	if h.Contents, h.Sound = known[h.ID]; !h.Sound {
		err = pair.VerifyPackHash(ctx)
		if h.Sound, err = err == nil, unlessCorrupt(err); err == nil && known != nil {
			err = h.decode(ctx, threads)
		}
	}
	if known != nil {
		h.ID = site.Version{Contents: h.Contents}.ID()
	}
	return err
}

func (h *Have) decode(ctx context.Context, threads int) error {
	if h.sums != nil {
		return nil
	}
	view, err := delta.Open(h.Location)
	if err != nil {
		return err
	}
	defer view.Close()
	h.sums, err = view.Sums(ctx, threads)
	h.Contents = delta.Contents(h.sums, func(i int) string { return view.Entries[i].Path })
	return err
}

// openDecoded opens the pack whose entries have been decoded.
func (h *Have) openDecoded() (*gamedir.Pair, error) {
	pair, err := h.OpenPair()
	if err == nil && pair.Len() != len(h.sums) {
		return nil, errors.Join(fmt.Errorf("%s: %w", h.Base, fores.ErrChanged), pair.Close())
	}
	return pair, err
}

// Damage to what is installed is no error: mending it is what an update is for.
func unlessCorrupt(err error) error {
	if errors.Is(err, formats.ErrCorrupt) {
		return nil
	}
	return err
}
