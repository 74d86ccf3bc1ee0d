package delta

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/bits"

	"github.com/rules-pak/rules_pak/internal/content"
)

const (
	hashWindow   = 32 // the bytes that a hash depends on, and so the shortest match
	maxTableBits = 22
	checkBits    = 20 // of a slot, beside an offset
	batchSize    = 4 << 20
)

func roll(hash uint64, b byte) uint64 { return hash<<(64/hashWindow) + gear[b] }

// A matcher turns the bytes that are written to it into steps: new bytes, then a
// copy from the old files.
//
// It notes where the old files have anchors, which are places whose hash starts
// with zeros, and looks up the anchors of the new bytes. With more old bytes it
// asks for more zeros, so its table has a bounded size.
type matcher struct {
	old       *joined
	table     []uint64
	tableBits int
	anchorMax uint64

	out     io.Writer
	batch   []byte
	compare []byte
	// copyEnd is where the last copy ends in the old bytes, and skipped counts
	// the new bytes since.
	copyEnd, skipped int64
}

// newMatcher looks for matches in those of the old files whose numbers are given.
func newMatcher(out io.Writer, old *joined, sources []int) (*matcher, error) {
	var size int64
	for _, i := range sources {
		size += old.files[i].Size
	}
	const densest = 4 // one anchor in 16 bytes
	sizeBits := bits.Len64(uint64(size))
	zeros := max(densest, sizeBits+1-maxTableBits)
	m := &matcher{old: old, tableBits: max(8, sizeBits+1-zeros), anchorMax: 1 << (64 - zeros), out: out, compare: make([]byte, 256<<10)}
	m.table = make([]uint64, 1<<m.tableBits)
	for _, i := range sources {
		if err := content.Copy(old.ctx, &anchorNoter{m, old.starts[i], 0}, old.files[i].Source, nil); err != nil {
			return nil, err
		}
	}
	return m, nil
}

func (m *matcher) slot(hash uint64) (slot *uint64, check uint64) {
	hash *= 0x9e3779b97f4a7c15 // spreads the bits, as an anchor's first ones are zero
	return &m.table[hash>>(64-m.tableBits)], hash >> (64 - maxTableBits - checkBits) & (1<<checkBits - 1)
}

type anchorNoter struct {
	*matcher
	offset int64
	hash   uint64
}

func (n *anchorNoter) Write(data []byte) (int, error) {
	hash := n.hash
	for i, b := range data {
		if hash = roll(hash, b); hash < n.anchorMax {
			slot, check := n.slot(hash)
			*slot = uint64(n.offset+int64(i)+1)<<checkBits | check
		}
	}
	n.hash, n.offset = hash, n.offset+int64(len(data))
	return len(data), nil
}

func (m *matcher) Write(data []byte) (int, error) {
	if m.batch = append(m.batch, data...); len(m.batch) < batchSize {
		return len(data), nil
	}
	return len(data), m.flush()
}

// flush writes the steps for the batch.
func (m *matcher) flush() error {
	data := m.batch
	m.batch = m.batch[:0]
	var hash uint64
	for i := 0; i < len(data); i++ {
		// A match that the end of the last batch cut off needs no anchor.
		resumes := i == hashWindow && m.skipped == 0
		if hash = roll(hash, data[i]); hash >= m.anchorMax && !resumes {
			continue
		}
		slot, check := m.slot(hash)
		if *slot&(1<<checkBits-1) != check && !resumes {
			continue
		}
		// Where bytes were only overwritten, the old ones go on in step. That
		// guess comes first, since the table knows one place of a repeated stretch.
		for _, oldAt := range [...]int64{m.copyEnd + m.skipped + int64(i+1), int64(*slot >> checkBits)} {
			before, after, err := m.extend(data, i+1, oldAt)
			if err != nil {
				return err
			}
			if before+after >= hashWindow {
				if err := m.step(data[:i+1-before], oldAt-int64(before), before+after); err != nil {
					return err
				}
				data, i = data[i+1+after:], -1
				break
			}
		}
	}
	if len(data) == 0 {
		return nil
	}
	return m.step(data, m.copyEnd, 0)
}

// extend counts the equal bytes on both sides of data[at] and the old byte at oldAt.
func (m *matcher) extend(data []byte, at int, oldAt int64) (before, after int, err error) {
	if oldAt > m.old.size() {
		return 0, 0, nil
	}
	// Most matches are short, so the reads start small.
	const firstRead = 256
	for want := firstRead; ; want = min(4*want, len(m.compare)) {
		old := m.compare[:min(int64(want), int64(at-before), oldAt-int64(before))]
		if err := m.old.read(old, oldAt-int64(before+len(old))); err != nil {
			return 0, 0, err
		}
		equal := commonSuffix(old, data[:at-before])
		if before += equal; equal < want {
			break
		}
	}
	for want := firstRead; before > 0; want = min(4*want, len(m.compare)) {
		old := m.compare[:min(int64(want), int64(len(data)-at-after), m.old.size()-oldAt-int64(after))]
		if err := m.old.read(old, oldAt+int64(after)); err != nil {
			return 0, 0, err
		}
		equal := commonPrefix(old, data[at+after:])
		if after += equal; equal < want {
			break
		}
	}
	return before, after, nil
}

func commonPrefix(short, long []byte) (n int) {
	if bytes.HasPrefix(long, short) {
		return len(short)
	}
	for short[n] == long[n] {
		n++
	}
	return n
}

func commonSuffix(short, long []byte) (n int) {
	for n < len(short) && short[len(short)-1-n] == long[len(long)-1-n] {
		n++
	}
	return n
}

func (m *matcher) step(fresh []byte, copyStart int64, copySize int) error {
	head := binary.AppendUvarint(nil, uint64(len(fresh)))
	head = binary.AppendUvarint(head, uint64(copySize))
	head = binary.AppendVarint(head, copyStart-m.copyEnd)
	if m.copyEnd, m.skipped = copyStart+int64(copySize), m.skipped+int64(len(fresh)); copySize > 0 {
		m.skipped = 0
	}
	if _, err := m.out.Write(head); err != nil {
		return err
	}
	_, err := m.out.Write(fresh)
	return err
}
