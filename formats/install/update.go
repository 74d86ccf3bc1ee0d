package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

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
	// Release is the URL or folder of a site that [Publish] wrote, or a folder
	// with the archives to arrive at.
	Release string
}

// Options are the settings of an update. Start from [DefaultOptions].
type Options struct {
	fores.PatchOptions
	// Key is the publisher's public key, as the text of minisign's file. The
	// install remembers it, and from then on takes only releases that it signed.
	Key []byte
	// AllowDowngrade takes a release with a lower number than the installed one.
	AllowDowngrade bool
	// DryRun changes nothing. [Outcome.Copied] tells what would be downloaded.
	DryRun bool
	// Progress, if set, is told how the download for an archive goes, by one
	// goroutine at a time. Each download starts with done at 0.
	Progress func(name string, done, total int64)
	// Client makes the requests. The default follows the proxy variables.
	Client *http.Client
	// Timeout is how long a server may stay silent; 0 means 30 seconds.
	Timeout time.Duration
}

// DefaultOptions returns the settings that the packer uses unless told otherwise.
func DefaultOptions() Options { return Options{PatchOptions: fores.DefaultPatchOptions()} }

// Update is [UpdateWith] for a caller that has no other options.
func Update(ctx context.Context, dirs Dirs, options fores.PatchOptions) ([]Outcome, error) {
	return UpdateWith(ctx, dirs, Options{PatchOptions: options})
}

// UpdateWith brings an installed game to a release, and tells what it did, also
// when it fails part of the way. It fetches and checks every archive before it
// changes any. It removes those that it installed from a site, once the site
// no longer has them.
//
// The index is rebuilt last, for the packs that the release's index lists, or
// else the installed one.
func UpdateWith(ctx context.Context, dirs Dirs, options Options) ([]Outcome, error) {
	u, err := startUpdate(ctx, dirs, options)
	if err != nil {
		return nil, err
	}
	return u.finish(ctx)
}

type update struct {
	folder
	dirs    []string // as a game lists them
	options Options
	record  record

	source   source
	release  release
	owner    string
	outcomes []Outcome
}

// startUpdate lists the release and takes the lock. If it fails, it has made no folder.
func startUpdate(ctx context.Context, dirs Dirs, options Options) (*update, error) {
	u := &update{folder: folder{disk.Unlocked(dirs.Install), dirs.Install}, dirs: []string{dirs.Install}, options: options, owner: siteOwner}
	if dirs.Base != "" {
		if err := gamedir.CheckDir(dirs.Base); err != nil {
			return nil, err
		}
		u.dirs = []string{dirs.Base, dirs.Install}
	}
	if err := checkRoles(dirs); err != nil {
		return nil, err
	}
	return u, u.start(ctx, func() (source, error) { return u.chooseSource(ctx, dirs.Release) })
}

func (u *update) start(ctx context.Context, choose func() (source, error)) (err error) {
	lock := func() (err error) {
		if !u.options.DryRun {
			u.folder, err = lockFolder(u.path)
		}
		return err
	}
	// The record must be read under the lock, but a mistyped release should
	// leave no empty folder behind.
	existed := disk.Exists(u.path)
	if existed {
		if err := lock(); err != nil {
			return err
		}
	}
	if err = u.loadRecord(); err == nil {
		u.source, err = choose()
	}
	if err == nil {
		u.release, err = u.source.list(ctx)
	}
	if err == nil && u.release.number != 0 && u.release.number < u.record.Number && !u.options.AllowDowngrade {
		err = fmt.Errorf("release %d is %w, %d; if a cache is stale, try again later, and to go back, allow a downgrade", u.release.number, ErrDowngrade, u.record.Number)
	}
	if err != nil {
		_ = u.Close()
	} else if !existed {
		err = lock()
	}
	return err
}

func (u *update) finish(ctx context.Context) ([]Outcome, error) {
	defer u.Close()
	err := u.run(ctx)
	return u.outcomes, err
}

