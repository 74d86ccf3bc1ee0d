// Package same compares contents byte for byte, for wherever equal hashes are
// not proof enough.
package same

import (
	"bytes"
	"errors"
	"io"
	"sync"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/chunk"
)

type bufferPair [2][128 << 10]byte

var buffers = sync.Pool{New: func() any { return new(bufferPair) }}

// Bytes reports whether a and b give the same bytes.
func Bytes(a, b io.Reader) (bool, error) {
	pair := buffers.Get().(*bufferPair)
	defer buffers.Put(pair)
	for {
		fromA, errA := chunk.Fill(a, pair[0][:])
		fromB, errB := chunk.Fill(b, pair[1][:])
		if err := errors.Join(errA, errB); err != nil || !bytes.Equal(fromA, fromB) {
			return false, err
		}
		if len(fromA) < len(pair[0]) {
			return true, nil
		}
	}
}

// Sources reports whether a and b hold the same bytes.
func Sources(a, b formats.Source) (bool, error) {
	readerA, err := a.Open()
	if err != nil {
		return false, err
	}
	defer readerA.Close()
	readerB, err := b.Open()
	if err != nil {
		return false, err
	}
	defer readerB.Close()
	return Bytes(readerA, readerB)
}
