package pipeline

import (
	"bytes"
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

// Twins are files with equal bytes. They are looked for twice. Before a file is
// deflated, finding a twin only saves work, so the search may miss one. When it
// is committed with [Format.Share], the search is exact and decides the bytes.
type twins struct {
	ofLarge map[int]int // the earlier file that a large one equals

	mu    sync.Mutex
	first map[uint32]int32 // the earliest file that has claimed a key

	// Checksums are easy to make collide. A file that differs from the first
	// with its key is listed here, so that it is never compared with many.
	colliding map[collision]int
}

const noTwin = -1

func (w *writer) key(i int) uint32 {
	sum := w.payloads[i].Sum
	return uint32(sum^sum>>32) + uint32(w.files[i].Size)
}

// claim makes file i known by its sum, and returns the earliest file so far that may equal it.
func (w *writer) claim(i int) int {
	if w.files[i].Size == 0 || !w.Share && (w.Level == 0 || w.linked[i]) {
		return i
	}
	key := w.key(i)
	w.twins.mu.Lock()
	defer w.twins.mu.Unlock()
	if first, claimed := w.twins.first[key]; claimed && int(first) <= i {
		return int(first)
	}
	w.twins.first[key] = int32(i)
	return i
}

// isTwin reports whether file i, which holds data, would be encoded just as first is.
func (w *writer) isTwin(first, i int, data []byte) bool {
	if first == i || w.linked[first] || w.files[first].Size != w.files[i].Size {
		return false
	}
	equal, _ := content.EqualSources(w.files[first].Source, inMemory(data)) // first's own chunk reports any failure
	return equal
}

func inMemory(data []byte) section {
	return section{io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))}
}

// mayShare reports whether share has anything to compare file i with. By the
// time that i is committed, all files before it have made their claims.
func (w *writer) mayShare(i int) bool { return w.Share && w.claim(i) != i }

// share points file i at the earliest payload that equals stored, its own.
func (w *writer) share(ctx context.Context, i int, stored content.Source) (shared bool, err error) {
	earlier := w.claim(i)
	if shared, err = w.isStoredAlike(earlier, i, stored); !shared && err == nil {
		hash := sha256.New()
		if err := content.Copy(ctx, hash, stored, nil); err != nil {
			return false, err
		}
		key := collision{[sha256.Size]byte(hash.Sum(nil)), w.identity(i)}
		if earlier, shared = w.twins.colliding[key]; !shared {
			w.twins.colliding[key] = i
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

// findLargeTwins runs before all else, as a large file is deflated and written
// before its sum is known. It reads only files whose size another has too.
func (w *writer) findLargeTwins(ctx context.Context) error {
	if !w.Share && w.Level == 0 {
		return nil
	}
	var suspects []suspect
	for i := range w.files {
		if w.inputSize(i) > codec.PieceSize && (w.Share || !w.linked[i]) {
			suspects = append(suspects, suspect{file: i, likeness: likeness{identity: w.identity(i)}})
		}
	}
	// The start tells most files apart. Those that it does not, and that then
	// prove unequal, get another chance by all of their bytes.
	for _, length := range []int64{16 << 10, math.MaxInt64} {
		suspects = group(suspects)
		err := parallel.For(ctx, w.Threads, len(suspects), func(n int) error {
			s := &suspects[n]
			s.crc, _ = content.CRC(ctx, head{w.encodedOrPlain(s.file).Source, length}, nil) // the file's own chunks report any failure
			return nil
		})
		if err != nil {
			return err
		}
		suspects = slices.DeleteFunc(group(suspects), func(s suspect) bool { return s.first == s.file })
		err = parallel.For(ctx, w.Threads, len(suspects), func(n int) error {
			s := &suspects[n]
			s.equal, _ = content.EqualSources(w.encodedOrPlain(s.first).Source, w.encodedOrPlain(s.file).Source)
			return nil
		})
		if err != nil {
			return err
		}
		for _, s := range suspects {
			if s.equal {
				w.twins.ofLarge[s.file] = s.first
			}
		}
		suspects = slices.DeleteFunc(suspects, func(s suspect) bool { return s.equal })
	}
	return nil
}

// A suspect is a large file that may have a twin.
type suspect struct {
	likeness
	file, first int // first is the earliest file with the same likeness
	equal       bool
}

type likeness struct {
	identity
	crc uint32
}

// group sets each suspect's first, and drops those that are like no other.
func group(suspects []suspect) []suspect {
	alike := map[likeness][]int{}
	for n, s := range suspects {
		alike[s.likeness] = append(alike[s.likeness], s.file)
		suspects[n].first = alike[s.likeness][0]
	}
	return slices.DeleteFunc(suspects, func(s suspect) bool { return len(alike[s.likeness]) == 1 })
}

// A head is the start of a source.
type head struct {
	source formats.Source
	length int64
}

func (h head) Open() (io.ReadCloser, error) {
	reader, err := h.source.Open()
	return struct {
		io.Reader
		io.Closer
	}{io.LimitReader(reader, h.length), reader}, err
}
