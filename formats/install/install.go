// Package install brings archives on disk from one release of a game to the next.
//
// [Update] does so on a player's machine, and [WriteRelease] makes the files
// that do the same when they are copied over the shipped ones. Both decide by
// the same code whether to patch a pack, replace it or leave it alone. [Patch]
// only appends, and [Compact] turns a pair into one full pack.
//
// All but WriteRelease take the engine's lock, and can be stopped at any moment:
// each pack is then the old one or the new one, and the next run goes on from
// there.
package install

import (
	"github.com/rules-pak/rules_pak/internal/disk"
)

// ErrLocked marks a refusal because another writer is at work in the folder.
var ErrLocked = disk.ErrBusy

// An Action is what was done about a file.
type Action string

// The actions.
const (
	Unchanged Action = "unchanged"
	Added     Action = "added"
	Patched   Action = "patched"
	Replaced  Action = "replaced"
	Removed   Action = "removed"
)

// An Outcome tells what became of one archive, patch or index.
type Outcome struct {
	Name   string // of the file; for a patched pack, of its base
	Action Action
	Reason string // why it was removed, or written anew
	// Copied counts the bytes taken from the new release, and Written those
	// and the new catalog or index.
	Copied, Written int64
}

const outdatedPatch = "the base no longer needs it"
