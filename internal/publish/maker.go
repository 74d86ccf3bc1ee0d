package publish

import (
	"context"
	"crypto/sha256"
	"errors"
	"io"
	"sync"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/codec"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/site"
)

// These say how many bytes a player's machine handles in the time that it
// downloads one. They are for 50 Mbit/s and two cores.
const writtenPerByte, decodedPerByte = 80, 50

var compressedPerByte = [codec.MaxLevel + 1]int64{80, 50, 50, 50, 30, 30, 30, 12, 5, 1}

// A maker makes deltas from one earlier release, or from nothing.
type maker struct {
	*publisher
	// ids has those of the pool's files. It is nil for bundles.
	ids  map[*delta.Old]content.Sum
	pool *delta.Pool
	// poolLock is held while entries are looked up, which hashes some of the pool's.
	poolLock sync.Mutex
}

func (m *maker) isBundling() bool { return m.ids == nil }

// A draft is a delta that is staged and not listed yet.
type draft struct {
	site.Delta
	staged string
	// compressing is the share of the work that taking the archives whole would spare.
	compressing int64
	// isLoose is set if it gives a pack the right contents, and perhaps other bytes.
	isLoose bool
}

// best returns nil if fetching the files is as quick as any delta.
func (m *maker) best(ctx context.Context, files []*file) (*site.Delta, error) {
	d, err := m.write(ctx, files, true)
	if err == nil && d != nil && !m.isBundling() && d.compressing > 0 && d.Size+d.compressing > d.Added && len(files) == 1 && files[0].Contents.IsZero() {
		// Players would wait longer for their compressor than for the compressed entries.
		var whole *draft
		if whole, err = m.write(ctx, files, false); whole != nil && whole.Price() < d.Price() {
			d = whole
		}
	}
	if d == nil || err != nil {
		return nil, err
	}
	var price int64
	for _, f := range files {
		price += f.Price()
	}
	// A bundle doubles what the site holds, and so must also save a twentieth of the bytes.
	if d.Price() >= price || len(d.From) == 0 && (d.isLoose || d.Blob.Price() > price-price/20) {
		return nil, m.store.Remove(d.staged)
	}
	m.store.adopt(d.staged, d.Name())
	return &d.Delta, nil
}

// write returns nil if the change is too large for a delta.
func (m *maker) write(ctx context.Context, files []*file, looksInside bool) (*draft, error) {
	scratchName := m.store.temp()
	scratch, err := m.store.Create(scratchName)
	if err != nil {
		return nil, err
	}
	defer func() { _ = errors.Join(scratch.Close(), m.store.Remove(scratchName)) }() // or it goes with the staging folder
	d, change := &draft{Delta: site.Delta{Number: m.Number}, staged: m.store.temp()}, m.pool.NewChange()
	needsCompressor := false
	for _, f := range files {
		isExact, err := m.add(ctx, change, f, looksInside, scratch)
		if err != nil {
			return nil, err
		}
		d.isLoose = d.isLoose || !isExact && !f.Contents.IsZero() && !m.isBundling()
		d.To, d.Work, needsCompressor = append(d.To, f.ID()), d.Work+f.Size/writtenPerByte, needsCompressor || isExact
	}
	var summary delta.Summary
	hash := sha256.New()
	err = m.store.Write(d.staged, func(out disk.File) (err error) {
		to := io.NewOffsetWriter(out, 0)
		summary, err = change.Write(ctx, io.MultiWriter(to, hash), scratch, m.work.Threads)
		d.Size, _ = to.Seek(0, io.SeekCurrent) // cannot fail
		return err
	})
	if errors.Is(err, formats.ErrTooLarge) || err == nil && !summary.IsWithinLimit(d.Size) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	d.SHA256, d.Scratch, d.Added = content.Sum(hash.Sum(nil)), summary.Scratch, summary.Added
	for _, source := range summary.Sources {
		d.From = append(d.From, m.ids[source])
	}
	for level, size := range summary.Compressed {
		if d.compressing += size / compressedPerByte[level]; size > 0 && needsCompressor {
			d.Compressor = delta.Compressor()
		}
	}
	// Nobody notices a twentieth of a second, and an update's few bytes are worth that.
	const unnoticed = 300 << 10
	if !m.isBundling() {
		d.compressing = max(d.compressing-unnoticed, 0)
	}
	d.Work += d.Scratch/decodedPerByte + d.compressing
	return d, nil
}

// add makes a file a target: by its entries if they will do, and else whole. It
// reports whether a player has to get its very bytes from them.
func (m *maker) add(ctx context.Context, change *delta.Change, f *file, looksInside bool, scratch formats.Output) (isExact bool, err error) {
	if !m.isBundling() {
		m.poolLock.Lock()
		defer m.poolLock.Unlock()
	}
	// A smaller archive arrives in a moment as it is.
	const leastRepacked = 1 << 20
	path := m.store.path(f.Blob)
	if looksInside && (f.Unpacked > 0 || !f.Contents.IsZero()) && (!m.isBundling() || f.Size >= leastRepacked) {
		if f.inside == nil {
			if err := f.lookInside(ctx, gamedir.Location{Base: path}, m.work.Threads); err != nil {
				return false, err
			}
		}
		// A new player gets a pack's very bytes too, since patches from elsewhere fit no others.
		isExact = m.isBundling() || f.Contents.IsZero()
		if f.inside != nil && (!m.isBundling() || f.Unpacked > f.Size) {
			if added, err := change.Add(ctx, delta.Target{Name: f.Name, Part: f.Part, View: f.inside}, isExact, scratch, m.work.Threads); added || err != nil {
				return isExact, err
			}
		}
	}
	_, err = change.Add(ctx, delta.Target{Name: f.Name, Part: f.Part, View: delta.Whole(path, f.Size, f.SHA256)}, true, scratch, m.work.Threads)
	return false, err
}
