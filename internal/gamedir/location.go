package gamedir

import (
	"errors"
	"io"

	"github.com/rules-pak/rules_pak/formats/fores"
)

// A Location is the paths of a game's file and of its patch. Either is empty if
// there is no such file.
type Location struct{ Base, Patch string }

// OpenPair opens the pack that lies there.
func (at Location) OpenPair() (*Pair, error) { return OpenPair(at.Base, at.Patch) }

// Open opens the file without its patch, and so makes a location a source of bytes.
func (at Location) Open() (io.ReadCloser, error) { return Open(at.Base) }

func (at Location) String() string { return at.Base }

// CheckWhole refuses a patch that is damaged or cut short. A reader falls back to
// an earlier commit, and that older release would pass for the pair's.
func CheckWhole(patch fores.PatchInfo) error {
	if patch.Damage == nil && patch.Unfinished() > 0 {
		return errors.New("the patch is cut short; copy it again, or finish the update that was writing it")
	}
	return patch.Damage
}
