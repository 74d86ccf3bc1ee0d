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
	Size    int64    `json:"size"` // as built
	MaxSize int64    `json:"maxSize,omitzero"`
	Paths   []string `json:"paths"`
	Sizes   []int64  `json:"sizes"`
	Stored  []int64  `json:"stored"`

	Patch   *patchData   `json:"patch,omitempty"`
	Earlier *earlierData `json:"earlier,omitempty"`

	files []archive.Entry
}

type patchData struct {
	BaseSize int64 `json:"baseSize"`
	Size     int64 `json:"size"`
	// IsFaulty is set if it is damaged or was cut short.
	IsFaulty bool `json:"isFaulty,omitzero"`
}

type earlierData struct {
	Size int64 `json:"size"` // as built
	// Stored runs beside the pack's own list, with -1 for a new file.
	Stored        []int64  `json:"stored"`
	RemovedPaths  []string `json:"removedPaths"`
	RemovedStored []int64  `json:"removedStored"`
}

func describe(p Pack) packData {
	now, before := filesOf(p.Archive), filesOf(p.Earlier)
	chargeOnce(now, before)
	chargeOnce(before, now)
	described := packData{
		Name: console.Escape(p.Name), Size: sizeOf(p.Archive), MaxSize: p.Declared.MaxSize,
		Paths: []string{}, Sizes: []int64{}, Stored: []int64{}, Patch: p.patch, files: now,
	}
	for _, file := range now {
		described.Paths = append(described.Paths, console.Escape(file.Path))
		described.Sizes = append(described.Sizes, file.Size)
		described.Stored = append(described.Stored, file.StoredSize)
	}
	if p.Earlier != nil {
		described.Earlier = describeEarlier(before, now)
		described.Earlier.Size = sizeOf(p.Earlier)
	}
	return described
}

// filesOf lists by path the files of an archive, which may be nil.
func filesOf(a archive.Archive) []archive.Entry {
	if a == nil {
		return nil
	}
	files := slices.DeleteFunc(a.Entries(), func(entry archive.Entry) bool { return entry.IsDir })
	slices.SortStableFunc(files, func(a, b archive.Entry) int { return strings.Compare(a.Path, b.Path) })
	return files
}

func findPath(files []archive.Entry, path string) (int, bool) {
	return slices.BinarySearchFunc(files, path, func(file archive.Entry, path string) int { return strings.Compare(file.Path, path) })
}

// chargeOnce leaves the stored size of a shared payload with one of its files, so
// that the sizes add up. That is the one which differs least from the other build:
// a copy that comes or goes is then free, and an untouched file does not change.
func chargeOnce(files, otherBuild []archive.Entry) {
	const untouched, edited, absent = 0, 1, 2
	difference := func(file *archive.Entry) int {
		switch i, found := findPath(otherBuild, file.Path); {
		case !found:
			return absent
		case otherBuild[i].Hash != file.Hash:
			return edited
		}
		return untouched
	}
	type payload struct {
		offset, size int64
		inPatch      bool
	}
	charged := make(map[payload]*archive.Entry, len(files))
	for i := range files {
		file := &files[i]
		switch key := (payload{file.Offset, file.StoredSize, file.InPatch}); {
		case charged[key] == nil:
			charged[key] = file
		case difference(file) < difference(charged[key]):
			charged[key].StoredSize, charged[key] = 0, file
		default:
			file.StoredSize = 0
		}
	}
}

func describeEarlier(before, now []archive.Entry) *earlierData {
	earlier := &earlierData{Stored: slices.Repeat([]int64{-1}, len(now)), RemovedPaths: []string{}, RemovedStored: []int64{}}
	for _, old := range before {
		if i, found := findPath(now, old.Path); found {
			earlier.Stored[i] = old.StoredSize
		} else {
			earlier.RemovedPaths = append(earlier.RemovedPaths, console.Escape(old.Path))
			earlier.RemovedStored = append(earlier.RemovedStored, old.StoredSize)
		}
	}
	return earlier
}
