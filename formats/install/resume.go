package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/content"
)

// finishPending puts in place the releases that earlier runs have fetched.
func (u *update) finishPending(ctx context.Context) error {
	for _, p := range u.record.Products {
		if p.Pending == nil {
			continue
		}
		if !u.hasArrived(ctx, p) {
			p.Pending = nil // the product's next update mends whatever is amiss
		} else if err := u.commit(ctx, p, nil); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// hasArrived proves each file of a pending release again, where it is staged or in its place.
func (u *update) hasArrived(ctx context.Context, p *product) bool {
	staging := u.stagingOf(p)
	return !slices.ContainsFunc(p.Pending.Changes, func(c change) bool {
		if c.Staged == "" {
			return false
		}
		sum, err := content.SumOf(ctx, content.Path(staging.Path(c.Staged)))
		if errors.Is(err, fs.ErrNotExist) {
			sum, _ = u.sumOf(ctx, c.file())
		}
		return sum != c.Sum || u.checkBase(ctx, c) != nil
	})
}

// checkBase catches a writer that ignores the lock, such as a file manager.
func (u *update) checkBase(ctx context.Context, c change) error {
	if c.Base.IsZero() {
		return nil
	}
	sum, err := u.sumOf(ctx, c.Name)
	if err == nil && sum != c.Base {
		err = fmt.Errorf("%s: %w", u.Join(c.Name), fores.ErrChanged)
	}
	return err
}
