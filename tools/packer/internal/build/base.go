package build

import (
	"context"
	"fmt"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"golang.org/x/text/unicode/norm"
)

// A Base holds the files that a game loads beneath a pack. An [archive.Archive] is one.
type Base interface {
	// Lookup finds a file as the game would.
	Lookup(path string) (formats.File, bool)
}

// LeaveOutBases returns the files that the game would not get from the bases
// anyway. Of the bases that have a path, the last one counts. It reuses the
// memory of files.
func LeaveOutBases(ctx context.Context, p manifest.Pack, files []formats.File, bases []Base, threads int) ([]formats.File, error) {
	if len(bases) == 0 {
		return files, nil
	}
	isInBase := make([]bool, len(files))
	err := parallel.For(ctx, threads, len(files), func(i int) (err error) {
		isInBase[i], err = gives(bases, storedName(p, files[i].Path), files[i])
		return err
	})
	own := files[:0]
	for i, file := range files {
		if !isInBase[i] {
			own = append(own, file)
		}
	}
	return own, Blame(p, err)
}

// gives reports whether a game that asks the bases for name gets the bytes of file.
func gives(bases []Base, name string, file formats.File) (bool, error) {
	for _, base := range slices.Backward(bases) {
		below, found := base.Lookup(name)
		if !found {
			continue
		}
		if _, isOnDisk := base.(plannedBase); isOnDisk && below.Origin() == file.Origin() {
			return true, nil
		}
		isEqual, err := archive.Equal(file, below)
		if err != nil {
			err = fmt.Errorf("comparing %q with its base: %w", file.Origin(), err)
		}
		return isEqual, err
	}
	return false, nil
}

// storedName returns a path as the pack's archive will spell it.
func storedName(p manifest.Pack, path string) string {
	if p.ForceNames {
		return path
	}
	return norm.NFC.String(path)
}

// A plannedBase answers as a pack's archive will, so that the command can build
// a layer without writing its base.
type plannedBase struct {
	ignoresCase bool
	files       map[string]formats.File
}

func newPlannedBase(job Job) plannedBase {
	base := plannedBase{job.Format == archive.VFS, make(map[string]formats.File, len(job.Files))}
	for _, file := range job.Files {
		base.files[base.key(storedName(job.Pack, file.Path))] = file
	}
	return base
}

func (b plannedBase) Lookup(path string) (formats.File, bool) {
	file, found := b.files[b.key(path)]
	return file, found
}

// key lowers only ASCII letters, as the game does.
func (b plannedBase) key(path string) string {
	if !b.ignoresCase {
		return path
	}
	key := []byte(path)
	for i, c := range key {
		if 'A' <= c && c <= 'Z' {
			key[i] = c + 'a' - 'A'
		}
	}
	return string(key)
}