func (u *update) run(ctx context.Context) (err error) {
	if !u.options.DryRun {
		if err := u.recover(); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, u.sweep(err == nil)) }()
	}
	steps := make([]*step, len(u.release.names))
	for i, name := range u.release.names {
		at, err := u.locate(name)
		if err != nil {
			return err
		}
		if steps[i], err = decide(ctx, u.source, name, at, u.options.PatchOptions, func(s *step, t *target) error { return u.stageStep(ctx, s, t) }); err != nil {
			return err
		}
	}
	if u.release.number != 0 {
		u.record.Number = u.release.number
	}
	if err := u.remember(u.record.Installed[u.owner].with(u.release)); err != nil {
		return err
	}
	for _, s := range steps {
		if err := u.apply(ctx, s); err != nil {
			return err
		}
		if err := u.noteProof(ctx, s); err != nil {
			return err
		}
	}
	if slices.ContainsFunc(steps, func(s *step) bool { return s.staged != nil && s.Action != Patched }) {
		if err := u.Sync(); err != nil {
			return err
		}
	}
	if u.release.sums != nil {
		if err := u.removeDropped(ctx, u.release); err != nil {
			return err
		}
		if err := u.remember(owned(nil).with(u.release)); err != nil {
			return err
		}
	}
	if _, copied := u.release.sums[fores.IndexName]; copied || u.options.DryRun {
		return nil
	}
	if err := u.rebuildIndex(); err != nil {
		return fmt.Errorf("the packs are up to date, but not their index: %w", err)
	}
	return nil
}

// recover deals with what is left of a run of ours or of the engine that was killed.
func (u *update) recover() error {
	if err := u.sweep(false); err != nil {
		return err
	}
	names, err := listNames(u.path)
	if err != nil {
		return err
	}
	for _, name := range append(names, u.release.names...) {
		if base := strings.TrimSuffix(name, gamedir.BackupSuffix); gamedir.IsPack(base) && gamedir.NeedsRestoring(u.Join(base)) {
			if err := u.place(&part{dir: u.Dir, name: base + gamedir.BackupSuffix}, base); err != nil {
				return err
			}
			if err := u.Sync(); err != nil {
				return err
			}
		}
	}
	return nil
}

// sweep removes our scratch files, and once the update is done all else that
// it no longer needs.
func (u *update) sweep(done bool) error {
	names, err := listNames(u.path)
	for _, name := range names {
		if isOwn(name, scratchSuffix) || done && (isOwn(name, downloadSuffix) || name == stampsName || isAbandoned(u.Join(name))) {
			if err := u.Remove(name); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return err
}

// isAbandoned recognises a temporary file that is too old for a running build.
func isAbandoned(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && disk.IsTempName(info.Name()) && time.Since(info.ModTime()) > 24*time.Hour
}

func (u *update) locate(name string) (at location, err error) {
	if patch := fores.PatchPath(name); gamedir.IsPack(name) && u.has(patch) {
		at.patch = u.Join(patch)
	}
	at.base, err = gamedir.Find(u.dirs, name)
	return at, err
}

// stageStep writes what the step takes from the release into the install, under
// a hidden name.
func (u *update) stageStep(ctx context.Context, s *step, t *target) (err error) {
	switch {
	case u.options.DryRun:
	case s.Action == Patched:
		stage := s.plan.Stage
		if t.fromSite {
			stage = s.plan.StageProven
		}
		if s.staged, err = newScratch(u.Dir); err == nil {
			err = errors.Join(stage(ctx, s.staged), s.staged.Close())
		}
	case t.part != nil:
		s.staged, t.part = t.part, nil
		err = errors.Join(s.staged.Sync(), s.staged.Close())
	default:
		s.staged, err = u.stage(func(out disk.File) (err error) {
			s.Written, err = t.write(ctx, out, u.options.Threads)
			return err
		})
	}
	return err
}

func (u *update) note(outcome Outcome) { u.outcomes = append(u.outcomes, outcome) }

// change notes an outcome, once do has brought it about.
func (u *update) change(outcome Outcome, do func() error) error {
	if !u.options.DryRun {
		if err := do(); err != nil {
			return err
		}
	}
	u.note(outcome)
	return nil
}

func (u *update) apply(ctx context.Context, s *step) error {
	patch := fores.PatchPath(s.Name)
	err := u.change(s.Outcome, func() error {
		if err := u.commit(ctx, s, patch); err != nil || !gamedir.IsPack(s.Name) {
			return err
		}
		return u.drop(s.Name + gamedir.BackupSuffix)
	})
	if err != nil || !s.dropPatch {
		return err
	}
	return u.change(Outcome{Name: patch, Action: Removed, Reason: outdatedPatch}, func() error { return u.drop(patch) })
}

func (u *update) commit(ctx context.Context, s *step, patch string) error {
	switch s.Action {
	case Unchanged:
		return nil
	case Patched:
		if err := s.staged.open(); err != nil {
			return err
		}
		defer s.staged.Close()
		return u.appendTo(ctx, patch, s.plan, s.patchBound, s.base, s.baseInfo)
	default:
		// While the old pair can be read, its patch stays until the new base is
		// in place. Any other might bind to that, and show some third release.
		if s.dropPatch && s.baseInfo == nil {
			if err := u.drop(patch); err != nil {
				return err
			}
		}
		return u.place(s.staged, s.Name)
	}
}
