package extract

import (
	"fmt"
	"iter"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/treefs"
)

const (
	// maxPathLength is more than any system takes.
	maxPathLength = 32 << 10
	// A few deep paths imply many folders, and each costs memory.
	maxFolders = 1 << 20
)

// A folder is part of the tree that is to be written.
type folder struct {
	path    string
	files   []*archive.Entry
	folders []*folder
}

// newTree sorts entries into folders. It refuses paths that are not safe to
// write, and paths that cannot exist together.
func newTree(entries []archive.Entry) (*folder, error) {
	root := new(folder)
	folders := map[string]*folder{"": root}
	var folderAt func(path string) *folder
	parentOf := func(path string) *folder { return folderAt(parentPath(path)) }
	folderAt = func(path string) *folder {
		dir := folders[path]
		if dir == nil {
			dir = &folder{path: path}
			parent := parentOf(path)
			folders[path], parent.folders = dir, append(parent.folders, dir)
		}
		return dir
	}
	var problems formats.Problems
	for i := range entries {
		switch entry := &entries[i]; {
		case len(folders) > maxFolders:
			return nil, fmt.Errorf("%w: it has over %d folders; extract it in parts, by pattern", formats.ErrTooLarge, maxFolders)
		case !isSafe(entry.Path):
			problems.Addf("%.200q is not safe to write: it leads out of the folder, or is no file name on this system; extract the rest by pattern", entry.Path)
		case entry.IsDir:
			folderAt(entry.Path)
		default:
			parent := parentOf(entry.Path)
			parent.files = append(parent.files, entry)
		}
	}
	for i := range entries {
		if entry := &entries[i]; !entry.IsDir && entry.Path != "" && folders[entry.Path] != nil {
			problems.Addf("%q is both a file and a folder in the archive; read the file with cat", entry.Path)
		}
	}
	return root, problems.Err()
}

func isSafe(path string) bool {
	hasDrive := len(path) >= 2 && path[1] == ':' && (len(path) == 2 || path[2] == '/')
	// On Windows, IsLocal also refuses device names and every colon.
	return len(path) <= maxPathLength && strings.Count(path, "/") <= formats.MaxDepth && path != "." && treefs.ValidPath(path) &&
		!strings.ContainsAny(path, "\\\x00") && !hasDrive && filepath.IsLocal(path)
}

// all yields the folder and then those below it.
func (f *folder) all() iter.Seq[*folder] {
	return func(yield func(*folder) bool) {
		for queue := []*folder{f}; len(queue) > 0 && yield(queue[0]); {
			queue = append(queue[1:], queue[0].folders...)
		}
	}
}
