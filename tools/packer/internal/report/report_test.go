package report

import (
	"encoding/json"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
)

type fakeArchive struct {
	archive.Archive
	entries []archive.Entry
}

func (a fakeArchive) Size() int64              { return 1000 }
func (a fakeArchive) Entries() []archive.Entry { return append([]archive.Entry(nil), a.entries...) }

// fake stores files given as "path=content", all with one hash.
func fake(hash uint64, files ...string) fakeArchive {
	var a fakeArchive
	for i, file := range files {
		path, content, _ := strings.Cut(file, "=")
		a.entries = append(a.entries, archive.Entry{File: formats.FromBytes(path, []byte(content)), StoredSize: int64(len(content)), Offset: int64(100 * i), Hash: hash})
	}
	return a
}

func render(t *testing.T, packs ...Pack) (page string, report data) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "report.html")
	if err := (&Report{Packs: packs}).WriteFile(t.Context(), path, HTML, formats.Work{}); err != nil {
		t.Fatal(err)
	}
	written, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	page = string(written)
	_, encoded, _ := strings.Cut(page, `type="application/json">`)
	encoded, _, _ = strings.Cut(encoded, "</script>")
	if err := json.Unmarshal([]byte(encoded), &report); err != nil {
		t.Fatal(err)
	}
	return page, report
}

func TestOnlyEqualBytesAreDuplicates(t *testing.T) {
	const x, y = "plumless", "buckeroo"
	if crc32.ChecksumIEEE([]byte(x)) != crc32.ChecksumIEEE([]byte(y)) {
		t.Fatal("the two words are meant to have one CRC")
	}
	for name, hashes := range map[string][2]uint64{"equal hashes": {7, 7}, "equal CRCs": {0, 0}, "one format with hashes": {7, 0}} {
		_, report := render(t,
			Pack{Archive: fake(hashes[0], "0="+x, "1="+y, "2=twice here", "3=twice here", "4=")},
			Pack{Archive: fake(hashes[1], "5="+y, "6=", "7="+y)})
		if diff := cmp.Diff([][]fileID{{1, 5, 7}}, report.Duplicates); diff != "" {
			t.Errorf("%s:\n%s", name, diff)
		}
	}
}

// deduplicated is fake, with one payload for each content.
func deduplicated(files string) fakeArchive {
	a := fake(0, strings.Fields(files)...)
	for i, file := range strings.Fields(files) {
		_, content, _ := strings.Cut(file, "=")
		sum := crc32.ChecksumIEEE([]byte(content))
		a.entries[i].Offset, a.entries[i].Hash = int64(sum), uint64(sum)
	}
	return a
}

func TestSharedPayloadCountsForTheFileThatChangedLeast(t *testing.T) {
	for _, c := range []struct {
		before, now string
		want        [3][]int64 // stored now, stored before, and removed
	}{
		{"", "b=four a=four", [3][]int64{{4, 0}, {-1, -1}, {}}},
		{"b=four", "a=four b=four", [3][]int64{{0, 4}, {-1, 4}, {}}},
		{"a=four b=four", "b=four", [3][]int64{{4}, {4}, {0}}},
		{"a=four b=four", "a=edit b=four", [3][]int64{{4, 4}, {0, 4}, {}}},
		{"a=old b=four", "a=four b=four", [3][]int64{{0, 4}, {3, 4}, {}}},
		{"b=old", "a=four b=four", [3][]int64{{0, 4}, {-1, 3}, {}}},
	} {
		_, report := render(t, Pack{Archive: deduplicated(c.now), Earlier: deduplicated(c.before)})
		p := report.Packs[0]
		if diff := cmp.Diff(c.want, [3][]int64{p.Stored, p.Earlier.Stored, p.Earlier.RemovedStored}); diff != "" {
			t.Errorf("from %q to %q:\n%s", c.before, c.now, diff)
		}
	}
}

func TestEarlier(t *testing.T) {
	_, report := render(t, Pack{Archive: fake(0, "grown=12345", "new=1"), Earlier: fake(0, "gone=123", "grown=12")})
	want := &earlierData{Size: 1000, Stored: []int64{2, -1}, RemovedPaths: []string{"gone"}, RemovedStored: []int64{3}}
	if diff := cmp.Diff(want, report.Packs[0].Earlier); diff != "" {
		t.Error(diff)
	}
}

func TestNamesStayData(t *testing.T) {
	page, report := render(t, Pack{Name: "{{page.js}}", Archive: fake(0, "</script><!--=", "a\u202eb\xff=")})
	if diff := cmp.Diff([]string{"</script><!--", `a\u202eb\xff`}, report.Packs[0].Paths); diff != "" {
		t.Error(diff)
	}
	if report.Packs[0].Name != "{{page.js}}" || strings.Count(page, "{{") != 1 || strings.Contains(page, "<!--") {
		t.Error("a name was taken for a part of the page")
	}
}

type damaged struct{ formats.Source }

func (damaged) Open() (io.ReadCloser, error) { return nil, formats.ErrCorrupt }

func TestUnreadableCandidateIsAnError(t *testing.T) {
	for _, hash := range []uint64{0, 7} {
		bad := fake(hash, "a=same")
		bad.entries[0].Source = damaged{}
		r := Report{Packs: []Pack{{Name: "Good", Archive: fake(hash, "a=same")}, {Name: "Bad", Archive: bad}}}
		err := r.Write(t.Context(), io.Discard, HTML, formats.Work{})
		if !errors.Is(err, formats.ErrCorrupt) || !strings.Contains(err.Error(), "Bad") {
			t.Errorf("got %v", err)
		}
	}
}
