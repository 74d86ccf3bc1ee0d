package pipeline

import (
	"context"
	"crypto/sha256"
	"io"
	"math"
	"slices"
	"sync"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/codec"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

// A duplicate is a file with the bytes of an earlier one, its original. They are
// looked for twice. Before a file is deflated, finding one only saves work, so the
// search may miss some. When it is committed with [Format.Share], the search is
// exact and decides the bytes.
type duplicates struct {
	originalOfLarge map[int]int

	mu    sync.Mutex
	first map[uint32]int32 // the earliest file with each key

	// Checksums are easy to make collide. A file that differs from the first
	// with its key is listed here, so that it is never compared with many.
	colliding map[collision]int
}

const noOriginal = -1

func (w *writer) key(i int) uint32 {
	sum := w.payloads[i].Sum
	return uint32(sum^sum>>32) + uint32(w.files[i].Size)
}

// register makes file i known by its sum, and returns the earliest file so far that may equal it.
func (w *writer) register(i int) int {
	if w.files[i].Size == 0 || !w.Share && (w.Level == 0 || w.linked[i]) {
		return i
	}
	key := w.key(i)
	w.duplicates.mu.Lock()
	defer w.duplicates.mu.Unlock()
	if first, found := w.duplicates.first[key]; found && int(first) <= i {
		return int(first)
	}
	w.duplicates.first[key] = int32(i)
	return i
}

// isDuplicate reports whether file i, which holds data, would be encoded just as first is.
func (w *writer) isDuplicate(first, i int, data []byte) bool {
	if first == i || w.linked[first] || w.files[first].Size != w.files[i].Size {
		return false
	}
	equal, _ := content.EqualSources(w.files[first].Source, content.Bytes(data)) // first's own chunk reports any failure
	return equal
}

// mayShare reports whether share has anything to compare file i with. By the
// time that i is committed, all files before it are registered.
func (w *writer) mayShare(i int) bool { return w.Share && w.register(i) != i }

// share points file i at the earliest payload that equals stored, its own.
func (w *writer) share(ctx context.Context, i int, stored content.Source) (shared bool, err error) {
	earlier := w.register(i)
	if shared, err = w.isStoredAlike(earlier, i, stored); !shared && err == nil {
		hash := sha256.New()
		if err := content.Copy(ctx, hash, stored, nil); err != nil {
			return false, err
		}
		key := collision{[sha256.Size]byte(hash.Sum(nil)), w.identity(i)}
		if earlier, shared = w.duplicates.colliding[key]; !shared {
			w.duplicates.colliding[key] = i
		}
	}
	if shared {
		w.payloads[i].Offset = w.payloads[earlier].Offset
	}
	return shared, err
}

func (w *writer) isStoredAlike(earlier, i int, stored content.Source) (bool, error) {
	if w.identity(earlier) != w.identity(i) {
		return false, nil
	}
	return content.EqualSources(w.stored(earlier), stored)
}

// An identity is all that is known of a file, but for its place and its bytes.
type identity struct {
	Payload
	size int64
}

func (w *writer) identity(i int) identity {
	id := identity{w.payloads[i], w.files[i].Size}
	id.Offset = 0
	return id
}

type collision struct {
	sha256 [sha256.Size]byte
	identity
}

// findLargeDuplicates runs before all else, as a large file is deflated and written
// before its sum is known. It reads only files whose size another has too.
func (w *writer) findLargeDuplicates(ctx context.Context) error {
	if !w.Share && w.Level == 0 {
		return nil
	}
	var candidates []candidate
	for i := range w.files {
		if w.inputSize(i) > codec.PieceSize && (w.Share || !w.linked[i]) {
			candidates = append(candidates, candidate{file: i, signature: signature{identity: w.identity(i)}})
		}
	}
	// The start tells most files apart. Those that it does not, and that then
	// prove unequal, get another chance by all of their bytes.
	for _, length := range []int64{16 << 10, math.MaxInt64} {
		candidates = group(candidates)
		err := parallel.For(ctx, w.Threads, len(candidates), func(n int) error {
			c := &candidates[n]
			c.crc, _ = content.CRC(ctx, sourceStart{w.encodedOrPlain(c.file).Source, length}, nil) // the file's own chunks report any failure
			return nil
		})
		if err != nil {
			return err
		}
		candidates = slices.DeleteFunc(group(candidates), func(c candidate) bool { return c.first == c.file })
		err = parallel.For(ctx, w.Threads, len(candidates), func(n int) error {
			c := &candidates[n]
			c.equal, _ = content.EqualSources(w.encodedOrPlain(c.first).Source, w.encodedOrPlain(c.file).Source)
			return nil
		})
		if err != nil {
			return err
		}
		for _, c := range candidates {
			if c.equal {
				w.duplicates.originalOfLarge[c.file] = c.first
			}
		}
		candidates = slices.DeleteFunc(candidates, func(c candidate) bool { return c.equal })
	}
	return nil
}

// A candidate is a large file that may be a duplicate or an original.
type candidate struct {
	signature
	file, first int // first is the earliest file with the same signature
	equal       bool
}

type signature struct {
	identity
	crc uint32
}

// group sets each candidate's first, and drops those that are like no other.
func group(candidates []candidate) []candidate {
	alike := map[signature][]int{}
	for n, c := range candidates {
		alike[c.signature] = append(alike[c.signature], c.file)
		candidates[n].first = alike[c.signature][0]
	}
	return slices.DeleteFunc(candidates, func(c candidate) bool { return len(alike[c.signature]) == 1 })
}

// A sourceStart gives the first bytes of a source.
type sourceStart struct {
	source formats.Source
	length int64
}

func (s sourceStart) Open() (io.ReadCloser, error) {
	reader, err := s.source.Open()
	return struct {
		io.Reader
		io.Closer
	}{io.LimitReader(reader, s.length), reader}, err
}
