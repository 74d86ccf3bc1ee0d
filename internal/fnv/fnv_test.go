package fnv

import (
	"bytes"
	"encoding"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"testing"
)

// prefixSums returns what hash/fnv, started at h, gives for each prefix of b.
func prefixSums(t *testing.T, h uint64, b []byte) []uint64 {
	t.Helper()
	reference := fnv.New64a()
	state := binary.BigEndian.AppendUint64([]byte("fnv\x04"), h)
	if err := reference.(encoding.BinaryUnmarshaler).UnmarshalBinary(state); err != nil {
		t.Fatal(err)
	}
	sums := []uint64{h}
	for i := range b {
		_, _ = reference.Write(b[i : i+1])
		sums = append(sums, reference.Sum64())
	}
	return sums
}

// checkHashes compares Update and SumEach with hash/fnv, on whichever path they take.
func checkHashes(t *testing.T) {
	t.Helper()
	check := func(what string, h uint64, b []byte, lengthStep int) {
		want := prefixSums(t, h, b)
		for n := len(b); n >= 0; n -= lengthStep {
			if got := Update(h, b[:n]); got != want[n] {
				t.Fatalf("%s, %d bytes from %#x: got %#x, want %#x", what, n, h, got, want[n])
			}
		}
	}
	data := noise(1 << 18)
	check("long", Start, data, 65_521)
	check("every length", Start, data[:9000], 1)
	for offset := range 128 {
		check(fmt.Sprint("offset ", offset), Start, data[offset:][:5120], 731)
	}
	for low := range 256 {
		h := binary.LittleEndian.Uint64(data[8*low:])<<8 | uint64(low)
		check("every low byte", h, data[:4700], 1171)
		check("one value", h, bytes.Repeat([]byte{byte(low * 7)}, 1024), 512)
	}
	check("zero state", 0, data[:5000], 1000)
	check("full state", 1<<64-1, data[:5000], 1000)

	random := rand.New(rand.NewPCG(1, 2))
	for count := range 100 {
		inputs, sums := make([][]byte, count), make([]uint64, count)
		for i := range inputs {
			inputs[i] = data[random.IntN(1000):][:random.IntN(1<<random.IntN(11))]
		}
		SumEach(sums, inputs)
		for i, b := range inputs {
			if want := prefixSums(t, Start, b)[len(b)]; sums[i] != want {
				t.Fatalf("input %d of %d: got %#x, want %#x", i, count, sums[i], want)
			}
		}
	}
}

func TestEqualsStandardLibrary(t *testing.T) { checkHashes(t) }

func TestSum(t *testing.T) {
	if got := Sum([]byte("foobar")); got != 0x85944171f73967e8 {
		t.Errorf("got %#x", got)
	}
}

func TestInputStaysOnTheStack(t *testing.T) {
	if n := testing.AllocsPerRun(10, func() { Sum(make([]byte, 1000)) }); n != 0 {
		t.Errorf("%v allocations", n)
	}
}

func BenchmarkUpdate(b *testing.B) {
	for _, size := range []int{100, 200, 500, 1000, 3000, 10_000, 1 << 20} {
		data := noise(size)
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.SetBytes(int64(size))
			h := Start
			for b.Loop() {
				h = Update(h, data)
			}
		})
	}
}

func BenchmarkSumEach(b *testing.B) {
	data, inputs, total := noise(10_000), make([][]byte, 64), 0
	for i := range inputs {
		inputs[i] = data[:500+i*7919%9500]
		total += len(inputs[i])
	}
	sums := make([]uint64, len(inputs))
	b.SetBytes(int64(total))
	for b.Loop() {
		SumEach(sums, inputs)
	}
}

// noise is not taken from package fixture, which on Windows imports this one.
func noise(size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	return data
}
