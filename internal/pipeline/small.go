package pipeline

import (
	"context"
	"slices"

	"github.com/rules-pak/rules_pak/internal/chunk"
	"github.com/rules-pak/rules_pak/internal/content"
)

// readRun leaves the files of a run in s.data, each after room for its header.
// It lists in s.contents those that need encoding, with nil for the others.
func (w *writer) readRun(run *chunk.Job, s *slot) error {
	size := run.Size
	for i := run.First; i < run.End; i++ {
		size += w.headerSize(i)
	}
	s.data, s.contents = slices.Grow(s.data[:0], size+1)[:size], s.contents[:0]
	linked, at := span{buf: s.data}, 0
	for i := run.First; i < run.End; i++ {
		at += w.headerSize(i)
		file := w.files[i].File
		var data []byte
		switch _, isDuplicate := w.duplicates.originalOfLarge[i]; {
		case isDuplicate, file.IsDir:
		case w.linked[i]:
			stored, err := w.Linker.Locate(file)
			if err == nil {
				err = linked.add(file, stored, at)
			}
			if err != nil {
				return err
			}
			at += int(stored.Size())
		default:
			data = s.data[at:][:file.Size]
			if err := linked.flush(); err != nil {
				return err
			}
			if err := chunk.ReadFile(file, data); err != nil {
				return err
			}
			at += len(data)
		}
		s.contents = append(s.contents, data)
	}
	return linked.flush()
}

// encodeRun leaves the payloads of a run in s.data, each after room for its
// header. A file that is known to be a duplicate has none.
func (w *writer) encodeRun(run *chunk.Job, s *slot) error {
	if err := w.readRun(run, s); err != nil {
		return err
	}
	s.sums, s.originals = slices.Grow(s.sums[:0], len(s.contents))[:len(s.contents)], s.originals[:0]
	w.Checksum.SumEach(s.sums, s.contents)

	// No payload is longer than what was read for it, so they are packed in place.
	unpacked := s.data
	s.data = s.data[:0]
	for n, data := range s.contents {
		i, original := run.First+n, noOriginal
		headerSize := w.headerSize(i)
		stored := unpacked[headerSize:][:w.inputSize(i)]
		unpacked = unpacked[headerSize+len(stored):]
		switch ofLarge, isDuplicate := w.duplicates.originalOfLarge[i]; {
		case isDuplicate:
			original = ofLarge
		case w.linked[i]:
			w.register(i)
		default:
			w.payloads[i].Sum = s.sums[n]
			stored, original = w.encodeFile(i, data, s)
		}
		s.data, s.originals = append(s.data[:len(s.data)+headerSize], stored...), append(s.originals, original)
	}
	return nil
}

// encodeFile returns the payload of file i, or else an earlier file that has the same.
func (w *writer) encodeFile(i int, data []byte, s *slot) (stored []byte, original int) {
	payload, first := &w.payloads[i], w.register(i)
	if attempt, hopeful := w.Sample(data); hopeful {
		if w.isDuplicate(first, i, data) {
			return nil, first
		}
		if s.deflated, payload.Deflated = attempt.Deflate(s.deflated, w.Frame); payload.Deflated {
			data = s.deflated
		}
	}
	payload.StoredSize = int64(len(data))
	return data, noOriginal
}

// commitRun writes a run with as few writes as it can.
func (w *writer) commitRun(ctx context.Context, run *chunk.Job, s *slot) error {
	start, copied := w.out.end, false
	unwritten, pending := s.data, 0
	flush := func() error {
		b := unwritten[:pending]
		unwritten, pending = unwritten[pending:], 0
		return w.append(s, b)
	}
	for n, original := range s.originals {
		i := run.First + n
		payload := &w.payloads[i]
		if original != noOriginal {
			if *payload = w.payloads[original]; w.Share {
				continue
			}
		}
		payload.Offset = w.out.end + int64(pending+w.headerSize(i))
		if w.Headers != nil {
			pending = len(w.Headers.Append(unwritten[:pending], w.files[i], *payload))
		}
		if original == noOriginal && !w.mayShare(i) {
			pending += int(payload.StoredSize)
			continue
		}
		// The earlier payload may be among the pending ones.
		if err := flush(); err != nil {
			return err
		}
		if original != noOriginal {
			if err := content.Copy(ctx, &w.out, w.stored(original), nil); err != nil {
				return err
			}
			copied = true
			continue
		}
		shared, err := w.share(ctx, i, content.Bytes(unwritten[:payload.StoredSize]))
		if err != nil {
			return err
		}
		if shared {
			unwritten = unwritten[payload.StoredSize:]
		} else {
			pending = int(payload.StoredSize)
		}
	}
	err := flush()
	if copied {
		s.readBack = w.since(start)
	}
	return err
}
