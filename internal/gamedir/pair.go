package gamedir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/rules-pak/rules_pak/formats/fores"
)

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
	// An update replaces the base and then removes the patch. So the patch is
	// opened first: otherwise we could get the old base without its patch.
	if patch != "" {
		// A patch's name is longer than its base's, and can be too long to exist.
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

// Installed finds packs as a game does. The last of dirs is the writable one,
// which holds the patches. A base comes from the last of dirs that has it; if the
// writable one has only its backup, that is read instead.
func Installed(dirs []string) Opener {
	return func(name string) (*Pair, error) {
		if err := checkReachable(name); err != nil {
			return nil, err
		}
		writable := filepath.Join(dirs[len(dirs)-1], name)
		return findPair(func() (*File, error) {
			if NeedsRestoring(writable + fores.Ext) {
				// If the backup is gone by now, the engine has just put the new base in place.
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
