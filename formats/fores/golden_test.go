package fores_test

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"slices"
	"testing"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/codec"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"github.com/rules-pak/rules_pak/internal/golden"
)

func smallTree() fixture.Tree {
	return fixture.Tree{
		"empty":           nil,
		"maps/island.map": fixture.Prose(1, 700),
		"maps/twin.map":   fixture.Prose(1, 700),
		"maps.txt":        []byte("too short to deflate"),
		"звук/bell.ogg":   fixture.Noise(1, 100),
	}
}

func TestGoldenSmallPacks(t *testing.T) {
	golden.Check(t, "stored.fores", mustWrite(t, smallTree(), fores.Options{}))
	golden.Check(t, "default.fores", mustWrite(t, smallTree(), fores.DefaultOptions()))
}

// largeTree takes every way through the writer.
func largeTree() fixture.Tree {
	const piece = codec.PieceSize
	return fixture.Tree{
		"one piece":             fixture.Prose(1, piece),
		"one byte over":         fixture.Prose(2, piece+1),
		"sampled, small":        fixture.Noise(1, 40_000),
		"sampled, large":        fixture.Noise(2, 2*piece+5),
		"sampled, large, twin":  fixture.Noise(2, 2*piece+5),
		"repeated noise":        bytes.Repeat(fixture.Noise(3, 3000), 30),
		"starts badly":          slices.Concat(fixture.Noise(4, piece), fixture.Prose(3, piece/2)),
		"starts badly, twin":    slices.Concat(fixture.Noise(4, piece), fixture.Prose(3, piece/2)),
		"starts well, and only": slices.Concat(fixture.Prose(4, piece/8), fixture.Noise(5, 3*piece)),
		"noise in the middle":   slices.Concat(fixture.Prose(5, piece), fixture.Noise(6, piece), fixture.Prose(6, 100)),
	}
}

// The pack is too large to check in, so its listing and its sum stand for it.
func TestGoldenLargePack(t *testing.T) {
	tree := largeTree()
	var first []byte
	for _, threads := range []int{1, 2, 8} {
		options := fores.DefaultOptions()
		options.Threads = threads
		pack := mustWrite(t, tree, options)
		if first == nil {
			first = pack
		} else if !bytes.Equal(pack, first) {
			t.Errorf("%d threads give other bytes than one", threads)
		}
	}
	checkByTheBook(t, first, tree, fores.DefaultOptions())
	listing := fmt.Appendf(nil, "sha256 %x\n", sha256.Sum256(first))
	for r := range mustRead(t, first).All() {
		listing = fmt.Appendf(listing, "%-22s %-8v %7d of %7d at %d\n", r.Path, r.Codec, r.StoredSize, r.Size, r.Offset)
	}
	golden.Check(t, "large.txt", listing)
}
