package gamedir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/disk"
)

// IsPatch reports whether name, in any case of letters, is that of a patch.
func IsPatch(name string) bool { return strings.HasSuffix(strings.ToLower(name), fores.PatchExt) }

// IsPack reports whether name, in any case of letters, is that of a full .fores.
func IsPack(name string) bool {
	return strings.HasSuffix(strings.ToLower(name), fores.Ext) && !IsPatch(name)
}

// Stem returns the name of the file at path without its extension. For a base,
// that is the name of its pack.
func Stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// PackName returns the name by which a game would find the base at path.
func PackName(path string) (string, error) {
	name := Stem(path)
	if filepath.Ext(path) != fores.Ext {
		return "", fmt.Errorf("a game finds the pack %q only as %q, in that case of letters; give %s that name", name, name+fores.Ext, path)
	}
	return name, fores.CheckPackName(name)
}

// A Pair is an open base, seen through its patch if it has one.
type Pair struct {
	*fores.Reader
	BaseFile  *File
	PatchFile *File // nil if there is none
}

// OpenPair opens the base at one path through the patch at another, which may
// be empty or name no file.
func OpenPair(base, patch string) (*Pair, error) {
	return findPair(func() (*File, error) { return Open(base) }, patch)
}

func findPair(openBase func() (*File, error), patch string) (_ *Pair, err error) {
	p := new(Pair)
	defer func() {
		if err != nil {
			_ = p.Close()
		}
	}()
	// An update replaces the base and then removes the patch. In any other
	// order than this, we could get the old base without its patch.
	if patch != "" {
		// The name of a base may leave no room for that of a patch.
		if p.PatchFile, err = Open(patch); err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENAMETOOLONG) {
			return nil, err
		}
	}
	if p.BaseFile, err = openBase(); err != nil {
		return nil, err
	}
	if p.Reader, err = fores.NewReader(p.BaseFile, p.BaseFile.Size()); err != nil {
		return nil, fmt.Errorf("%s: %w", p.BaseFile.Path, err)
	}
	if p.PatchFile != nil {
		if p.Reader, err = p.WithPatch(p.PatchFile, p.PatchFile.Size()); err != nil {
			return nil, fmt.Errorf("%s: %w", patch, err)
		}
	}
	return p, nil
}

// Close closes the files. It may be called on a nil pair.
func (p *Pair) Close() error {
	if p == nil {
		return nil
	}
	return errors.Join(p.BaseFile.Close(), p.PatchFile.Close())
}

// An Opener opens the pack that a game knows by a name.
type Opener func(name string) (*Pair, error)

// WithoutPatches returns an opener that gives the view of each base alone.
func (open Opener) WithoutPatches() Opener {
	return func(name string) (*Pair, error) {
		pair, err := open(name)
		if err == nil {
			pair.Reader = pair.Base()
		}
		return pair, err
	}
}

// Installed finds packs as a game does: each base in the last of dirs that has
// it, and its patch in the very last. A backup there stands in for a missing base.
func Installed(dirs []string) Opener {
	return func(name string) (*Pair, error) {
		writable := filepath.Join(dirs[len(dirs)-1], name)
		return findPair(func() (*File, error) {
			if NeedsRestoring(writable + fores.Ext) {
				// The engine may have put the new base in place since, and removed the backup.
				if backup, err := Open(writable + fores.Ext + BackupSuffix); !errors.Is(err, fs.ErrNotExist) {
					return backup, err
				}
			}
			return OpenLast(dirs, name+fores.Ext)
		}, writable+fores.PatchExt)
	}
}

// BackupSuffix is added to the name of a base while the engine replaces it.
const BackupSuffix = ".fobackup"

// NeedsRestoring reports whether the engine was stopped while it replaced the
// base at path, and left only the backup.
func NeedsRestoring(path string) bool {
	if _, err := os.Lstat(path + BackupSuffix); err != nil {
		return false
	}
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// Restore puts back the backup of the base at path, which lies in dir, if it
// [NeedsRestoring].
func Restore(dir disk.Dir, path string) error {
	if !NeedsRestoring(path) {
		return nil
	}
	name := filepath.Base(path)
	if err := dir.Rename(name+BackupSuffix, name); err != nil {
		return err
	}
	return dir.Sync()
}
