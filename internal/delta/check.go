package delta

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// IsArchive reports whether a file is named as an archive, or starts as one does.
// A ZIP may have any extension.
func IsArchive(name, path string) bool {
	if archive.ByExtension(name) != nil {
		return true
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var magic [4]byte
	n, _ := io.ReadFull(file, magic[:]) // what cannot be read has no magic
	return archive.ByMagic(string(magic[:n])) != nil
}

// OpenChecked returns the view of an archive with all entries hashed, and fails
// for one that is damaged. It returns nil for a file that can only be taken whole:
// one that is no archive, or has entries that we cannot decode.
func OpenChecked(ctx context.Context, name string, at gamedir.Location, threads int) (_ *View, err error) {
	if !IsArchive(name, at.Base) {
		return nil, nil
	}
	v, err := Open(at)
	if err != nil && archive.ByExtension(name) == nil { // it only starts as one does
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	isUsable, err := v.check(ctx, name, threads)
	if !isUsable || err != nil {
		_ = v.Close() // only read from
		v = nil
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", at.Base, err)
	}
	return v, nil
}

func (v *View) check(ctx context.Context, name string, threads int) (isUsable bool, err error) {
	pair := archive.PairOf(v.opened)
	if pair == nil && gamedir.IsPack(name) {
		return false, fmt.Errorf("this is a .%s; give it that extension", v.Format)
	} else if pair != nil && !gamedir.IsPack(name) {
		return false, nil // no game would look for its patch
	}
	if _, err := v.Sums(ctx, threads); err != nil {
		return false, err
	}
	for i := range v.Entries {
		if !v.Entries[i].IsDir && v.sums[i].IsZero() {
			// This reads it all again, but only to say what is wrong.
			if err := v.opened.Verify(ctx, formats.Work{Threads: threads}); errors.Is(err, formats.ErrCorrupt) {
				return false, err
			}
			return false, ctx.Err()
		}
	}
	if pair != nil {
		return true, cmp.Or(gamedir.CheckWhole(pair.Patch()), pair.VerifyPackHash(ctx))
	}
	return true, nil
}
