package codec

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"testing"
	"testing/iotest"

	"github.com/rules-pak/rules_pak/internal/fixture"
)

// stream joins pieces of the given size into a zlib stream, storing every third.
func stream(level int, data []byte, pieceSize int) []byte {
	out := AppendHeader(nil, level)
	adler := uint32(AdlerStart)
	for at, last := 0, false; !last; at += pieceSize {
		piece := data[at:min(at+pieceSize, len(data))]
		last = at+pieceSize >= len(data)
		if at/pieceSize%3 == 2 {
			out = AppendStored(out, piece, last)
		} else {
			out, _ = Compression{Level: level}.TryPiece(out, data[max(0, at-WindowSize):at], piece, last)
		}
		adler = CombineAdler(adler, Adler(piece), int64(len(piece)))
	}
	return binary.BigEndian.AppendUint32(out, adler)
}

func TestStandardLibraryReadsJoinedPieces(t *testing.T) {
	data := slices.Concat(fixture.Prose(1, 150_000), fixture.Noise(1, 80_000), make([]byte, 70_000), fixture.Prose(1, 50_000))
	for level := 1; level <= 9; level++ {
		for _, size := range []int{0, 1, 100, 70_000, 70_001, 210_000, len(data)} {
			r, err := zlib.NewReader(bytes.NewReader(stream(level, data[:size], 70_000)))
			if err != nil {
				t.Fatal(err)
			}
			if got, err := io.ReadAll(r); err != nil || !bytes.Equal(got, data[:size]) {
				t.Errorf("level %d: %d bytes came back as %d, %v", level, size, len(got), err)
			}
		}
	}
}

func TestStoredSize(t *testing.T) {
	for _, n := range []int{0, 1, maxStoredBlock, maxStoredBlock + 1, 2 * maxStoredBlock, PieceSize} {
		if got, want := StoredSize(n), len(AppendStored(nil, make([]byte, n), true)); got != want {
			t.Errorf("StoredSize(%d) = %d, want %d", n, got, want)
		}
	}
}

// decodeBothWays returns the errors of Decode and NewReader, having checked any result against want.
func decodeBothWays(t *testing.T, src, want []byte) []error {
	t.Helper()
	whole := make([]byte, len(want))
	wholeErr := Decode(whole, src)
	r := NewReader(iotest.HalfReader(bytes.NewReader(src)))
	streamed, streamedErr := io.ReadAll(r)
	if wholeErr == nil && !bytes.Equal(whole, want) || streamedErr == nil && !bytes.Equal(streamed, want) {
		t.Error("wrong bytes and no error")
	}
	return []error{wholeErr, errors.Join(streamedErr, r.Close())}
}

func TestDecodesGoodStreams(t *testing.T) {
	for _, size := range []int{0, 1, 5000, 400_000} {
		data := fixture.Prose(2, size)
		var foreign bytes.Buffer
		w := zlib.NewWriter(&foreign)
		if _, err := w.Write(data); err != nil || w.Close() != nil {
			t.Fatal("compress/zlib failed")
		}
		for _, src := range [][]byte{stream(6, data, 100_000), foreign.Bytes()} {
			if err := errors.Join(decodeBothWays(t, src, data)...); err != nil {
				t.Errorf("%d bytes: %v", size, err)
			}
		}
	}
}

func TestRefusesBadStreams(t *testing.T) {
	data := fixture.Prose(3, 900)
	good := stream(6, data, 250)
	bad := map[string][]byte{
		"a byte after the end": append(slices.Clone(good), 0),
		"another checksum":     append(slices.Clone(good[:len(good)-1]), ^good[len(good)-1]),
		"a preset dictionary":  append([]byte{0x78, 0xbb}, good[2:]...),
		"a 64 KiB window":      append([]byte{0x88, 0x1c}, good[2:]...),
		"another method":       append([]byte{0x79, 0x18}, good[2:]...),
		"wrong check bits":     append([]byte{0x78, 0x9d}, good[2:]...),
		"a reserved block":     append([]byte{0x78, 0x9c, 0x07}, good[3:]...),
	}
	for n := range good {
		bad[fmt.Sprint("a cut at ", n)] = good[:n]
	}
	for name, src := range bad {
		for _, err := range decodeBothWays(t, src, data) {
			if !errors.Is(err, ErrStream) || errors.Is(err, io.EOF) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
	for _, size := range []int{0, len(data) - 1, len(data) + 1} {
		if err := Decode(make([]byte, size), good); !errors.Is(err, ErrStream) {
			t.Errorf("%d bytes into %d: got %v", len(data), size, err)
		}
	}
}

func TestReaderPassesOnErrorsOfItsSource(t *testing.T) {
	good := stream(6, fixture.Prose(4, 900), 250)
	for _, failure := range []error{fs.ErrPermission, io.ErrUnexpectedEOF} {
		for n := range len(good) + 1 {
			_, err := io.ReadAll(NewReader(io.MultiReader(bytes.NewReader(good[:n]), iotest.ErrReader(failure))))
			if !errors.Is(err, failure) || errors.Is(err, ErrStream) {
				t.Fatalf("%v after %d bytes: got %v", failure, n, err)
			}
		}
	}
}

func TestClosedReaderLeavesOthersAlone(t *testing.T) {
	data := fixture.Prose(5, 900)
	closed := NewReader(bytes.NewReader(nil))
	_ = closed.Close()
	open := NewReader(bytes.NewReader(stream(6, data, 250)))
	_ = closed.Close()
	if _, err := closed.Read(make([]byte, 1)); !errors.Is(err, fs.ErrClosed) {
		t.Errorf("Read after Close: got %v", err)
	}
	if err := iotest.TestReader(open, data); err != nil {
		t.Error(err)
	}
}

func FuzzDecodersAgreeWithStandardLibrary(f *testing.F) {
	for _, size := range []int{0, 30, 900} {
		f.Add(stream(6, fixture.Prose(1, size), 250))
	}
	f.Fuzz(func(t *testing.T, src []byte) {
		rest := bytes.NewReader(src)
		var want []byte
		r, err := zlib.NewReader(rest)
		if err == nil {
			want, err = io.ReadAll(r)
		}
		const presetDictionary = 0x20 // compress/zlib accepts an empty one
		good := err == nil && rest.Len() == 0 && src[1]&presetDictionary == 0
		for _, err := range decodeBothWays(t, src, want) {
			if good && err != nil || !good && !errors.Is(err, ErrStream) {
				t.Errorf("good: %v, but got %v", good, err)
			}
		}
	})
}
