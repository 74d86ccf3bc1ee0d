package report

import (
	"context"
	"fmt"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

// A fileID counts the files of all packs, in order.
type fileID int

type candidate struct {
	*archive.Entry
	id   fileID
	pack *packData
	// digest is the stored hash if all files of this size have one, or else a CRC.
	digest uint64
}

// findDuplicates returns the sets of non-empty files that have the same bytes
// and lie in more than one pack. Sizes and hashes only narrow the search, and
// progress counts just the files that had to be read.
func findDuplicates(ctx context.Context, packs []packData, work formats.Work) ([][]fileID, error) {
	var all []*candidate
	for p := range packs {
		for i := range packs[p].files {
			file := &packs[p].files[i]
			all = append(all, &candidate{Entry: file, id: fileID(len(all)), pack: &packs[p], digest: file.Hash})
		}
	}
	all = slices.DeleteFunc(all, func(c *candidate) bool { return c.Size == 0 })

	var unhashed []*candidate
	bySize := groupAcrossPacks(all, func(c *candidate) int64 { return c.Size })
	for _, group := range bySize {
		if slices.ContainsFunc(group, func(c *candidate) bool { return c.Hash == 0 }) {
			unhashed = append(unhashed, group...)
		}
	}
	err := parallel.For(ctx, work.Threads, len(unhashed), func(i int) error {
		c := unhashed[i]
		crc, err := content.CRC(ctx, c.Source, work.Progress)
		if err != nil {
			return fmt.Errorf("%s: %w", c.pack.Name, err)
		}
		c.digest = uint64(crc)
		return nil
	})
	if err != nil {
		return nil, err
	}

	alike := groupAcrossPacks(slices.Concat(bySize...), func(c *candidate) [2]uint64 { return [2]uint64{uint64(c.Size), c.digest} })
	equal := make([][][]*candidate, len(alike))
	err = parallel.For(ctx, work.Threads, len(alike), func(i int) (err error) {
		equal[i], err = splitByBytes(alike[i])
		if first := alike[i][0]; first.digest == first.Hash { // the others were counted above
			work.Report(first.Size * int64(len(alike[i])))
		}
		return err
	})
	duplicates := [][]fileID{}
	for _, group := range slices.Concat(equal...) {
		ids := make([]fileID, len(group))
		for i, c := range group {
			ids[i] = c.id
		}
		duplicates = append(duplicates, ids)
	}
	return duplicates, err
}

// groupAcrossPacks keeps the files' order, within each group and among them.
func groupAcrossPacks[Key comparable](files []*candidate, keyOf func(*candidate) Key) [][]*candidate {
	var groups [][]*candidate
	positions := map[Key]int{}
	for _, file := range files {
		key := keyOf(file)
		if at, seen := positions[key]; seen {
			groups[at] = append(groups[at], file)
		} else {
			positions[key], groups = len(groups), append(groups, []*candidate{file})
		}
	}
	return slices.DeleteFunc(groups, isInOnePack)
}

func isInOnePack(group []*candidate) bool { return group[0].pack == group[len(group)-1].pack }

func splitByBytes(files []*candidate) ([][]*candidate, error) {
	var groups [][]*candidate
	for len(files) > 0 && !isInOnePack(files) {
		first := files[0]
		group, rest := []*candidate{first}, []*candidate(nil)
		for _, file := range files[1:] {
			switch isEqual, err := archive.Equal(first.File, file.File); {
			case err != nil:
				return nil, fmt.Errorf("comparing files of %s and %s: %w", first.pack.Name, file.pack.Name, err)
			case isEqual:
				group = append(group, file)
			default:
				rest = append(rest, file)
			}
		}
		groups, files = append(groups, group), rest
	}
	return slices.DeleteFunc(groups, isInOnePack), nil
}
