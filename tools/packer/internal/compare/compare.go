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
	Old, New *formats.File
}

// Path returns the file's newest path.
func (c Change) Path() string {
	if c.New != nil {
		return c.New.Path
	}
	return c.Old.Path
}

// Sides returns the changes from before to after, by path. Folders and times do
// not count.
func Sides(ctx context.Context, before, after Side, work formats.Work) ([]Change, error) {
	olds, news := before.files, after.files
	var common [][2]int // positions in olds and news
	var changed, removed, added []Change
	for i, j := 0, 0; i < olds.len || j < news.len; {
		switch order := olds.compareAt(i, news, j); {
		case order < 0:
			removed, i = append(removed, Change{Removed, olds.copyAt(i), nil}), i+1
		case order > 0:
			added, j = append(added, Change{Added, nil, news.copyAt(j)}), j+1
		default:
			common, i, j = append(common, [2]int{i, j}), i+1, j+1
		}
	}
	isEqual := make([]bool, len(common))
	err := parallel.For(ctx, work.Threads, len(common), func(i int) (err error) {
		file := news.at(common[i][1])
		isEqual[i], err = archive.Equal(olds.at(common[i][0]), file)
		work.Report(file.Size)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, at := range common {
		if !isEqual[i] {
			changed = append(changed, Change{Changed, olds.copyAt(at[0]), news.copyAt(at[1])})
		}
	}
	if err := pairRenames(ctx, removed, added, work); err != nil {
		return nil, err
	}
	changes := slices.DeleteFunc(slices.Concat(changed, removed, added), func(c Change) bool { return c.Kind == "" })
	slices.SortStableFunc(changes, func(a, b Change) int { return strings.Compare(a.Path(), b.Path()) })
	return changes, nil
}

// compareAt orders a file of l and one of other. The end of a list comes last.
func (l fileList) compareAt(i int, other fileList, j int) int {
	switch {
	case i == l.len:
		return 1
	case j == other.len:
		return -1
	}
	return strings.Compare(l.at(i).Path, other.at(j).Path)
}

func (l fileList) copyAt(i int) *formats.File {
	file := l.at(i)
	return &file
}

type fingerprint struct {
	size int64
	crc  uint32
}

// pairRenames turns an added file into a renamed one where a removed file has
// its bytes, and clears the kind of the latter. Empty files are never paired.
func pairRenames(ctx context.Context, removed, added []Change, work formats.Work) error {
	sides := map[int64]int{} // by size: bit 0 for removed, bit 1 for added
	var files []*formats.File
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
		isEqual, err := archive.Equal(*twins[i].Old, *added[i].New)
		if isEqual {
			added[i].Kind, added[i].Old, twins[i].Kind = Renamed, twins[i].Old, ""
		}
		return err
	})
}
