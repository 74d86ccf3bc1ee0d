//go:build !linux

package scan

// FindMapped finds nothing here. On Windows, a mapped file gets no trusted stamp.
func FindMapped() Mapped { return nil }
