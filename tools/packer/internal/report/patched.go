package report

import (
	"context"
	"fmt"
	"os"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// sizeOf returns the size of an archive that has been through [Report.rebuild], or 0 for nil.
func sizeOf(a archive.Archive) int64 {
	if a == nil {
		return 0
	}
	if pair := archive.PairOf(a); pair != nil {
		return pair.BaseSize() // a patch that is still there has no commit
	}
	return a.Size()
}

// rebuild replaces a patched pack with a fresh build of its files, so that every
// figure is of one archive, and of the one that a budget limits. Without a
// manifest's settings, the files stay compressed as they are.
func (r *Report) rebuild(ctx context.Context, a *archive.Archive, declared manifest.Pack, work formats.Work) (err error) {
	pair := archive.PairOf(*a)
	if pair == nil || pair.Patch().Committed == 0 {
		return nil
	}
	spec := (*a).Format().Spec()
	write, settings := spec.Write, declared.Settings
	if declared.Format != spec.Format {
		write, settings = spec.Link, archive.DefaultSettings()
		settings.Dedup = !storesTwice(pair)
	}
	settings.ForceNames = true
	if r.scratch == "" {
		if r.scratch, err = os.MkdirTemp("", "packer-report-"); err != nil {
			return err
		}
	}
	out, err := os.CreateTemp(r.scratch, "")
	if err != nil {
		return err
	}
	defer out.Close()
	if _, err := write(ctx, out, archive.Files((*a).Entries()), archive.WriteOptions{Settings: settings, Work: work}); err != nil {
		return fmt.Errorf("%s: %w", pair.BaseFile.Path, err)
	}
	fresh, err := archive.Open(out.Name(), archive.Options{NoPatch: true})
	if err == nil {
		_ = pair.Close() // only read from
		*a = fresh
	}
	return err
}

// storesTwice reports whether the base shows that it was built with "dedup: false".
func storesTwice(pair *gamedir.Pair) bool {
	offsets := map[uint64]int64{} // by hash
	for resource := range pair.Base().All() {
		if offset, isSeen := offsets[resource.Hash]; isSeen && resource.Size > 0 && offset != resource.Offset {
			return true
		}
		offsets[resource.Hash] = resource.Offset
	}
	return false
}
