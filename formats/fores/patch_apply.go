package fores

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/internal/patchhead"
	"github.com/rules-pak/rules_pak/internal/unpack"
)

// ErrChanged marks a pair that is no longer what a [PatchPlan] was made for.
var ErrChanged = errors.New("changed since the update was planned; try again")

// maxRunSize bounds the payloads that are checked in memory and written together.
const maxRunSize = 1 << 20

// Apply appends the commit to out, which holds the pair's patch, or nothing if
// that is not [PatchInfo.Bound]. The caller keeps other writers away.
//
// If out has a Sync method, as [os.File] does, it is called so that the commit
// is either whole or absent after a power cut. After any failure the pair is
// still the old one or already the new one, and a new plan resumes the work.
func (p *PatchPlan) Apply(ctx context.Context, out formats.Output) error {
	if p.Current() {
		return nil
	}
	if err := p.confirm(out); err != nil {
		return err
	}
	var err error
	if p.pair.patch.Bound {
		err = out.Truncate(p.from)
	} else {
		err = writeDurably(out, patchhead.For(p.pair.PackHash()), 0)
	}
	if err != nil {
		return err
	}
	if err := p.copyPayloads(ctx, out, p.from); err != nil {
		return err
	}
	if err := writeDurably(out, p.catalog, p.commit.data().end); err != nil {
		return err
	}
	return writeDurably(out, p.commit.encode(p.pair.PackHash()), p.commit.end()-footerSize)
}

// confirm checks that out has the size, the header and the commit that were
// planned against.
func (p *PatchPlan) confirm(out io.ReaderAt) error {
	patch := &p.pair.patch
	var size int64
	var header, footer []byte
	if patch.Bound {
		size, header = patch.Size, patchhead.For(p.pair.PackHash())
	}
	if patch.Committed > 0 {
		footer = patch.commit.encode(p.pair.PackHash())
	}
	read := func(offset int64, n int) ([]byte, error) {
		return io.ReadAll(io.NewSectionReader(out, offset, int64(n)))
	}
	gotHeader, headerErr := read(0, len(header))
	gotFooter, footerErr := read(patch.Committed-int64(len(footer)), len(footer))
	aroundEnd, endErr := read(max(size-1, 0), 2)
	if err := errors.Join(headerErr, footerErr, endErr); err != nil {
		return err
	}
	if !bytes.Equal(gotHeader, header) || !bytes.Equal(gotFooter, footer) || int64(len(aroundEnd)) != min(size, 1) {
		return ErrChanged
	}
	return nil
}

func writeDurably(out io.WriterAt, b []byte, offset int64) error {
	if _, err := out.WriteAt(b, offset); err != nil {
		return err
	}
	if file, ok := out.(interface{ Sync() error }); ok {
		return file.Sync()
	}
	return nil
}

// copyPayloads reads each payload from the target once, checks it on any thread
// and writes it in order, so that an interruption leaves no gap.
func (p *PatchPlan) copyPayloads(ctx context.Context, out formats.Output, offset int64) error {
	var runs [][]Resource
	for rest := p.copies; len(rest) > 0; {
		n, size := 1, rest[0].StoredSize
		for ; n < len(rest) && size+rest[n].StoredSize <= maxRunSize; n++ {
			size += rest[n].StoredSize
		}
		runs, rest = append(runs, rest[:n]), rest[n:]
	}
	return parallel.Ordered(ctx, p.threads, len(runs), func(i int, buf *[]byte) (err error) {
		if runs[i][0].StoredSize <= maxRunSize {
			*buf, err = fetchRun(ctx, *buf, runs[i])
		}
		return blameTarget(err)
	}, func(i int, buf *[]byte) (err error) {
		if runs[i][0].StoredSize <= maxRunSize {
			_, err = out.WriteAt(*buf, offset)
		} else {
			err = copyLarge(ctx, out, offset, runs[i][0])
		}
		offset += storedSize(runs[i])
		return err
	})
}

// fetchRun returns the checked payloads of run, in buf if that is large enough.
// Payloads that follow each other in the target take one read.
func fetchRun(ctx context.Context, buf []byte, run []Resource) ([]byte, error) {
	total := int(storedSize(run))
	buf = slices.Grow(buf[:0], total)[:total]
	var start, filled int64
	for i, resource := range run {
		if start == filled {
			filled += resource.StoredSize
			for _, next := range run[i+1:] {
				if next.InPatch != resource.InPatch || next.Offset != resource.Offset+filled-start {
					break
				}
				filled += next.StoredSize
			}
			if err := unpack.ReadFull(resource.file, buf[start:filled], resource.Offset); err != nil {
				return nil, resource.readError(err)
			}
		}
		resource.file, resource.Offset = bytes.NewReader(buf), start
		if err := resource.verify(ctx, formats.Work{}); err != nil {
			return nil, err
		}
		start += resource.StoredSize
	}
	return buf, nil
}

// copyLarge checks a payload that is too large to hold while it passes through,
// and takes it back if it fails.
func copyLarge(ctx context.Context, out formats.Output, offset int64, resource Resource) error {
	resource.file = tee{resource.file, out, offset - resource.Offset}
	err := resource.verify(ctx, formats.Work{})
	if errors.Is(err, formats.ErrCorrupt) {
		return errors.Join(blameTarget(err), out.Truncate(offset))
	}
	return err
}

// A tee writes what is read through it, shifted by a distance.
type tee struct {
	from  io.ReaderAt
	to    io.WriterAt
	shift int64
}

func (t tee) ReadAt(b []byte, offset int64) (int, error) {
	n, err := t.from.ReadAt(b, offset)
	if _, err := t.to.WriteAt(b[:n], offset+t.shift); err != nil {
		return 0, err
	}
	return n, err
}
