package delta

import (
	"context"
	"encoding/binary"
	"io"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/codec"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/differ"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

// A Target is a file that a delta makes. All its entries must have been hashed.
type Target struct {
	Name, Part string
	*View
	// Level is that at which players compress the entries that they do not copy as they are stored.
	Level int
}

// A Change says where each entry of some new files comes from.
type Change struct {
	pool    *Pool
	targets []Target
	// origins has for each target and entry an old or earlier entry with the same
	// bytes. It is zero for an entry that is fresh, and those are listed in fresh.
	origins, fresh [][]entry
}

// NewChange starts a change with no targets.
func (p *Pool) NewChange() *Change { return &Change{pool: p} }

// Add makes a file a target of the change, if its entries will do: for exact, a
// player must get its very bytes from them. It finds the level, with scratch.
func (c *Change) Add(ctx context.Context, t Target, exact bool, scratch formats.Output, threads int) (added bool, err error) {
	origins, err := c.pool.findEqual(ctx, &t, threads)
	if err != nil {
		return false, err
	}
	if t.Format != "" {
		if t.Level, added, err = findLevel(ctx, t.View, origins, exact, scratch, threads); !added {
			return false, err
		}
	}
	var fresh []entry
	first := map[content.Sum]entry{}
	for i := range origins {
		if origins[i].view != nil || t.Entries[i].IsDir {
			continue
		}
		if origins[i] = first[t.sums[i]]; origins[i].view == nil {
			first[t.sums[i]], fresh = entry{t.View, i}, append(fresh, entry{t.View, i})
		}
	}
	c.targets, c.origins, c.fresh = append(c.targets, t), append(c.origins, origins), append(c.fresh, fresh)
	return true, nil
}

// A Summary tells what applying a delta takes.
type Summary struct {
	// Sources are the old files that it needs, in the order in which [Apply] takes them.
	Sources []*Old
	// Scratch is the size that the scratch file reaches.
	Scratch int64
	// Added is the stored size of the entries that no target keeps from its
	// predecessor, and Compressed the size of those that are compressed anew, by level.
	Added      int64
	Compressed [codec.MaxLevel + 1]int64

	oldSize, madeSize int64
}

// IsWithinLimit reports whether [Apply] takes a delta of this size that makes so much.
func (s *Summary) IsWithinLimit(deltaSize int64) bool {
	return s.madeSize <= mostMade(s.oldSize, deltaSize)
}

// Write writes the delta. If there is more of the change than a delta can hold,
// the error wraps [formats.ErrTooLarge].
func (c *Change) Write(ctx context.Context, out io.Writer, scratch Scratch, threads int) (Summary, error) {
	kept := map[entry]bool{}
	for _, origins := range c.origins {
		for _, origin := range origins {
			kept[origin] = true
		}
	}
	var s stream
	defer s.close()
	similar := c.pool.findSimilar(c.targets, c.fresh, kept)
	for _, e := range similar {
		s.add(e.get())
	}
	known := s.size
	for _, fresh := range c.fresh {
		for _, e := range fresh {
			s.add(e.get())
		}
	}
	if err := s.open(ctx, scratch, 0, threads); err != nil {
		return Summary{}, err
	}
	if _, err := io.WriteString(out, magic); err != nil {
		return Summary{}, err
	}
	r := recipe{Change: c, similar: similar, isRead: make([]bool, len(similar))}
	jobs := [...]func() error{
		func() error {
			return differ.Encode(ctx, out, &s, known, s.size, threads, func(copied differ.Span) {
				for i := s.partAt(copied.Start); i < len(similar) && s.parts[i].start < copied.End; i++ {
					r.isRead[i] = true
				}
			})
		},
		func() (err error) {
			r.seal, err = content.SumOf(ctx, content.NewSection(&s, known, s.size-known))
			return err
		},
	}
	if err := parallel.For(ctx, threads, len(jobs), func(i int) error { return jobs[i]() }); err != nil {
		return Summary{}, err
	}
	text, err := r.encode()
	if err == nil {
		_, err = out.Write(binary.LittleEndian.AppendUint32(text, uint32(len(text))))
	}
	r.Scratch += s.size - known
	return r.Summary, err
}
