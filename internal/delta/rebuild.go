package delta

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"sync"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/content"
)

// Rebuild writes entries as an archive, and copies the payloads of those that have
// one. That gives the publisher's very bytes if they came from a packer that writes
// and compresses as this one does.
func Rebuild(ctx context.Context, out formats.Output, format archive.Format, entries []formats.File, level, threads int) (int64, error) {
	spec, options := format.Spec(), archive.WriteOptions{Settings: archive.DefaultSettings(), Work: formats.Work{Threads: threads}}
	options.Level, options.KeepTimes, options.ForceNames = level, true, true
	if err := spec.Check(entries, options); err != nil {
		return 0, formats.Corruptf("%w", err)
	}
	if spec.Link != nil {
		return spec.Link(ctx, out, entries, options)
	}
	return spec.Write(ctx, out, entries, options)
}

// decoded hides the payload of a source, so that [Rebuild] compresses it anew.
type decoded struct{ formats.Source }

// Compressor tells this program's compressor from other versions of it. A player
// whose differs would rebuild an archive in vain.
var Compressor = sync.OnceValue(func() uint32 {
	var text []byte
	for i := range 3000 {
		text = fmt.Appendln(text, i*i%977, "is", i%13)
	}
	var out formats.Buffer
	// Nothing can fail in memory.
	_, _ = Rebuild(context.Background(), &out, archive.Zip, []formats.File{formats.FromBytes("a", text)}, archive.DefaultSettings().Level, 1)
	return crc32.ChecksumIEEE(out.Bytes())
})

// findLevel returns the level at which a player is to compress the entries of an
// archive that cannot be copied from their origins. For exact, it does as the
// player would, and reports whether that gives the archive's bytes.
func findLevel(ctx context.Context, v *View, origins []entry, exact bool, scratch formats.Output, threads int) (level int, works bool, err error) {
	const sampleSize, largestSampled = 1 << 20, 32 << 20
	entries, usual := archive.Files(v.Entries), archive.DefaultSettings().Level
	var sample []formats.File
	var sampled int64
	for i, origin := range origins {
		e := &v.Entries[i]
		if e.IsDir {
			continue
		}
		// A pack's catalog is compressed too.
		if e.StoredSize < e.Size && v.Format.Spec().TakesPatches {
			level = usual
		}
		if origin.view != nil && canCopy(origin, entry{v, i}) {
			entries[i].Source = origin.get().Source
			continue
		}
		if entries[i].Source = (decoded{e.Source}); e.StoredSize < e.Size {
			if level = usual; sampled < sampleSize && e.Size <= largestSampled {
				sample, sampled = append(sample, e.File), sampled+e.Size
			}
		}
	}
	givesTheBytes := func() (bool, error) {
		size, err := Rebuild(ctx, scratch, v.Format, entries, level, threads)
		if err != nil {
			return false, err
		}
		return content.EqualSources(content.NewSection(scratch, 0, size), v.at)
	}
	// For a small archive, trying the usual level costs no more than a guess would.
	if exact && v.Unpacked() <= 2*sampleSize {
		works, err = givesTheBytes()
	}
	if !works && err == nil && len(sample) > 0 {
		// The highest levels would keep a player waiting for a few percent.
		levels := []int{usual, 1, 2, 3, 4, 5}
		if exact {
			levels = []int{usual, 1, 9, 2, 3, 4, 5, 7, 8}
		}
		level, err = guessLevel(ctx, v.Format, sample, levels, threads)
	}
	if works = works || !exact; !works && err == nil {
		works, err = givesTheBytes()
	}
	if errors.Is(err, formats.ErrCorrupt) { // as for names that another tool allows
		return 0, false, nil
	}
	return level, works && err == nil, err
}

// guessLevel compresses some entries at one level after another, until that gives
// what copying their payloads does. No format stores the level.
func guessLevel(ctx context.Context, format archive.Format, sample []formats.File, levels []int, threads int) (int, error) {
	hidden := make([]formats.File, len(sample))
	for i, file := range sample {
		hidden[i], hidden[i].Source = file, decoded{file.Source}
	}
	for _, level := range levels {
		var copied, written formats.Buffer
		if _, err := Rebuild(ctx, &copied, format, sample, level, threads); err != nil {
			return 0, err
		}
		if _, err := Rebuild(ctx, &written, format, hidden, level, threads); err != nil || bytes.Equal(copied.Bytes(), written.Bytes()) {
			return level, err
		}
	}
	return levels[0], nil
}
