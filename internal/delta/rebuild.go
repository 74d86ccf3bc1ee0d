package delta

import (
	"context"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
)

// Rebuild writes files as an archive. That has the publisher's very bytes if
// they came from a packer that writes and compresses as this one does.
func Rebuild(ctx context.Context, out formats.Output, spec *archive.Spec, files []formats.File, level, threads int) (int64, error) {
	options := optionsAt(level, threads)
	if err := spec.Check(files, options); err != nil {
		return 0, formats.Corruptf("%w", err)
	}
	if spec.Link != nil {
		return spec.Link(ctx, out, files, options)
	}
	return spec.Write(ctx, out, files, options)
}

func optionsAt(level, threads int) archive.WriteOptions {
	options := archive.WriteOptions{Settings: archive.DefaultSettings(), Work: formats.Work{Threads: threads}}
	options.Level, options.KeepTimes, options.ForceNames = level, true, true
	return options
}

// EntriesOf returns how a stores some of its files.
func EntriesOf(a archive.Archive, files []formats.File) (entries []archive.Entry) {
	wanted := make(map[string]bool, len(files))
	for i := range files {
		wanted[files[i].Path] = true
	}
	for entry := range a.All() {
		if wanted[entry.Path] {
			entries = append(entries, entry)
		}
	}
	return entries
}

// GuessLevel returns the level at which the fresh files of a were compressed. No
// format stores it, so some of them are compressed anew at one level after
// another, until that gives what copying their payloads does.
func GuessLevel(ctx context.Context, a archive.Archive, fresh []formats.File, threads int) (int, error) {
	const sampleSize, maxSampled = 2 << 20, 32 << 20
	compressed := slices.DeleteFunc(EntriesOf(a, fresh), func(e archive.Entry) bool { return e.StoredSize >= e.Size })
	if len(compressed) == 0 {
		return 0, nil
	}
	var sample []formats.File
	var size int64
	for _, entry := range compressed {
		if size < sampleSize && entry.Size <= maxSampled {
			sample, size = append(sample, entry.File), size+entry.Size
		}
	}
	spec, usual := a.Format().Spec(), archive.DefaultSettings().Level
	if spec.TakesPatches {
		return usual, nil // its bytes need not be the publisher's
	}
	for _, level := range []int{usual, 1, 9, 2, 3, 4, 5, 7, 8} {
		var copied, written formats.Buffer
		if _, err := Rebuild(ctx, &copied, spec, sample, level, threads); err != nil {
			return 0, err
		}
		if _, err := spec.Write(ctx, &written, sample, optionsAt(level, threads)); err != nil || slices.Equal(copied.Bytes(), written.Bytes()) {
			return level, err
		}
	}
	return usual, nil
}
