package install

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// Dirs are the folders of an [Update].
type Dirs struct {
	// Install takes all writes. It is created if need be.
	Install string
	// Base, if set, is a read-only folder behind it, such as game.apk!/assets.
	Base string
	// Release holds the .fores and .vfs archives to arrive at.
	Release string
}

// Update brings an installed game to a release, and tells what it did, also
// when it fails part of the way. It decides on every archive before it changes
// any, and leaves alone those that the release does not have.
//
// The index is rebuilt last, for the packs that the release's index lists, or
// else the installed one.
func Update(ctx context.Context, dirs Dirs, options fores.PatchOptions) ([]Outcome, error) {
	u, err := startUpdate(dirs, options)
	if err != nil {
		return nil, err
	}
	return u.finish(ctx)
}

type update struct {
	folder
	dirs     []string // as a game lists them
	release  string
	targets  []location
	options  fores.PatchOptions
	outcomes []Outcome
}

// startUpdate checks the folders and takes the lock.
func startUpdate(dirs Dirs, options fores.PatchOptions) (*update, error) {
	u := &update{dirs: []string{dirs.Install}, release: dirs.Release, options: options}
	if dirs.Base != "" {
		if err := gamedir.CheckDir(dirs.Base); err != nil {
			return nil, err
		}
		u.dirs = []string{dirs.Base, dirs.Install}
	}
	names, err := listNames(dirs.Release)
	if err != nil {
		return nil, err
	}
	patches := map[string]bool{}
	for _, name := range names {
		if isArchive(name) {
			path := filepath.Join(dirs.Release, name)
			u.targets, patches[fores.PatchPath(name)] = append(u.targets, location{path, fores.PatchPath(path)}), true
		}
	}
	if i := slices.IndexFunc(names, func(name string) bool { return gamedir.IsPatch(name) && !patches[name] }); i >= 0 {
		return nil, fmt.Errorf("%s has no base beside it; update from a folder of full packs, or copy a folder of patches over the installed files", filepath.Join(dirs.Release, names[i]))
	}
	if len(u.targets) == 0 {
		return nil, fmt.Errorf("%s holds no .fores or .vfs archive; name the folder of the new release", dirs.Release)
	}
	u.folder, err = lockFolder(dirs.Install)
	return u, err
}

func (u *update) finish(ctx context.Context) ([]Outcome, error) {
	defer u.Close()
	err := u.run(ctx)
	return u.outcomes, err
}

func listNames(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		// macOS leaves a "._" twin of each file on foreign file systems.
		if !entry.IsDir() && !strings.HasPrefix(entry.Name(), "._") {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

func (u *update) run(ctx context.Context) error {
	if err := u.cleanUp(); err != nil {
		return err
	}
	known := u.loadRecord()
	var all steps
	defer func() { all.close() }()
	for _, target := range u.targets {
		name := filepath.Base(target.base)
		installed, err := u.locate(name)
		if err != nil {
			return err
		}
		s, err := decide(ctx, installed, target, known[name], u.options)
		if err != nil {
			return err
		}
		all = append(all, s)
	}
	current := maps.Clone(known)
	for _, s := range all {
		if err := u.apply(ctx, s); err != nil {
			return err
		}
		if err := u.remember(s, current); err != nil {
			return err
		}
	}
	if err := u.saveRecord(known, current); err != nil {
		return err
	}
	if err := u.rebuildIndex(); err != nil {
		return fmt.Errorf("the packs are up to date, but not their index: %w", err)
	}
	return nil
}

// cleanUp deals with what is left of a run of ours or of the engine that was killed.
func (u *update) cleanUp() error {
	names, err := listNames(u.path)
	if err != nil {
		return err
	}
	for _, name := range names {
		if disk.IsTempName(name) {
			_ = u.Remove(name) // this can fail for the index that a starting game is writing
		} else if base, isBackup := strings.CutSuffix(name, gamedir.BackupSuffix); isBackup && gamedir.IsPack(base) {
			if err := gamedir.Restore(u.Dir, u.Join(base)); err != nil {
				return err
			}
		}
	}
	return nil
}

func (u *update) locate(name string) (at location, err error) {
	if patch := fores.PatchPath(name); gamedir.IsPack(name) && u.has(patch) {
		at.patch = u.Join(patch)
	}
	at.base, err = gamedir.Find(u.dirs, name)
	return at, err
}

func (u *update) apply(ctx context.Context, s *step) (err error) {
	patch := fores.PatchPath(s.Name)
	switch s.Action {
	case Patched:
		err = u.appendTo(ctx, patch, s.plan, s.patchBound, s.installed.base, s.seen.Base)
	case Added, Replaced:
		// While the old pair can be read, its patch stays until the new base is
		// in place. Any other might bind to that, and show some third release.
		if s.dropPatch && !s.baseOpens {
			err = u.drop(patch)
		}
		if err == nil {
			_, err = u.replace(s.Name, func(out disk.File) error { return s.writeWhole(ctx, out, u.options.Threads) })
		}
	default:
	}
	if err != nil {
		return err
	}
	u.outcomes = append(u.outcomes, s.Outcome)
	if s.dropPatch {
		if err := u.drop(patch); err != nil {
			return err
		}
		u.outcomes = append(u.outcomes, Outcome{Name: patch, Action: Removed, Reason: outdatedPatch})
	}
	if !gamedir.IsPack(s.Name) {
		return nil
	}
	return u.drop(s.Name + gamedir.BackupSuffix)
}

// remember notes the files that a step has left, all of which it has checked.
func (u *update) remember(s *step, in record) error {
	if !gamedir.IsPack(s.Name) {
		return nil
	}
	if s.Action == Unchanged && !s.dropPatch {
		in[s.Name] = s.seen
		return nil
	}
	at, err := u.locate(s.Name)
	if err != nil {
		return err
	}
	pair, err := gamedir.OpenPair(at.base, at.patch)
	if err != nil {
		return err
	}
	in[s.Name] = stampsOf(pair, s.target)
	return pair.Close()
}
