package install

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/download"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// Dirs are the folders of an update.
type Dirs struct {
	// Install takes all writes. It is created if need be.
	Install string
	// Base, if set, is a read-only folder behind it, such as game.apk!/assets.
	Base string
	// Release is the URL or folder of a site that [Publish] wrote, or a plain folder with the files to arrive at.
	Release string
}

// Options are the settings of an update. Start from [DefaultOptions].
//
// The install remembers the key, the channel and the parts, for each product apart.
type Options struct {
	fores.PatchOptions
	// Key is the publisher's public key, as the text of minisign's file. From then
	// on, the install takes only signed releases.
	Key []byte
	// Channel is the one to follow. At first that is "release".
	Channel string
	// With are optional parts to install, and Without those to remove.
	With, Without []string
	// AllowDowngrade takes a release whose number the install has passed.
	AllowDowngrade bool

	// DryRun stops after the plan, and returns its changes as the outcomes.
	DryRun bool
	// DownloadOnly stops before the first file is changed, so the game may be
	// running. The next update puts the release in place, also without a host.
	DownloadOnly bool

	// Planned, if set, is told the plan before anything large is fetched.
	Planned func(Plan)
	// Progress, if set, is told the bytes that have been fetched, over the whole
	// update. Neither figure ever falls. It is called by one goroutine at a time.
	Progress func(done, total int64)

	// Client makes the requests. The default follows the proxy variables.
	Client *http.Client
	// Timeout is how long a server may stay silent; 0 means 30 seconds.
	Timeout time.Duration
}

// DefaultOptions returns the settings that the packer uses unless told otherwise.
func DefaultOptions() Options { return Options{PatchOptions: fores.DefaultPatchOptions()} }

// UpdateWith brings an installed game to a release, and tells what it did, also
// when it fails part of the way. It fetches and proves every file before it changes any.
//
// It destroys only bytes that a release of the product had. Any other file in its
// way is moved below .packer-kept, as [Outcome.Kept] tells.
func UpdateWith(ctx context.Context, dirs Dirs, options Options) ([]Outcome, error) {
	return newUpdate(dirs, options).run(ctx, (*update).readRelease)
}

// Copy gives the folder dir the very bytes of files, and removes the patches
// that would hide them. It is an update in all else.
//
// It also removes what an earlier call copied for the same owner and files no
// longer has. So several builds can share a folder, each under a name of its own.
func Copy(ctx context.Context, dir string, files Files, owner string) ([]Outcome, error) {
	return newUpdate(Dirs{Install: dir}, DefaultOptions()).run(ctx, func(u *update, ctx context.Context) (*release, error) {
		return copyRelease(ctx, files, owner, u.Threads)
	})
}

// An update goes one way: the release and what is installed give a plan, the plan
// gives proven files in a staging folder, and one commit puts them in place.
type update struct {
	Dirs
	Options
	// folder is unlocked until the update has something to write.
	folder
	isLocked bool
	givenKey string
	record   record
	sums     sumCache
	outcomes []Outcome

	// Tests replace these two.
	wrap func(disk.Dir) disk.Dir
	free func(path string) int64
}

func newUpdate(dirs Dirs, options Options) *update {
	return &update{Dirs: dirs, Options: options, folder: folder{disk.Unlocked(dirs.Install), dirs.Install}, free: disk.Free}
}

// searched returns the folders as a game lists them.
func (u *update) searched() []string {
	if u.Base == "" {
		return []string{u.Install}
	}
	return []string{u.Base, u.Install}
}

func (u *update) lock() error {
	if u.isLocked || u.DryRun {
		return nil
	}
	locked, err := lockFolder(u.Install)
	if err != nil {
		return err
	}
	if u.folder, u.isLocked = locked, true; u.wrap != nil {
		u.Dir = u.wrap(u.Dir)
	}
	return nil
}

func (u *update) run(ctx context.Context, read func(*update, context.Context) (*release, error)) ([]Outcome, error) {
	defer func() {
		if u.isLocked {
			u.unlock()
		}
	}()
	err := u.open()
	if err == nil && !u.DryRun && !u.DownloadOnly {
		err = u.finishPending(ctx)
	}
	if err != nil {
		return u.outcomes, err
	}
	r, err := read(u, ctx)
	if err == nil {
		err = u.bring(ctx, r)
	} else if len(u.outcomes) > 0 {
		err = fmt.Errorf("the release that had arrived is installed now, but looking for a newer one failed: %w", err)
	}
	return u.outcomes, err
}

// open reads the record under the lock. It makes no folder unless there is a key to
// remember, so that a mistyped release leaves nothing behind.
func (u *update) open() error {
	if fetch.IsURL(u.Install) || u.Install == "" {
		return fmt.Errorf("the first argument must be a folder; %s", order)
	}
	if u.Base != "" {
		if err := gamedir.CheckDir(u.Base); err != nil {
			return err
		}
	}
	key, err := parseKey(u.Key)
	if err != nil {
		return err
	}
	if err := checkIsNoSite(u.Install); err != nil {
		return err
	}
	if key != "" || disk.Exists(u.Install) {
		if err := u.lock(); err != nil {
			return err
		}
	}
	if err := u.loadRecord(); err != nil || key == "" {
		return err
	}
	return u.rememberKey(key)
}

func (u *update) bring(ctx context.Context, r *release) error {
	p := u.record.product(r.product)
	s, err := u.survey(ctx, r, p)
	if err != nil {
		return err
	}
	if p.Pending != nil && p.Pending.Release == s.id && u.hasArrived(ctx, p) { // this run is not to put it in place
		u.announce(s.planOfPending(p.Pending))
		return nil
	}
	downloads, err := u.planDownloads(ctx, s)
	if err != nil {
		return err
	}
	if u.announce(s.plan(downloads)); u.DryRun {
		return nil
	}
	if err := u.stage(ctx, s, downloads); err != nil || u.DownloadOnly {
		return err
	}
	if err := u.commit(ctx, p, s.unchanged); err != nil {
		return err
	}
	s.mendModes()
	return nil
}

func (u *update) announce(plan Plan) {
	if u.Planned != nil {
		u.Planned(plan)
	}
	if u.DryRun {
		u.outcomes = plan.Changes
	}
}

// stage gathers the files, and notes in the record what is left to do. From then on the update needs no host.
func (u *update) stage(ctx context.Context, s *survey, downloads *download.Plan) error {
	if err := downloads.CheckRoom(); err != nil {
		return err
	}
	if !u.isLocked {
		if err := u.lock(); err != nil {
			return err
		}
		if u.has(recordName) { // the folder was not there when this run began
			return fmt.Errorf("%s: %w", u.Install, ErrLocked)
		}
		downloads.Staging.Dir = u.Dir
	}
	err := downloads.Run(ctx, u.Progress)
	if err == nil {
		err = u.notePending(s, downloads)
	}
	if disk.IsFull(err) {
		err = fmt.Errorf("%w: %w; free some and try again", ErrNoRoom, err)
	}
	// The disk must not stay full, and only what came from a host is worth keeping.
	if errors.Is(err, ErrNoRoom) || err != nil && s.release.host == nil && s.product.Pending == nil {
		downloads.Staging.Clear()
	}
	return err
}
