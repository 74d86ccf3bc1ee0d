package scan

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/internal/disk"
)

var (
	// ErrSecret marks a file that has a secret's name, or a link that leads to one.
	ErrSecret = errors.New("may hold a secret")
	// ErrOutside marks a link that leaves its [Project].
	ErrOutside = errors.New("outside the project")
)

// A Project is the folders that a link among the assets may lead to.
type Project struct {
	folders map[string]bool // results of Resolve
}

// ProjectOf returns the project of dir: the checkout that holds it, or else its
// Bazel module, or else dir alone. It adds the folders in also.
func ProjectOf(dir string, also ...string) Project {
	p := Project{map[string]bool{}}
	for _, folder := range append([]string{repositoryOf(dir)}, also...) {
		if real, err := Resolve(folder); err == nil { // a missing folder is not ours to report
			p.folders[real] = true
		}
	}
	return p
}

func repositoryOf(dir string) string {
	start, err := Resolve(dir)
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

// CheckLink is [CheckTarget], and also refuses a link out of the project, through
// which a checkout could ship any file of this machine. The caller adds the cure.
func (p Project) CheckLink(link string) error {
	if err := CheckTarget(link); err != nil {
		return err
	}
	target, err := Resolve(link)
	if err != nil {
		return err
	}
	for dir := range upwards(target) {
		if p.folders[dir] {
			return nil
		}
	}
	return fmt.Errorf("%q is a link to %q, %w", link, target, ErrOutside)
}

// CheckTarget refuses a path whose links lead to a secret or into the files of
// version control, as "logo.png -> ../.env" does. A name that the path itself
// shows is not held against it, since the caller can judge that.
func CheckTarget(path string) error {
	target, err := Resolve(path)
	if err != nil {
		return err
	}
	// The secret may itself be a link to a harmless name, so each step counts.
	steps := []string{target}
	for link := path; ; {
		next, err := os.Readlink(link)
		if err != nil {
			break
		}
		if steps = append(steps, next); !filepath.IsAbs(next) {
			dir, _ := filepath.Split(link)
			next = dir + next // Join would take ".." back over a linked folder
		}
		link = next
	}
	for _, step := range steps {
		// Bazel links each input to the same path in the workspace, wherever that lies.
		if filepath.IsAbs(step) && strings.HasSuffix(filepath.ToSlash(step), "/"+filepath.ToSlash(path)) {
			continue
		}
		// git-annex keeps the assets themselves there, and checks out links to them.
		step = strings.Replace(filepath.ToSlash(step), ".git/annex/objects/", "", 1)
		for name := range strings.SplitSeq(step, "/") {
			if (IsSecret(name) || isVersionControl(name)) && !shows(path, name) {
				return fmt.Errorf("%q is a link to %q, and %q %w", path, target, name, ErrSecret)
			}
		}
	}
	return nil
}

func isVersionControl(name string) bool {
	return slices.Contains([]string{".git", ".hg", ".jj", ".svn"}, strings.ToLower(name))
}

// shows reports whether name is a part of path, or of the working directory's.
func shows(path, name string) bool {
	here, _ := Resolve(".") // without it, more is refused
	return slices.Contains(strings.Split(filepath.ToSlash(here+"/"+path), "/"), name)
}

// Resolve returns an absolute path with no link in it.
func Resolve(path string) (string, error) {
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

// upwards yields an absolute path and each folder above it.
func upwards(path string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for ; yield(path) && path != filepath.Dir(path); path = filepath.Dir(path) {
		}
	}
}
