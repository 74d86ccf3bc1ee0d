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
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/scan"
)

// A pairing has the paths of one pack in two builds. Either may be "".
type pairing struct{ name, now, earlier string }

// OversizeFolder returns where a build into out leaves the archives that it
// refused for their size, until the next build.
func OversizeFolder(out string) string { return filepath.Join(out, scan.RecordFolder, "oversize") }

// find returns the packs that the request names, each with its earlier self.
func (o opening) find() ([]pairing, error) {
	paths, isWholeBuild, err := o.archives()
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
	since := o.Since
	if since == "" && len(o.Paths) == 1 && disk.Exists(OversizeFolder(o.Paths[0])) {
		// After a build that failed for its size, the folder itself holds the one before.
		if _, err := archivesIn(o.Paths[0]); err == nil {
			since = o.Paths[0]
		}
	}
	if since == "" {
		return pairs, nil
	}
	earlier := []string{since}
	if info, err := os.Stat(since); err != nil || info.IsDir() {
		if earlier, err = archivesIn(since); err != nil {
			return nil, fmt.Errorf("--since: %w", err)
		}
	} else if len(pairs) == 1 {
		pairs[0].earlier = since
		return pairs, nil
	}
	earlier = withoutPatches(earlier)
	gone := pairEarlier(pairs, slices.Clone(earlier))
	// Only a whole build shows that a pack is gone.
	if isWholeBuild {
		for _, path := range gone {
			pairs = append(pairs, pairing{name: filepath.Base(path), earlier: path})
		}
	} else if len(gone) == len(earlier) {
		return nil, errors.New("--since has no archive of these names; name the folder of an earlier build")
	}
	return pairs, nil
}

// archives passes over the arguments that have no pack, if others do, because
// "out/*" also names an index, or a site's listing and deltas.
func (o opening) archives() (paths []string, isWholeBuild bool, err error) {
	var others []string
	for _, path := range o.Paths {
		switch info, err := os.Stat(path); {
		case err == nil && info.IsDir():
			found, err := o.lastBuildIn(path)
			if errors.Is(err, errNoArchive) && len(o.Paths) > 1 {
				others = append(others, path)
			} else if err != nil {
				return nil, false, err
			}
			paths, isWholeBuild = append(paths, found...), isWholeBuild || len(found) > 0
		case err != nil || len(o.Paths) == 1 || IsArchive(path): // opening it tells what is wrong
			paths = append(paths, filepath.Clean(path))
		case filepath.Ext(path) != filepath.Ext(fores.IndexName):
			others = append(others, path)
		}
	}
	if len(paths) == 0 {
		return nil, false, fmt.Errorf("these have %w", errNoArchive)
	}
	if len(others) > 0 {
		o.Warnf("left out, as they have no pack: %s", strings.Join(others, ", "))
	}
	slices.Sort(paths)
	return withoutPatches(slices.Compact(paths)), isWholeBuild, nil
}

// lastBuildIn is [archivesIn], but with the archives that the last build refused
// for their size in place of the old ones, which would pass for good news.
func (o opening) lastBuildIn(dir string) ([]string, error) {
	paths, err := archivesIn(dir)
	oversize, _ := archivesIn(OversizeFolder(dir)) // most builds leave none
	for _, path := range oversize {
		name := filepath.Base(path)
		paths, err = append(slices.DeleteFunc(paths, func(old string) bool { return filepath.Base(old) == name }), path), nil
		o.warnReader("%s is shown as the last build made it; it was over its max_size, so that build replaced no archive", name)
	}
	return paths, err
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
		if path := filepath.Join(dir, entry.Name()); !entry.IsDir() && !scan.IsLitter(entry.Name()) && IsArchive(path) {
			paths = append(paths, path)
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s has %w", dir, errNoArchive)
	}
	return paths, nil
}

// IsArchive goes by the extension or, for a format that can have any, by the
// content. A damaged archive counts, so that it is not left out in silence.
func IsArchive(path string) bool {
	if archive.ByExtension(path) != nil {
		return true
	}
	if filepath.Ext(path) == "" { // as a site's files are, and no pack is
		return false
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
