package codec

import (
	"bytes"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rules-pak/rules_pak/internal/fixture"
)

func repeated(pattern []byte, n int) []byte {
	return bytes.Repeat(pattern, n/len(pattern)+1)[:n]
}

// narrowed returns noise that uses only so many byte values.
func narrowed(seed byte, n int, values uint32) []byte {
	random := rand.New(rand.NewPCG(uint64(seed), 1))
	b := make([]byte, n)
	for i := range b {
		b[i] = byte(random.Uint32N(values))
	}
	return b
}

// kinds holds data that deflates well, each in its own way.
var kinds = map[string]func(seed byte, n int) []byte{
	"prose":        fixture.Prose,
	"padding":      func(seed byte, n int) []byte { return repeated([]byte{seed}, n) },
	"few values":   func(seed byte, n int) []byte { return narrowed(seed, n, 16) },
	"short period": func(seed byte, n int) []byte { return repeated(fixture.Noise(seed, 300), n) },
	"long period":  func(seed byte, n int) []byte { return repeated(fixture.Noise(seed, min(n/3, 30_000)), n) },
	"ramp": func(seed byte, n int) []byte {
		b := make([]byte, n)
		for i := range b {
			b[i] = seed + byte(i)
		}
		return b
	},
	"shuffled words": func(seed byte, n int) []byte {
		words := fixture.Noise(seed, 4*256)
		var b []byte
		for _, i := range fixture.Noise(seed+1, n/4) {
			b = append(b, words[4*int(i):][:4]...)
		}
		return b
	},
}

func isTried(data []byte, level, minGain int) bool {
	_, hopeful := Compression{level, minGain}.Sample(data)
	return hopeful
}

// Only a file that would barely reach the gain may be passed over.
func TestSamplingCostsNoRealGain(t *testing.T) {
	for name, kind := range kinds {
		gainful := 0
		for seed, size := range []int{1500, 4000, 9000, 20_000, 70_000, 300_000, PieceSize} {
			for _, percent := range []int{9, 15, 30, 100} {
				part := kind(byte(seed), size*percent/100)
				around := fixture.Noise(byte(100+seed), size-len(part))
				for _, at := range []int{0, len(around) / 3, len(around)} {
					data := slices.Insert(slices.Clone(around), at, part...)
					deflated := Overhead + len(appendPiece(6, nil, nil, data, true))
					if deflated >= size-size*7/100 {
						continue
					}
					gainful++
					if !isTried(data, 6, 5) {
						t.Errorf("%d%% %s at %d: passed over, but %d bytes deflate to %d", percent, name, at, size, deflated)
					}
				}
			}
		}
		if gainful < 21 {
			t.Errorf("%s: only %d cases deflate", name, gainful)
		}
	}
}

func TestSamplingPassesOverNoise(t *testing.T) {
	for seed, size := range []int{2000, 5000, 20_000, 100_000, PieceSize} {
		for _, level := range []int{1, 6, 9} {
			if isTried(fixture.Noise(byte(seed), size), level, 5) {
				t.Errorf("level %d tries %d bytes of noise", level, size)
			}
		}
	}
}

// As in small PNGs and in Ogg, whose headers repeat and whose bytes are a little uneven.
func TestSamplingPassesOverSmallGains(t *testing.T) {
	for seed, size := range []int{600, 2000, 5000, 20_000, 100_000, PieceSize} {
		data := narrowed(byte(seed), size, 220)
		for at := 0; at+8 < size; at += 1500 {
			clear(data[at : at+8])
		}
		if isTried(data, 6, 5) {
			t.Errorf("%d bytes are tried, and deflate to %d", size, deflatedSize(6, nil, data))
		}
	}
}

func TestEachKindOfDataGetsItsMethod(t *testing.T) {
	const size = 100_000
	var numbers []byte
	for _, n := range fixture.Noise(1, size/4) {
		numbers = append(numbers, n%64, 0, 0, 0)
	}
	for want, data := range map[method][]byte{
		huffmanOnly:   narrowed(1, size, 100),
		sparseMatches: repeated(fixture.Noise(1, 20_000), size),
		denseMatches:  numbers,
		bestMatches:   fixture.Prose(1, size),
	} {
		if got := (Compression{6, 5}).chooseMethod(data); got != want {
			t.Errorf("got method %d, want %d", got, want)
		}
	}
}

func TestSamplingAtItsEdges(t *testing.T) {
	const size = 100_000
	var tables []byte
	for random := rand.New(rand.NewPCG(1, 1)); len(tables) < size; {
		for _, value := range random.Perm(256) {
			tables = append(tables, byte(value))
		}
	}
	tests := []struct {
		name           string
		data           []byte
		level, minGain int
		want           bool
	}{
		{"level 0 stores", fixture.Prose(1, size), 0, 5, false},
		{"nothing gains everything", fixture.Prose(1, size), 6, 100, false},
		{"skew after shuffled tables", append(tables, narrowed(1, size, 120)...), 6, 5, true},
		{"any gain", fixture.Noise(1, size), 6, 0, true},
		{"1.5% gain is not 5%", narrowed(1, size, 235), 6, 5, false},
		{"1.5% gain is 1%", narrowed(1, size, 235), 6, 1, true},
		{"3.5% gain is 3%", narrowed(1, size, 210), 6, 3, true},
		{"a poor piece of a file that may gain 50%", narrowed(1, size, 150), 6, 50, true},
	}
	for _, test := range tests {
		if got := isTried(test.data, test.level, test.minGain); got != test.want {
			t.Errorf("%s: got %v", test.name, got)
		}
	}
}

func BenchmarkSample(b *testing.B) {
	data := fixture.Noise(1, PieceSize)
	b.SetBytes(PieceSize)
	for b.Loop() {
		isTried(data, 6, 5)
	}
}
