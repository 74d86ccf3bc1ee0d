package mount

import (
	"io"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// A Pack is a single .fores whose files are open.
type Pack struct {
	*fores.Reader
	files io.Closer
}

// OpenPack opens the base at path, through the patch beside it if there is one.
func OpenPack(path string) (*Pack, error) { return OpenPair(path, fores.PatchPath(path)) }

// OpenPair opens a base through a patch that lies elsewhere. If patch is empty
// or names no file, the base alone is the view.
func OpenPair(base, patch string) (*Pack, error) {
	pair, err := gamedir.OpenPair(base, patch)
	if err != nil {
		return nil, err
	}
	return &Pack{pair.Reader, pair}, nil
}

// Close closes the base and the patch.
func (p *Pack) Close() error { return p.files.Close() }
