package fores

import (
	"bytes"
	"errors"
	"io"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/fnv"
)

const scanWindow = 64 << 10

var (
	errLastCommit   = formats.Corruptf("the newest commit of the patch does not hold up, and is ignored")
	errFalseFooters = formats.Corruptf("%w: the patch is stuffed with false footers; delete it and update again", formats.ErrTooLarge)
)

// A commitSearch goes backwards through a patch.
type commitSearch struct {
	pair  *Reader
	start []byte // of every footer
	// budget is how many bytes of catalogs may still be hashed or decoded in
	// vain. Real catalogs never overlap, and one that has the right hash also
	// parses, so only a forged patch runs out; without the limit, its footers
	// could all name one huge catalog.
	budget int64
}

// findCommit makes the last footer that holds up the pair's view.
func (r *Reader) findCommit() error {
	size := r.patch.Size
	search := commitSearch{r, footerStart(r.PackHash()), size + MaxCatalogSize/2}
	window := make([]byte, footerSize) // usually the commit ends the file
	for end := size; end >= patchHeaderSize+footerSize; {
		offset := max(end-int64(len(window)), patchHeaderSize)
		// A writer may be cutting off an unfinished append right now.
		n, err := r.patch.file.ReadAt(window[:end-offset], offset)
		if err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		if found, err := search.tryWindow(window[:n], offset); found || err != nil {
			return err
		}
		if end == size {
			// One damaged byte leaves the footer's start or its position readable.
			if bytes.HasPrefix(window, search.start) && le.Uint64(window[24:])+le.Uint64(window[32:]) == uint64(offset) || le.Uint64(window[48:]) == uint64(size) {
				r.patch.Damage = errLastCommit
			}
			window = make([]byte, min(scanWindow, size))
		}
		end = offset + footerSize - 1
	}
	return nil
}

// tryWindow tries the footers that lie wholly in window, last first.
func (s *commitSearch) tryWindow(window []byte, offset int64) (found bool, err error) {
	var starts []int
	for at := 0; ; at++ {
		skipped := bytes.Index(window[at:], s.start)
		if at += skipped; skipped < 0 || at+footerSize > len(window) {
			break
		}
		starts = append(starts, at)
	}
	for i := len(starts) - 1; i >= 0 && !found && err == nil; i-- {
		if f, sealed := parseFooter(window[starts[i]:][:footerSize], offset+int64(starts[i])); sealed {
			found, err = s.try(f)
		}
	}
	return found, err
}

func (s *commitSearch) try(f footer) (bool, error) {
	if s.budget < 0 {
		return false, errFalseFooters
	}
	pair, file := s.pair, s.pair.patch.file
	if f.catalog.payload(file).check() != nil {
		return false, nil //nolint:nilerr // the footer is false, which is no failure
	}
	s.budget -= int64(f.catalog.storedSize)
	hash, err := hashRange(fnv.Start, file, f.data().end, int64(f.catalog.storedSize))
	if err != nil || hash != f.catalogHash {
		return false, unlessCorrupt(err)
	}
	c, err := readCatalog(file, f.catalog, pair.header.data(), f.data())
	if errors.Is(err, formats.ErrTooLarge) {
		return false, err // the limit is ours, so this may well be the commit
	}
	if err != nil {
		s.budget -= int64(f.catalog.size)
		return false, unlessCorrupt(err)
	}
	pair.catalog, pair.modTime = c, modTimeOf(file)
	pair.patch.commit, pair.patch.Committed, pair.patch.CatalogHash = f, f.end(), f.catalogHash
	return true, nil
}

// unlessCorrupt returns err if it is a failure to read, and not a verdict on
// what was read.
func unlessCorrupt(err error) error {
	if errors.Is(err, formats.ErrCorrupt) {
		return nil
	}
	return err
}
