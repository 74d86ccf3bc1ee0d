// Package gear has the table of a rolling hash.
package gear

import (
	"crypto/sha256"
	"encoding/binary"
)

// Table has a random number for each byte. Shifting a hash and adding the next
// byte's number gives a hash of the last few bytes alone, so equal stretches of
// two files can be found wherever they lie. It is part of the format of chunk lists.
var Table = func() (table [256]uint64) {
	for i := range table {
		sum := sha256.Sum256([]byte{byte(i)})
		table[i] = binary.LittleEndian.Uint64(sum[:])
	}
	return table
}()
