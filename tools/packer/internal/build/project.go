package build

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"

	"github.com/rules-pak/rules_pak/internal/disk"
)

// A project is the folders that a link among the assets may lead to: the
// manifest's repository, and whatever the manifest or the command line names.
// They are absolute, and have no link in them.
type project map[string]bool

func (c *Checkout) findProject() project {
	p := project{}
	add := func(dir string) {
		if real, err := resolve(dir); err == nil { // a missing folder is not ours to report
			p[real] = true
		}
	}
	add(repositoryOf(c.root()))
	for _, pack := range c.Manifest.Packs {
		for _, source := range pack.Sources {
			add(filepath.Join(c.root(), source.Dir))
		}
	}
	for _, built := range c.Built {
		add(built.Path)
	}
	return p
}

// resolve returns an absolute path with no link in it.
func resolve(path string) (string, error) {
	path, err := filepath.EvalSymlinks(path)
	if err != nil || filepath.IsAbs(path) {
		return path, err
	}
	// A leading ".." counts from where the working directory really is.
	here, err := os.Getwd()
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	return filepath.Join(here, path), err
}

// repositoryOf returns the root of the checkout that holds dir, or else that of
// its Bazel module, or else dir.
func repositoryOf(dir string) string {
	start, err := resolve(dir)
	if err != nil {
		return dir
	}
	for _, markers := range [][]string{{".git", ".hg", ".svn", ".jj"}, {"MODULE.bazel", "REPO.bazel"}} {
		for root := range upwards(start) {
			if slices.ContainsFunc(markers, func(marker string) bool { return disk.Exists(filepath.Join(root, marker)) }) {
				return root
			}
		}
	}
	return dir
}

// upwards yields an absolute path and each folder above it.
func upwards(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for ; yield(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
		}
	}
}

// CheckLink refuses a link through which a checkout could put any file of this
// machine into an archive.
func (c *Checkout) CheckLink(link string) error {
	target, err := resolve(link)
	if err != nil {
		return err
	}
	for dir := range upwards(target) {
		if c.project()[dir] {
			return nil
		}
	}
	return fmt.Errorf("%q is a link to %q, outside the project; exclude it or, if players are to have it, name that folder as a source in the manifest", link, target)
}
