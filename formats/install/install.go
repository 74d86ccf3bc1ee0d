// Package install brings archives on disk from one release of a game to the next.
//
// [Publish] writes a release as a site for any static host, and [Update] brings
// a player's folder to it, or to a plain folder of archives. [WriteRelease] makes
// the files that do the same when they are copied over the shipped ones, and
// [Copy] puts a developer's build in place. [Patch] only appends, and [Compact]
// turns a pair into one full pack.
//
// Those that change a game's folder take the engine's lock, and can be stopped at
// any moment: each pack is then the old one or the new one, and the next run goes
// on from there.
package install

import (
	"errors"

	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fetch"
)

// The errors to test for with [errors.Is].
var (
	// ErrLocked marks a refusal because another writer is at work in the folder.
	ErrLocked = disk.ErrBusy
	// ErrSignature marks a release that the key does not vouch for.
	ErrSignature = errors.New("not signed with the publisher's key")
	// ErrDowngrade marks a release with a lower number than the installed one.
	ErrDowngrade = errors.New("older than the installed release")
	// ErrMismatch marks a file of a site that is not the one in its listing.
	ErrMismatch = fetch.ErrMismatch
)

// An Action is what was done about a file.
type Action string

// The actions.
const (
	Unchanged Action = "unchanged"
	Added     Action = "added"
	Patched   Action = "patched"
	Replaced  Action = "replaced"
	Removed   Action = "removed"
	// Outdated is for a dry run alone. Whether the file would be patched or
	// replaced is known only after the download.
	Outdated Action = "outdated"
)

// An Outcome tells what became of one archive, patch or index.
type Outcome struct {
	Name   string // of the file; for a patched pack, of its base
	Action Action
	Reason string // why it was removed, kept, or written anew
	// Copied counts the bytes taken from the new release: from a site, those that
	// were downloaded. Written counts those that were put in place.
	Copied, Written int64
}

const outdatedPatch = "the base no longer needs it"
