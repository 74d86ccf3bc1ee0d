package report

import (
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

// packData has a list for each property of the files, as that is half the JSON
// of an object for each file.
type packData struct {
	Name    string   `json:"name"`
	Size    int64    `json:"size"`
	MaxSize int64    `json:"maxSize,omitzero"`
	Paths   []string `json:"paths"`
	Sizes   []int64  `json:"sizes"`
	Stored  []int64  `json:"stored"`

	Earlier *earlierData `json:"earlier,omitempty"`

	files []archive.Entry
}

type earlierData struct {
	Size int64 `json:"size"`
	// Stored runs beside the pack's own list, with -1 for a new file.
	Stored        []int64  `json:"stored"`
	RemovedPaths  []string `json:"removedPaths"`
	RemovedStored []int64  `json:"removedStored"`
}

func describe(p Pack) packData {
	described := packData{Name: console.Escape(p.Name), MaxSize: p.MaxSize, Paths: []string{}, Sizes: []int64{}, Stored: []int64{}}
	if p.Archive != nil {
		described.Size, described.files = p.Archive.Size(), filesOf(p.Archive)
	}
	for _, file := range described.files {
		described.Paths = append(described.Paths, console.Escape(file.Path))
		described.Sizes = append(described.Sizes, file.Size)
		described.Stored = append(described.Stored, file.StoredSize)
	}
	if p.Earlier != nil {
		described.Earlier = describeEarlier(p.Earlier, described.files)
	}
	return described
}

// filesOf lists an archive's files by path. A payload that several share counts
// for the first alone, so that the stored sizes add up to what is on disk.
func filesOf(a archive.Archive) []archive.Entry {
	files := slices.DeleteFunc(a.Entries(), func(entry archive.Entry) bool { return entry.IsDir })
	slices.SortStableFunc(files, func(a, b archive.Entry) int { return strings.Compare(a.Path, b.Path) })
	type payload struct {
		offset, size int64
		inPatch      bool
	}
	counted := make(map[payload]bool, len(files))
	for i, file := range files {
		key := payload{file.Offset, file.StoredSize, file.InPatch}
		if counted[key] {
			files[i].StoredSize = 0
		}
		counted[key] = true
	}
	return files
}

func describeEarlier(a archive.Archive, now []archive.Entry) *earlierData {
	earlier := &earlierData{Size: a.Size(), Stored: slices.Repeat([]int64{-1}, len(now)), RemovedPaths: []string{}, RemovedStored: []int64{}}
	for _, old := range filesOf(a) {
		if i, found := slices.BinarySearchFunc(now, old.Path, func(file archive.Entry, path string) int { return strings.Compare(file.Path, path) }); found {
			earlier.Stored[i] = old.StoredSize
		} else {
			earlier.RemovedPaths = append(earlier.RemovedPaths, console.Escape(old.Path))
			earlier.RemovedStored = append(earlier.RemovedStored, old.StoredSize)
		}
	}
	return earlier
}
