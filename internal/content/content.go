// Package content copies and compares the bytes of files, through pooled buffers.
package content

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"io"
	"os"
	"sync"
)

// A Source can be read any number of times.
type Source interface {
	Open() (io.ReadCloser, error)
}

// A Path is the [Source] of a file on disk.
type Path string

// Open implements [Source].
func (p Path) Open() (io.ReadCloser, error) { return os.Open(string(p)) }

// Fill reads until buf is full or r ends. Unlike [io.ReadFull], it does not
// mistake an [io.ErrUnexpectedEOF] from r for the end, and drops no error.
func Fill(r io.Reader, buf []byte) ([]byte, error) {
	got := 0
	for got < len(buf) {
		n, err := r.Read(buf[got:])
		got += n
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
	}
	return buf[:got], nil
}

// Most files fit the buffer, and so are decoded and written in one step.
type copyBuffer [1 << 20]byte

var copyBuffers = sync.Pool{New: func() any { return new(copyBuffer) }}

// Copy writes the bytes of source to out, until ctx is done. It tells progress,
// unless that is nil, of each batch of bytes.
func Copy(ctx context.Context, out io.Writer, source Source, progress func(bytes int64)) error {
	reader, err := source.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	buf := copyBuffers.Get().(*copyBuffer)
	defer copyBuffers.Put(buf)
	for ctx.Err() == nil {
		data, err := Fill(reader, buf[:])
		if err != nil {
			return err
		}
		if progress != nil {
			progress(int64(len(data)))
		}
		if _, err := out.Write(data); err != nil || len(data) < len(buf) {
			return err
		}
	}
	return ctx.Err()
}

// CRC returns a checksum of source, by which to find files that may be equal.
func CRC(ctx context.Context, source Source, progress func(bytes int64)) (uint32, error) {
	crc := crc32.NewIEEE()
	err := Copy(ctx, crc, source, progress)
	return crc.Sum32(), err
}

type bufferPair [2][128 << 10]byte

var bufferPairs = sync.Pool{New: func() any { return new(bufferPair) }}

// Equal reports whether a and b give the same bytes. Equal hashes do not prove that.
func Equal(a, b io.Reader) (bool, error) {
	pair := bufferPairs.Get().(*bufferPair)
	defer bufferPairs.Put(pair)
	for {
		fromA, errA := Fill(a, pair[0][:])
		fromB, errB := Fill(b, pair[1][:])
		if err := errors.Join(errA, errB); err != nil || !bytes.Equal(fromA, fromB) {
			return false, err
		}
		if len(fromA) < len(pair[0]) {
			return true, nil
		}
	}
}

// EqualSources reports whether a and b hold the same bytes.
func EqualSources(a, b Source) (bool, error) {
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
	return Equal(readerA, readerB)
}
