package fores

import (
	"bytes"

	"github.com/rules-pak/rules_pak/internal/chunk"
	"github.com/rules-pak/rules_pak/internal/fnv"
)

// encodeRun leaves the payloads of a run of small files in s.data, end to end.
func (w *writer) encodeRun(run *chunk.Chunk, s *slot) (err error) {
	if s.data, err = run.Read(s.data, nil); err != nil {
		return err
	}
	contents := make([][]byte, len(run.Files))
	unhashed := make([][]byte, len(run.Files))
	rest := s.data
	for i, file := range run.Files {
		contents[i], rest = rest[:file.Size], rest[file.Size:]
		if !isEncoded(file) {
			unhashed[i] = contents[i]
		}
	}
	hashes := make([]uint64, len(run.Files))
	fnv.SumEach(hashes, unhashed)

	// No payload is longer than its content, so they can be packed in place.
	s.data = s.data[:0]
	for i, stored := range contents {
		entry := &w.entries[run.First+i]
		if !isEncoded(run.Files[i]) {
			entry.Hash = hashes[i]
			var pays bool
			if s.deflated, pays = w.deflate(s.deflated, stored); pays {
				entry.Codec, stored = Deflated, s.deflated
			}
		}
		entry.StoredSize = int64(len(stored))
		s.data = append(s.data, stored...)
	}
	return nil
}

// commitRun appends the payloads of a run that the pack does not hold yet,
// with as few writes as possible.
func (w *writer) commitRun(run *chunk.Chunk, s *slot) error {
	unwritten, pending := s.data, int64(0)
	for i := range run.Files {
		entry := &w.entries[run.First+i]
		entry.Offset = w.data.end.offset + pending
		if w.data.mayHold(entry) {
			// The twin may be among the pending payloads.
			if err := w.data.append(unwritten[:pending]); err != nil {
				return err
			}
			unwritten, pending = unwritten[pending:], 0
			shared, err := w.data.share(entry, bytes.NewReader(unwritten), 0)
			if err != nil {
				return err
			}
			if shared {
				unwritten = unwritten[entry.StoredSize:]
				continue
			}
		}
		w.data.remember(entry)
		pending += entry.StoredSize
	}
	return w.data.append(unwritten)
}
