package zip_test

import (
	stdzip "archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/zip"
	"github.com/rules-pak/rules_pak/internal/fixture"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/japanese"
)

// foreignZIP has the standard library write members that hold their own names.
func foreignZIP(t testing.TB, comment string, headers ...stdzip.FileHeader) []byte {
	t.Helper()
	var out bytes.Buffer
	w := stdzip.NewWriter(&out)
	w.RegisterCompressor(9, func(w io.Writer) (io.WriteCloser, error) { return nopWriteCloser{w}, nil })
	for _, header := range headers {
		member, err := w.CreateHeader(&header)
		if err == nil && !strings.HasSuffix(header.Name, "/") {
			_, err = io.WriteString(member, header.Name+header.Comment)
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := errors.Join(w.SetComment(comment), w.Close()); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

type nopWriteCloser struct{ io.Writer }

func (nopWriteCloser) Close() error { return nil }

func headersNamed(names ...string) []stdzip.FileHeader {
	headers := make([]stdzip.FileHeader, len(names))
	for i, name := range names {
		headers[i] = stdzip.FileHeader{Name: name, Method: uint16(i % 2 * 8)}
	}
	return headers
}

func readBytes(data []byte, names encoding.Encoding) (*zip.Reader, error) {
	return zip.NewReader(bytes.NewReader(data), int64(len(data)), zip.ReadOptions{Encoding: names})
}

func mustReadBytes(t *testing.T, data []byte, names encoding.Encoding) *zip.Reader {
	t.Helper()
	reader, err := readBytes(data, names)
	if err != nil {
		t.Fatal(err)
	}
	return reader
}

func checkPaths(t *testing.T, reader *zip.Reader, want ...string) {
	t.Helper()
	var got []string
	for member := range reader.All() {
		got = append(got, member.Path)
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestReaderIsAnFS(t *testing.T) {
	reader := mustReadBytes(t, foreignZIP(t, "", headersNamed("/", "./a", `win\b`, "empty/", "d/", "d/c", "/rooted", "../up", "x//y")...), nil)
	checkPaths(t, reader, "../up", "a", "d", "d/c", "empty", "rooted", "win/b", "x//y")
	if err := fstest.TestFS(reader, "a", "win/b", "empty", "d/c", "rooted"); err != nil {
		t.Error(err)
	}
	if _, err := reader.Open("../up"); !errors.Is(err, fs.ErrInvalid) {
		t.Errorf("a path that leads out: %v", err)
	}
	if err := fstest.TestFS(mustReadBytes(t, foreignZIP(t, ""), nil)); err != nil {
		t.Errorf("an empty archive: %v", err)
	}
}

type countedReads struct {
	io.ReaderAt
	count int
}

func (c *countedReads) ReadAt(b []byte, offset int64) (int, error) {
	c.count++
	return c.ReaderAt.ReadAt(b, offset)
}

func TestOpeningAndListingReadNoMember(t *testing.T) {
	data := foreignZIP(t, "", headersNamed(strings.Split("abcdefghijklmnopqrstuvwxyz", "")...)...)
	file := &countedReads{ReaderAt: bytes.NewReader(data)}
	reader, err := zip.NewReader(file, int64(len(data)), zip.ReadOptions{})
	if err != nil || len(reader.Files()) != 26 || file.count > 3 {
		t.Errorf("%d reads: %v", file.count, err)
	}
}

func TestWhatSurroundsAnArchiveIsPassedOver(t *testing.T) {
	plain := foreignZIP(t, "", headersNamed("a", "b")...)
	for name, data := range map[string][]byte{
		"a program":              slices.Concat([]byte("MZ"), fixture.Noise(1, 5000), plain),
		"a signature":            slices.Concat([]byte("MZ"), plain, fixture.Noise(1, 9000)),
		"the longest comment":    foreignZIP(t, strings.Repeat("c", 65535), headersNamed("a", "b")...),
		"the magic in a comment": foreignZIP(t, "PK\x05\x06"+strings.Repeat("\x01", 300), headersNamed("a", "b")...),
	} {
		t.Run(name, func(t *testing.T) {
			fixture.Tree{"a": []byte("a"), "b": []byte("b")}.Check(t, mustReadBytes(t, data, nil))
		})
	}
}

func TestCutArchiveDoesNotPassForOneInsideIt(t *testing.T) {
	outer := foreignZIP(t, "", stdzip.FileHeader{Name: "inner.zip", Comment: string(foreignZIP(t, "", headersNamed("a")...))})
	if _, err := readBytes(outer[:bytes.Index(outer, []byte("PK\x05\x06"))+30], nil); !errors.Is(err, zip.ErrNotZIP) {
		t.Error(err)
	}
}

func unicodePathField(original, name string) []byte {
	field := binary.LittleEndian.AppendUint32([]byte{0x75, 0x70, byte(5 + len(name)), 0, 1}, crc32.ChecksumIEEE([]byte(original)))
	return append(field, name...)
}

func TestNamesOutsideASCII(t *testing.T) {
	const cp866 = "\xa4\xa2\xa5\xe0\xec.txt"
	for name, c := range map[string]struct {
		header   stdzip.FileHeader
		encoding encoding.Encoding
		want     string
	}{
		"a Unicode Path":          {stdzip.FileHeader{Name: "_____.txt", Extra: unicodePathField("_____.txt", "дверь.txt")}, nil, "дверь.txt"},
		"a stale Unicode Path":    {stdzip.FileHeader{Name: "renamed", Extra: unicodePathField("_____.txt", "дверь.txt")}, nil, "renamed"},
		"UTF-8 with no flag":      {stdzip.FileHeader{Name: "tür", NonUTF8: true}, nil, "tür"},
		"a code page":             {stdzip.FileHeader{Name: cp866}, charmap.CodePage866, "дверь.txt"},
		"the flag over the user":  {stdzip.FileHeader{Name: "tür"}, charmap.CodePage866, "tür"},
		"a backslash in a letter": {stdzip.FileHeader{Name: "\x95\x5c\\a"}, japanese.ShiftJIS, "表/a"},
		"bytes as they are":       {stdzip.FileHeader{Name: cp866}, encoding.Nop, cp866},
	} {
		t.Run(name, func(t *testing.T) {
			reader := mustReadBytes(t, foreignZIP(t, "", c.header), c.encoding)
			checkPaths(t, reader, c.want)
			if err := reader.CheckNames(); err != nil {
				t.Error(err)
			}
		})
	}
	legacy := foreignZIP(t, "", stdzip.FileHeader{Name: "\x81/"})
	if err := mustReadBytes(t, legacy, nil).CheckNames(); err == nil {
		t.Error("a legacy name passes with no encoding")
	}
	if _, err := readBytes(legacy, japanese.ShiftJIS); err == nil {
		t.Error("a name passes in an encoding that lacks it")
	}
}

func TestWhatCannotBeReadIsNamed(t *testing.T) {
	link := stdzip.FileHeader{Name: "symbolic link"}
	link.SetMode(fs.ModeSymlink)
	reader := mustReadBytes(t, foreignZIP(t, "", link, stdzip.FileHeader{Name: "encrypted", Flags: 1}, stdzip.FileHeader{Name: "deflate64", Method: 9}), nil)
	for member := range reader.All() {
		_, err := member.ReadAll(nil)
		if !errors.Is(err, errors.ErrUnsupported) || errors.Is(err, formats.ErrCorrupt) || strings.Count(err.Error(), member.Path) != 2 {
			t.Errorf("%s: %v", member, err)
		}
	}
	var problems formats.Problems
	if !errors.As(reader.Verify(t.Context(), formats.Work{}), &problems) || len(problems) != 3 {
		t.Errorf("Verify: %v", problems)
	}
}

func TestLastOfARepeatedNameCounts(t *testing.T) {
	reader := mustReadBytes(t, foreignZIP(t, "", stdzip.FileHeader{Name: "a", Comment: "old"}, stdzip.FileHeader{Name: "a", Comment: "new"}), nil)
	fixture.Tree{"a": []byte("anew")}.Check(t, reader)
	if err := reader.Verify(t.Context(), formats.Work{}); err == nil || !strings.Contains(err.Error(), "repeated") {
		t.Error(err)
	}
}

func TestTimeWithAZoneIsPreferred(t *testing.T) {
	want := time.Date(2020, 3, 4, 5, 6, 7, 0, time.FixedZone("", 3*3600))
	if got := mustReadBytes(t, foreignZIP(t, "", stdzip.FileHeader{Name: "a", Modified: want}), nil).At(0).ModTime; !got.Equal(want) {
		t.Error(got)
	}
}

func TestDamageNeverGivesWrongBytes(t *testing.T) {
	data := foreignZIP(t, "", headersNamed("stored", strings.Repeat("deflated", 9))...)
	for i := range data {
		if _, err := readBytes(data[:i], nil); !errors.Is(err, formats.ErrCorrupt) {
			t.Fatalf("cut at %d: %v", i, err)
		}
		damaged := bytes.Clone(data)
		damaged[i] ^= 1 << (i % 8)
		reader, err := readBytes(damaged, nil)
		if err != nil {
			continue
		}
		for member := range reader.All() {
			if got, err := member.ReadAll(nil); err == nil && string(got) != "stored" && string(got) != strings.Repeat("deflated", 9) {
				t.Fatalf("damage at %d gives %q", i, got)
			}
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add(foreignZIP(f, "comment", headersNamed("a", "d/b", "e/")...))
	f.Fuzz(func(t *testing.T, data []byte) {
		reader, err := readBytes(data, nil)
		if err != nil {
			return
		}
		for member := range reader.All() {
			if got, err := member.ReadAll(nil); err == nil && (int64(len(got)) != member.Size || crc32.ChecksumIEEE(got) != member.CRC) {
				t.Errorf("%q passes with wrong bytes", member.Path)
			}
		}
		_, _ = formats.FromFS(reader)
	})
}
