package report

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/scan"
)

// A pairing has the paths of one pack in two builds. Either may be "".
type pairing struct{ name, now, earlier string }

// find returns the packs that the request names, each with its earlier self.
func (r Request) find() ([]pairing, error) {
	paths, isWholeBuild, err := r.archives()
	if err != nil {
		return nil, err
	}
	namesakes := map[string]int{}
	for _, path := range paths {
		namesakes[filepath.Base(path)]++
	}
	pairs := make([]pairing, len(paths))
	for i, path := range paths {
		if pairs[i] = (pairing{name: filepath.Base(path), now: path}); namesakes[pairs[i].name] > 1 {
			pairs[i].name = filepath.ToSlash(path)
		}
	}
	slices.SortFunc(pairs, func(a, b pairing) int { return strings.Compare(a.name, b.name) })
	if r.Since == "" {
		return pairs, nil
	}
	earlier, err := archivesIn(r.Since)
	if err != nil {
		return nil, fmt.Errorf("--since: %w", err)
	}
	earlier = withoutPatches(earlier)
	gone := pairEarlier(pairs, slices.Clone(earlier))
	// Only a whole build shows that a pack is gone.
	if isWholeBuild {
		for _, path := range gone {
			pairs = append(pairs, pairing{name: filepath.Base(path), earlier: path})
		}
	} else if len(gone) == len(earlier) {
		return nil, errors.New("--since: the folder has no archive of these names; name the folder of an earlier build")
	}
	return pairs, nil
}

// archives passes over the arguments that have no pack, if others do, because
// "out/*" also names an index, or a site's listing and deltas.
func (r Request) archives() (paths []string, isWholeBuild bool, err error) {
	var others []string
	for _, path := range r.Paths {
		switch info, err := os.Stat(path); {
		case err == nil && info.IsDir():
			found, err := archivesIn(path)
			if errors.Is(err, errNoArchive) && len(r.Paths) > 1 {
				others = append(others, path)
			} else if err != nil {
				return nil, false, err
			}
			paths, isWholeBuild = append(paths, found...), isWholeBuild || len(found) > 0
		case err != nil || len(r.Paths) == 1 || isArchive(path): // opening it tells what is wrong
			paths = append(paths, filepath.Clean(path))
		case filepath.Ext(path) != filepath.Ext(fores.IndexName):
			others = append(others, path)
		}
	}
	if len(paths) == 0 {
		return nil, false, fmt.Errorf("these have %w", errNoArchive)
	}
	if len(others) > 0 {
		r.Warnf("left out, as they have no pack: %s", strings.Join(others, ", "))
	}
	slices.Sort(paths)
	return withoutPatches(slices.Compact(paths)), isWholeBuild, nil
}

// pairEarlier matches by file name, and then by the name without its format. It
// returns the earlier packs that are left over.
func pairEarlier(pairs []pairing, earlier []string) []string {
	for _, nameOf := range []func(string) string{filepath.Base, gamedir.Stem} {
		positions := map[string]int{}
		for i, path := range slices.Backward(earlier) {
			positions[strings.ToLower(nameOf(path))] = i
		}
		for i, pair := range pairs {
			if at, found := positions[strings.ToLower(nameOf(pair.now))]; found && pair.earlier == "" {
				pairs[i].earlier, earlier[at] = earlier[at], ""
			}
		}
		earlier = slices.DeleteFunc(earlier, func(path string) bool { return path == "" })
	}
	return earlier
}

var errNoArchive = fmt.Errorf("no %s archive; name the folder that a build wrote", archive.Choices(".", ""))

// archivesIn returns sorted paths.
func archivesIn(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); !entry.IsDir() && !scan.IsLitter(entry.Name()) && isArchive(path) {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s has %w", dir, errNoArchive)
	}
	return paths, nil
}

// isArchive goes by the extension or, for a format that can have any, by the
// content. A damaged archive counts, so that it is not left out in silence.
func isArchive(path string) bool {
	if archive.ByExtension(path) != nil {
		return true
	}
	a, err := archive.Open(path, archive.Options{NoPatch: true})
	if err != nil {
		return errors.Is(err, formats.ErrCorrupt)
	}
	defer a.Close()
	return a.Format().Spec().Takes("extension")
}

// withoutPatches drops from sorted paths the patches that are read through a base among them.
func withoutPatches(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		stem, isPatch := strings.CutSuffix(path, fores.PatchExt)
		_, hasBase := slices.BinarySearch(paths, stem+fores.Ext)
		return isPatch && hasBase
	})
}
