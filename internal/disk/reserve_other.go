//go:build !linux

package disk

import "io"

// Reserve is a hint that only Linux gains from.
func Reserve(io.WriterAt, int64, int64) {}
