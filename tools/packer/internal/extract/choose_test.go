package extract

import (
	"fmt"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/fixture/game"
)

// numbered is an archive that has only entries.
type numbered struct {
	archive.Archive
	count int
}

func numberedPath(i int) string { return fmt.Sprintf("set%d/%d.png", i/100, i) }

func (a numbered) Entries() []archive.Entry {
	entries := make([]archive.Entry, a.count)
	for i := range entries {
		entries[i].File = formats.File{Path: numberedPath(i)}
	}
	return entries
}

// chooseEveryHundredth names each such entry by its path, as a script would.
func chooseEveryHundredth(t testing.TB, count int) {
	var names []string
	for i := 0; i < count; i += 100 {
		names = append(names, numberedPath(i))
	}
	choice, err := NewChoice(names, nil)
	game.Must(t, err)
	chosen, err := choice.From(numbered{count: count}, "a.fores")
	if err != nil || len(chosen) != len(names) {
		t.Fatalf("%d entries, want %d: %v", len(chosen), len(names), err)
	}
	for i, name := range names {
		if chosen[i].Path != name {
			t.Fatalf("got %s, want %s", chosen[i].Path, name)
		}
	}
}

func TestManyLiteralNames(t *testing.T) { chooseEveryHundredth(t, 20_000) }

func BenchmarkLiteralNames(b *testing.B) {
	for _, count := range []int{20_000, 200_000} {
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				chooseEveryHundredth(b, count)
			}
		})
	}
}
