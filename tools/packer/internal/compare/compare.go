// Package compare finds what differs between two lists of files. It trusts a
// hash to tell files apart, but only their bytes to say that they are equal.
package compare

import (
	"context"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

// A Kind says how a path differs.
type Kind string

// The kinds of change.
const (
	Added   Kind = "added"
	Removed Kind = "removed"
	Changed Kind = "changed"
	Renamed Kind = "renamed"
)

// A Change is one difference. Old is nil for an added file, New for a removed one.
type Change struct {
	Kind     Kind
	Old, New *archive.Entry
}

// Path returns the file's newest path.
func (c Change) Path() string {
	if c.New != nil {
		return c.New.Path
	}
	return c.Old.Path
}

// Entries returns the changes from before to after, by path. Folders and times
// do not count.
func Entries(ctx context.Context, before, after []archive.Entry, work formats.Work) ([]Change, error) {
	var common, removed, added []Change
	for olds, news := sortedFiles(before), sortedFiles(after); len(olds)+len(news) > 0; {
		switch {
		case len(news) == 0 || len(olds) > 0 && olds[0].Path < news[0].Path:
			removed, olds = append(removed, Change{Removed, olds[0], nil}), olds[1:]
		case len(olds) == 0 || news[0].Path < olds[0].Path:
			added, news = append(added, Change{Added, nil, news[0]}), news[1:]
		default:
			common, olds, news = append(common, Change{Changed, olds[0], news[0]}), olds[1:], news[1:]
		}
	}
	err := parallel.For(ctx, work.Threads, len(common), func(i int) error {
		isEqual, err := archive.Equal(common[i].Old.File, common[i].New.File)
		if work.Report(common[i].New.Size); isEqual {
			common[i].Kind = ""
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := pairRenames(ctx, removed, added, work); err != nil {
		return nil, err
	}
	changes := slices.DeleteFunc(slices.Concat(common, removed, added), func(c Change) bool { return c.Kind == "" })
	slices.SortStableFunc(changes, func(a, b Change) int { return strings.Compare(a.Path(), b.Path()) })
	return changes, nil
}

func sortedFiles(entries []archive.Entry) []*archive.Entry {
	files := make([]*archive.Entry, 0, len(entries))
	for i := range entries {
		if !entries[i].IsDir {
			files = append(files, &entries[i])
		}
	}
	slices.SortStableFunc(files, func(a, b *archive.Entry) int { return strings.Compare(a.Path, b.Path) })
	return files
}

type fingerprint struct {
	size int64
	crc  uint32
}

// pairRenames turns an added file into a renamed one where a removed file has
// its bytes, and clears the kind of the latter. Empty files are never paired.
func pairRenames(ctx context.Context, removed, added []Change, work formats.Work) error {
	sides := map[int64]int{} // by size: bit 0 for removed, bit 1 for added
	var files []*archive.Entry
	for _, c := range removed {
		files, sides[c.Old.Size] = append(files, c.Old), sides[c.Old.Size]|1
	}
	for _, c := range added {
		files, sides[c.New.Size] = append(files, c.New), sides[c.New.Size]|2
	}
	prints := make([]fingerprint, len(files))
	err := parallel.For(ctx, work.Threads, len(files), func(i int) error {
		if sides[files[i].Size] != 1|2 {
			return nil
		}
		crc, err := content.CRC(ctx, files[i].Source, nil)
		prints[i] = fingerprint{files[i].Size, crc}
		return err
	})
	if err != nil {
		return err
	}
	unpaired := map[fingerprint][]*Change{}
	for i := range removed {
		if prints[i].size > 0 {
			unpaired[prints[i]] = append(unpaired[prints[i]], &removed[i])
		}
	}
	twins := make([]*Change, len(added))
	for i, key := range prints[len(removed):] {
		if queue := unpaired[key]; len(queue) > 0 {
			twins[i], unpaired[key] = queue[0], queue[1:]
		}
	}
	return parallel.For(ctx, work.Threads, len(added), func(i int) error {
		if twins[i] == nil {
			return nil
		}
		isEqual, err := archive.Equal(twins[i].Old.File, added[i].New.File)
		if isEqual {
			added[i].Kind, added[i].Old, twins[i].Kind = Renamed, twins[i].Old, ""
		}
		return err
	})
}
