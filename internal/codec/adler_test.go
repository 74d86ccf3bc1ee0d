package codec

import (
	"hash/adler32"
	"testing"

	"github.com/rules-pak/rules_pak/internal/fixture"
)

func TestAdler(t *testing.T) {
	for _, data := range [][]byte{fixture.Noise(1, PieceSize), repeated([]byte{0xff}, PieceSize), make([]byte, PieceSize)} {
		for n := 0; n < len(data); n += 1 + n/100 {
			b := data[len(data)-n:]
			want := adler32.Checksum(b)
			if got := Adler(b); got != want {
				t.Fatalf("%d bytes: got %#x, want %#x", n, got, want)
			}
			if got := CombineAdler(Adler(b[:n/3]), Adler(b[n/3:]), int64(n-n/3)); got != want {
				t.Fatalf("%d bytes in two parts: got %#x, want %#x", n, got, want)
			}
		}
	}
}

func TestCombineAdlerPast4GiB(t *testing.T) {
	// Each zero adds the unchanged low half to the high half.
	const zeros = 5 << 30
	first := Adler([]byte("sword"))
	want := uint32((uint64(first>>16)+zeros*uint64(first&0xffff))%adlerModulus)<<16 | first&0xffff
	if got := CombineAdler(first, zeros%adlerModulus<<16|1, zeros); got != want {
		t.Errorf("got %#x, want %#x", got, want)
	}
}

func BenchmarkAdler(b *testing.B) {
	data := fixture.Noise(1, PieceSize)
	b.SetBytes(PieceSize)
	for b.Loop() {
		Adler(data)
	}
}
