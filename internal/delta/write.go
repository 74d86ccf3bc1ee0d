package delta

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"io"

	"github.com/klauspost/compress/zstd"
	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/filetime"
)

// A Change is what tells the files of one archive from those of an older one.
type Change struct {
	// Fresh are the files whose bytes the old archive does not have.
	Fresh []formats.File

	old, next []formats.File
	gone      []int // the old files whose bytes the new archive does not have
	records   []byte
}

// Compare works out the change. If there is more of it than a delta can hold,
// the error wraps [formats.ErrTooLarge].
func Compare(old, next Contents) (*Change, error) {
	c := &Change{old: old.Files, next: next.Files}
	// Twins are numbered through the old files and then the new.
	twins, atPath := map[Sum]int{}, make(map[string]int, len(old.Files))
	for i, file := range old.Files {
		twins[old.Sums[i]], atPath[file.Path] = i, i
	}
	var run keepRun
	named, pathBytes, wanted := 0, 0, make(map[Sum]bool, len(next.Files))
	for i, file := range next.Files {
		sum, ticks := next.Sums[i], filetime.Ticks(file.ModTime)
		wanted[sum] = true
		if at, found := atPath[file.Path]; found && old.Sums[at] == sum && at >= run.end {
			if ticks == filetime.Ticks(old.Files[at].ModTime) {
				ticks = 0
			}
			if at != run.end || ticks != run.ticks {
				c.records = run.appendTo(c.records)
				run = keepRun{at, at, ticks}
			}
			run.end++
			continue
		}
		c.records, run.start = run.appendTo(c.records), run.end
		kind, number := recordFresh, uint64(file.Size)
		if twin, found := twins[sum]; file.IsDir {
			kind, number = recordFolder, 0
		} else if found {
			kind, number = recordTwin, uint64(twin)
		} else {
			twins[sum], c.Fresh = len(old.Files)+i, append(c.Fresh, file)
		}
		c.records = append(appendNumbers(c.records, uint64(kind), ticks, number, uint64(len(file.Path))), file.Path...)
		if named, pathBytes = named+1, pathBytes+len(file.Path); named > maxNamed || pathBytes > maxPathBytes {
			return nil, fmt.Errorf("%w: too many paths have changed", formats.ErrTooLarge)
		}
	}
	c.records = append(run.appendTo(c.records), recordEnd)
	for i := range old.Files {
		if !old.Files[i].IsDir && !wanted[old.Sums[i]] {
			c.gone = append(c.gone, i)
		}
	}
	return c, nil
}

// A keepRun is old entries that stay, with a new time unless ticks is zero.
type keepRun struct {
	start, end int
	ticks      uint64
}

func (r keepRun) appendTo(b []byte) []byte {
	if r.start == r.end {
		return b
	}
	return appendNumbers(b, recordKeep, r.ticks, uint64(r.start), uint64(r.end-r.start))
}

func appendNumbers(b []byte, numbers ...uint64) []byte {
	for _, n := range numbers {
		b = binary.AppendUvarint(b, n)
	}
	return b
}

// IsWithinLimit reports whether [Apply] takes a delta of this size for the change.
func (c *Change) IsWithinLimit(deltaSize int64) bool {
	return formats.TotalSize(c.next) <= maxResult(c.old, deltaSize)
}

// Write writes the delta. The level is that at which the fresh files are to be
// compressed again.
func (c *Change) Write(ctx context.Context, out io.Writer, level int, scratch Scratch) error {
	if _, err := out.Write(append([]byte(magic), byte(level))); err != nil {
		return err
	}
	// Setting up the full encoder takes milliseconds, and a game can have thousands of small packs.
	const small = 64 << 10
	effort, window := zstd.SpeedBetterCompression, windowSize
	if int64(len(c.records))+formats.TotalSize(c.Fresh) < small {
		effort, window = zstd.SpeedFastest, small
	}
	body, err := zstd.NewWriter(out, zstd.WithEncoderLevel(effort), zstd.WithWindowSize(window),
		zstd.WithEncoderConcurrency(1), zstd.WithEncoderCRC(false), zstd.WithAllLitEntropyCompression(true))
	if err != nil {
		return err
	}
	if _, err := body.Write(c.records); err != nil {
		return err
	}
	fresh := sha256.New()
	if len(c.Fresh) > 0 {
		if err := c.writeSteps(ctx, body, fresh, scratch); err != nil {
			return err
		}
	}
	sum := seal(fresh, c.next)
	if _, err := body.Write(sum[:]); err != nil {
		return err
	}
	return body.Close()
}

func (c *Change) writeSteps(ctx context.Context, out, hash io.Writer, scratch Scratch) error {
	old := join(ctx, c.old, scratch, 0)
	defer old.close()
	m, err := newMatcher(out, old, c.gone)
	if err != nil {
		return err
	}
	for _, file := range c.Fresh {
		if err := content.Copy(ctx, io.MultiWriter(m, hash), file.Source, nil); err != nil {
			return err
		}
	}
	return m.flush()
}
