//go:build !amd64 || purego

package codec

import "hash/adler32"

// Adler returns the Adler-32 of b.
func Adler(b []byte) uint32 { return adler32.Checksum(b) }
