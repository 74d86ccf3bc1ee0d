package archive

import (
	"fmt"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
)

func TestCheckEngine(t *testing.T) {
	many := func(count int, more ...formats.File) []formats.File {
		for i := range count {
			more = append(more, formats.File{Path: fmt.Sprint("maps/", i)})
		}
		return more
	}
	large := func(size int64) []formats.File { return []formats.File{{Path: "film", Size: size}} }
	for i, c := range []struct {
		extension string
		files     []formats.File
		size      int64
		isRefused bool
	}{
		{"pk3", many(65534, formats.File{Path: "maps", IsDir: true}), 0, false},
		{"pk3", many(65534, formats.File{Path: "empty", IsDir: true}), 0, true},
		{"PK3", many(65535), 0, true},
		{"pk4", nil, 4 << 30, true},
		{"pk3", large(4 << 30), 0, true},
		{"love", many(65535), 5 << 30, false},
		{"love", large(4<<30 - 1), 0, false},
		{"love", large(4 << 30), 0, true},
		{"", many(65535, large(5<<30)...), 5 << 30, false},
	} {
		if err := CheckEngine(c.extension, c.files, c.size); (err != nil) != c.isRefused {
			t.Errorf("case %d, .%s: got %v", i, c.extension, err)
		}
	}
}
