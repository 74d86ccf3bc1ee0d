package report

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// Paths are those of one pack in two builds. Either may be "".
type Paths struct{ Name, Now, Earlier string }

// Find returns the packs that args name, as archives or as folders of them. The
// folder since, unless it is "", holds the earlier build.
func Find(args []string, since string) ([]Paths, error) {
	var paths []string
	isWholeBuild := false
	for _, arg := range args {
		found := []string{filepath.Clean(arg)}
		if info, err := os.Stat(arg); err == nil && info.IsDir() {
			if found, err = archivesIn(arg); err != nil {
				return nil, err
			}
			isWholeBuild = true
		}
		paths = append(paths, found...)
	}
	slices.Sort(paths)
	paths = withoutPatches(slices.Compact(paths))

	pairs := make([]Paths, len(paths))
	for i, path := range paths {
		pairs[i] = Paths{Name: filepath.Base(path), Now: path}
		if slices.ContainsFunc(paths, func(other string) bool { return other != path && filepath.Base(other) == pairs[i].Name }) {
			pairs[i].Name = filepath.ToSlash(path)
		}
	}
	slices.SortFunc(pairs, func(a, b Paths) int { return strings.Compare(a.Name, b.Name) })
	if since == "" {
		return pairs, nil
	}
	earlier, err := archivesIn(since)
	if err != nil {
		return nil, fmt.Errorf("--since: %w", err)
	}
	return pairEarlier(pairs, withoutPatches(earlier), isWholeBuild)
}

// pairEarlier matches by file name, and then by the name without its format.
// Only a whole build shows that a pack is gone.
func pairEarlier(pairs []Paths, earlier []string, isWholeBuild bool) ([]Paths, error) {
	count := len(earlier)
	for _, nameOf := range []func(string) string{filepath.Base, gamedir.Stem} {
		for i, pair := range pairs {
			at := slices.IndexFunc(earlier, func(path string) bool { return strings.EqualFold(nameOf(path), nameOf(pair.Now)) })
			if at >= 0 && pair.Earlier == "" {
				pairs[i].Earlier, earlier = earlier[at], slices.Concat(earlier[:at], earlier[at+1:])
			}
		}
	}
	if !isWholeBuild && len(earlier) == count {
		return nil, errors.New("--since: the folder has no archive of these names; name the folder of an earlier build")
	}
	for _, path := range earlier {
		if isWholeBuild {
			pairs = append(pairs, Paths{Name: filepath.Base(path), Earlier: path})
		}
	}
	return pairs, nil
}

func archivesIn(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		name := entry.Name()
		if archive.ByExtension(name) != nil && !entry.IsDir() && !manifest.IsLitter(name) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s has no %s archive; name the folder that a build wrote", dir, archive.Choices(".", ""))
	}
	return paths, nil
}

// withoutPatches drops the patches that are read through a base in the list.
func withoutPatches(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		base, isPatch := strings.CutSuffix(path, fores.PatchExt)
		return isPatch && slices.Contains(paths, base+fores.Ext)
	})
}
