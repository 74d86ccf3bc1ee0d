package formats

import (
	"bytes"
	"io/fs"
	"sync"
)

// A Buffer is an [Output] in memory. The zero value is empty and ready, and
// its methods are safe for concurrent use.
type Buffer struct {
	mu   sync.RWMutex
	data []byte
}

// NewBuffer returns a buffer that takes over data.
func NewBuffer(data []byte) *Buffer { return &Buffer{data: data} }

// Bytes returns the contents, which are valid until the next change.
func (b *Buffer) Bytes() []byte {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return b.data
}

// Size returns the length of the contents.
func (b *Buffer) Size() int64 { return int64(len(b.Bytes())) }

// ReadAt implements [io.ReaderAt].
func (b *Buffer) ReadAt(p []byte, offset int64) (int, error) {
	b.mu.RLock()
	defer b.mu.RUnlock()
	return bytes.NewReader(b.data).ReadAt(p, offset)
}

// WriteAt implements [io.WriterAt]. A gap before offset is filled with zeros.
func (b *Buffer) WriteAt(p []byte, offset int64) (int, error) {
	if offset < 0 {
		return 0, fs.ErrInvalid
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.extend(offset + int64(len(p)))
	return copy(b.data[offset:], p), nil
}

// Truncate cuts the contents to size, or pads them with zeros.
func (b *Buffer) Truncate(size int64) error {
	if size < 0 {
		return fs.ErrInvalid
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.extend(size)
	b.data = b.data[:size]
	return nil
}

func (b *Buffer) extend(size int64) {
	if missing := size - int64(len(b.data)); missing > 0 {
		b.data = append(b.data, make([]byte, missing)...)
	}
}
