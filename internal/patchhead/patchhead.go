// Package patchhead writes the header of a .fores patch. Alone, that is a patch
// which commits nothing.
package patchhead

import (
	"encoding/binary"

	"github.com/rules-pak/rules_pak/internal/fnv"
)

// Size is that of a header.
const Size = 32

// For returns the header for the base with this PackHash.
func For(packHash uint64) []byte {
	const magicAndVersion = "FORP\x02\x00\x00\x00"
	le := binary.LittleEndian
	head := le.AppendUint64(le.AppendUint64([]byte(magicAndVersion), packHash), 0)
	return le.AppendUint64(head, fnv.Sum(head))
}
