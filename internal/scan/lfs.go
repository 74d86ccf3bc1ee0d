package scan

import (
	"bytes"
	"context"
	"fmt"
	"io"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

const lfsSignature = "version https://git-lfs.github.com/spec/"

// Git LFS takes no larger file for a pointer.
const maxPointerSize = 1023

// RefusePointers makes those of the files that are Git LFS pointers fail when
// they are read. Checking then, and not now, saves opening them twice.
func RefusePointers(files []formats.File) {
	for i := range files {
		if files[i].Size <= maxPointerSize && !files[i].IsDir {
			files[i].Source = pointerGuard{files[i].Source}
		}
	}
}

// FindPointers reads what could be a pointer, for those who write no archive.
func FindPointers(ctx context.Context, files []formats.File, threads int) error {
	return parallel.For(ctx, threads, len(files), func(i int) error {
		if files[i].Size > maxPointerSize {
			return nil
		}
		return content.Copy(ctx, io.Discard, pointerGuard{files[i].Source}, nil)
	})
}

type pointerGuard struct{ formats.Source }

func (g pointerGuard) Open() (io.ReadCloser, error) {
	reader, err := g.Source.Open()
	if err != nil {
		return nil, err
	}
	return &guardedReader{ReadCloser: reader, source: g.Source}, nil
}

type guardedReader struct {
	io.ReadCloser
	source formats.Source
	head   [len(lfsSignature)]byte
	seen   int
}

func (r *guardedReader) Read(b []byte) (int, error) {
	n, err := r.ReadCloser.Read(b)
	r.seen += copy(r.head[r.seen:], b[:n])
	if bytes.Equal(r.head[:], []byte(lfsSignature)) {
		return 0, fmt.Errorf(`%q is a Git LFS pointer, not the asset; run "git lfs pull"`, r.source)
	}
	return n, err
}
