// Package install brings a game on disk from one release to the next.
//
// [Publish] writes a release into a site for any static host, and [UpdateWith]
// brings a player's folder to it, or to a plain folder. [WriteOverlay] makes the
// files that do the same when they are copied over the shipped ones, and [Copy]
// puts a developer's build in place. [Patch] only appends, and [Compact] turns a
// pack and its patch into one full pack.
//
// Those that change a game's folder take the engine's lock, and can be stopped at
// any moment: each file is then the old one or the new one, and the next run goes
// on from there.
package install

import (
	"errors"
	"fmt"

	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/download"
	"github.com/rules-pak/rules_pak/internal/fetch"
)

// The errors to test for with [errors.Is].
var (
	// ErrUnavailable marks a host that cannot be reached, or is not whole yet. Try later, or another mirror.
	ErrUnavailable = fetch.ErrUnavailable
	// ErrMismatch marks a file of a site that is not the one that its release lists. It wraps [ErrUnavailable].
	ErrMismatch = fetch.ErrMismatch

	// ErrUntrusted marks a release that is refused for its signature, its number or its product.
	ErrUntrusted = errors.New("the release is not trusted")
	// ErrSignature marks a release that the key does not vouch for. It wraps [ErrUntrusted].
	ErrSignature = untrustedf("not signed with the publisher's key")
	// ErrDowngrade marks a release whose number the install has passed. It wraps [ErrUntrusted].
	ErrDowngrade = untrustedf("not newer than the installed release")

	// ErrLocked marks a refusal because another writer is at work in the folder.
	ErrLocked = disk.ErrBusy
	// ErrInUse marks a refusal to replace an archive that a running program has open.
	ErrInUse = disk.ErrInUse

	// ErrNoRoom marks an update that the disk cannot hold.
	ErrNoRoom = download.ErrNoRoom
)

type untrusted struct{ error }

func (u untrusted) Unwrap() []error { return []error{u.error, ErrUntrusted} }

func untrustedf(format string, args ...any) error { return untrusted{fmt.Errorf(format, args...)} }

// An Action is what is done about a file.
type Action string

// The actions.
const (
	Unchanged Action = "unchanged"
	Added     Action = "added"
	Patched   Action = "patched"
	Replaced  Action = "replaced"
	Removed   Action = "removed"
	// Outdated is for a plan alone. Whether the file is patched or replaced is known only after the download.
	Outdated Action = "outdated"
	// Moved is for a file, link or folder that lay where the release needs a folder.
	Moved Action = "moved"
)

// An Outcome tells what became of one file.
type Outcome struct {
	// Name is the file's path in the game's folder; for a patched pack, that of its base.
	Name   string `json:"name"`
	Action Action `json:"action"`
	// Reason may say why it was removed or written anew.
	Reason string `json:"reason,omitzero"`
	// Kept is where the old file is now, below .packer-kept, if it was no file of a release.
	Kept string `json:"kept,omitzero"`
	// Copied counts the bytes taken from the release. Those of a delta that makes
	// several files count for the first. Written counts those that were put in place.
	Copied  int64 `json:"copied,omitzero"`
	Written int64 `json:"written,omitzero"`
}

const outdatedPatch = "the base no longer needs it"
