package compare

import (
	"bufio"
	"context"
	"encoding/binary"
	"hash/crc32"
	"io"
	"sync"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/codec"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/fnv"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

// A PatchSize is how many bytes "packer patch" would write.
type PatchSize struct {
	Bytes int64
	// IsEstimate is set if a side is not a .fores, and would have to be packed first.
	IsEstimate bool
}

// SizeOfPatch returns the size of the patch that makes changes, which are those
// from before to after. It returns nil where no patch can do that.
func SizeOfPatch(ctx context.Context, before, after Side, changes []Change, work formats.Work) (*PatchSize, error) {
	from, to := archive.PairOf(before.Archive), archive.PairOf(after.Archive)
	switch {
	case before.Archive != nil && from == nil, to != nil && to.Patch().Damage != nil:
		return nil, nil
	case len(changes) == 0:
		return &PatchSize{}, nil
	case from == nil || to == nil:
		const headerAndFooter = 32 + 80
		payloads, err := estimatePayloads(ctx, before.files, changes, work)
		if err != nil {
			return nil, err
		}
		return &PatchSize{headerAndFooter + payloads + estimateCatalog(after.files), true}, nil
	}
	options := fores.DefaultPatchOptions()
	options.Threads = work.Threads
	plan, err := fores.PlanPatch(ctx, from.Reader, to.Reader, options)
	if err != nil {
		return nil, err
	}
	return &PatchSize{Bytes: plan.WriteSize()}, nil
}

// estimatePayloads adds up the deflated sizes of the contents that are new.
func estimatePayloads(ctx context.Context, before fileList, changes []Change, work formats.Work) (int64, error) {
	var mu sync.Mutex
	stored, sizes := map[fingerprint]int64{}, map[int64]bool{}
	err := parallel.For(ctx, work.Threads, len(changes), func(i int) error {
		if changes[i].Kind != Added && changes[i].Kind != Changed {
			return nil
		}
		file, crc, m := changes[i].New, crc32.NewIEEE(), new(meter)
		err := content.Copy(ctx, io.MultiWriter(m, crc), file.Source, nil)
		mu.Lock()
		defer mu.Unlock()
		stored[fingerprint{file.Size, crc.Sum32()}], sizes[file.Size] = m.storedSize(), true
		return err
	})
	if err != nil {
		return 0, err
	}
	err = parallel.For(ctx, work.Threads, before.len, func(i int) error {
		file := before.at(i)
		if !sizes[file.Size] {
			return nil
		}
		crc, err := content.CRC(ctx, file.Source, nil)
		mu.Lock()
		defer mu.Unlock()
		delete(stored, fingerprint{file.Size, crc})
		return err
	})
	var total int64
	for _, size := range stored {
		total += size
	}
	return total, err
}

// estimateCatalog deflates a stand-in for the catalog of files, with the true
// paths and sizes, and numbers as varied as the true hashes and offsets.
func estimateCatalog(files fileList) int64 {
	const recordSize = 48
	m := new(meter)
	out := bufio.NewWriterSize(m, codec.PieceSize)
	pathOffset, offset := uint64(files.len)*recordSize, uint64(0)
	for i := range files.len {
		file := files.at(i)
		length, size := uint64(len(file.Path)), uint64(file.Size)
		for _, field := range [...]uint64{pathOffset | length<<32, offset, size, size, 0, fnv.Sum([]byte(file.Path))} {
			_, _ = out.Write(binary.LittleEndian.AppendUint64(out.AvailableBuffer(), field)) // a meter takes all
		}
		pathOffset, offset = pathOffset+length, offset+size
	}
	for i := range files.len {
		_, _ = out.WriteString(files.at(i).Path)
	}
	_ = out.Flush()
	return m.storedSize()
}

var compression = codec.Compression(fores.DefaultCompression())

// A meter deflates each write as one piece, and keeps only the sizes.
type meter struct {
	size, deflated int64
	blocks         []byte
}

func (m *meter) Write(piece []byte) (int, error) {
	var tried bool
	if m.blocks, tried = compression.TryPiece(m.blocks[:0], nil, piece, true); !tried {
		m.deflated += int64(len(piece))
	}
	m.size, m.deflated = m.size+int64(len(piece)), m.deflated+int64(len(m.blocks))
	return len(piece), nil
}

func (m *meter) storedSize() int64 {
	if stream := m.deflated + codec.Overhead; compression.Pays(stream, m.size) {
		return stream
	}
	return m.size
}
