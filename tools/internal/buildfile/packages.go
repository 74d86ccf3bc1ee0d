package buildfile

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/internal/scan"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// BuildFileNames are the files that make a folder a package, the one that Bazel
// prefers first.
func BuildFileNames() []string { return []string{"BUILD.bazel", "BUILD"} }

// A Repo is a Bazel repository. Its paths are as for [fs.FS]: "." is the root.
type Repo struct {
	files   fs.FS
	ignored []string
	planned map[string]bool
}

// NewRepo returns the repository that has these files.
func NewRepo(files fs.FS) *Repo {
	repo := &Repo{files: files, planned: map[string]bool{}}
	lines, _ := fs.ReadFile(files, ".bazelignore") // most have none
	for line := range strings.Lines(string(lines)) {
		if line = strings.TrimSpace(line); line != "" {
			repo.ignored = append(repo.ignored, path.Clean(line))
		}
	}
	return repo
}

// Plan counts a folder as a package whose BUILD file is yet to be written.
func (r *Repo) Plan(dir string) { r.planned[dir] = true }

// BuildFile returns the path of a folder's BUILD file, if it has one.
func (r *Repo) BuildFile(dir string) (string, bool) {
	for _, name := range BuildFileNames() {
		if info, err := fs.Stat(r.files, path.Join(dir, name)); err == nil && !info.IsDir() {
			return path.Join(dir, name), true
		}
	}
	return "", false
}

func (r *Repo) isPackage(dir string) bool {
	_, hasFile := r.BuildFile(dir)
	return (hasFile || r.planned[dir]) && !r.isIgnored(dir)
}

func (r *Repo) isIgnored(dir string) bool {
	return slices.ContainsFunc(r.ignored, func(ignored string) bool { return contains(ignored, dir) })
}

// Needs reports whether a call in the package caller, to pack folder, must be
// handed the package pkg. The caller's BUILD file need not exist yet.
func (r *Repo) Needs(caller, folder, pkg string) bool {
	switch {
	case pkg == caller || isOutside(folder) || !contains(folder, pkg) && !contains(pkg, folder) || !r.isPackage(pkg):
		return false
	case contains(folder, pkg) || contains(caller, pkg):
		return true
	}
	// Of the packages above the folder, only the nearest has files in it.
	for folder != caller && !r.isPackage(folder) {
		folder = path.Dir(folder)
	}
	return folder == pkg
}

// Needed returns the packages for which [Repo.Needs] holds with any of the
// folders, in order. It does not look behind symbolic links.
func (r *Repo) Needed(caller string, folders []string) ([]string, error) {
	var needed []string
	for _, folder := range folders {
		if isOutside(folder) {
			continue
		}
		candidates := []string{"."}
		for dir := folder; dir != "."; dir = path.Dir(dir) {
			candidates = append(candidates, dir)
		}
		err := fs.WalkDir(r.files, folder, func(name string, entry fs.DirEntry, err error) error {
			switch {
			case err != nil:
				return err
			case entry.IsDir() && name != folder && (scan.IsLitter(entry.Name()) || r.isIgnored(name)):
				return fs.SkipDir
			case r.planned[name]:
				candidates = append(candidates, name)
			case slices.Contains(BuildFileNames(), entry.Name()):
				candidates = append(candidates, path.Dir(name))
			}
			return nil
		})
		// A missing folder is for the build to judge: the pack may allow it.
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		needed = append(needed, slices.DeleteFunc(candidates, func(pkg string) bool { return !r.Needs(caller, folder, pkg) })...)
	}
	return sortedSet(needed), nil
}

// BaseLabels returns an entry of the attribute base, for a call in the package
// caller whose manifest is in dir. An archive outside the repository gets no label.
func (r *Repo) BaseLabels(caller, dir string, bases []manifest.Base) []string {
	var labels []string
	for _, base := range bases {
		if place := path.Join(dir, base.Path); base.IsPack {
			labels = append(labels, base.Path)
		} else if !isOutside(place) {
			labels = append(labels, r.fileLabel(caller, place))
		}
	}
	return sortedSet(labels)
}

func (r *Repo) fileLabel(caller, place string) string {
	pkg := path.Dir(place)
	for pkg != caller && pkg != "." && !r.isPackage(pkg) {
		pkg = path.Dir(pkg)
	}
	name, _ := manifest.Below(pkg, place)
	if pkg == caller {
		return name
	}
	return "/" + path.Join("/", pkg) + ":" + name
}

// contains reports whether the clean path inner is outer or below it.
func contains(outer, inner string) bool {
	rest, isBelow := manifest.Below(outer, inner)
	// A folder that is reached by ".." alone is above all that are not.
	isAbove := path.Base(outer) == ".." && !isOutside(inner)
	return outer == inner || isBelow && !isOutside(rest) || isAbove
}

func isOutside(dir string) bool { return dir == ".." || strings.HasPrefix(dir, "../") }
