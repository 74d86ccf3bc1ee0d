// Package extract writes an archive's files into a folder: all of them or none,
// and nothing outside it.
//
// The files are first written to a new staging folder. It holds no links, and
// there the file system itself says which names it takes for the same. Only
// when all are whole are they moved into place, and if a move fails the others
// are taken back.
package extract

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/parallel"
)

// Options say how to extract.
type Options struct {
	// Overwrite replaces files that exist, instead of refusing to start.
	Overwrite bool
	formats.Work
}

// To writes entries below dir, which it creates if need be.
func To(ctx context.Context, dir string, entries []archive.Entry, options Options) (err error) {
	tree, err := newTree(entries)
	if err != nil {
		return err
	}
	missing := missingFolders(dir)
	defer func() {
		for i := 0; err != nil && i < len(missing); i++ {
			_ = os.Remove(missing[i])
		}
	}()
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	moves, err := planMoves(root, tree, options.Overwrite)
	if err != nil {
		return err
	}

	stagingName := disk.TempName()
	if err := root.Mkdir(stagingName, 0o700); err != nil {
		return cannotWrite(dir, err)
	}
	defer func() { err = errors.Join(err, root.RemoveAll(stagingName)) }()
	s := staging{dir: filepath.Join(dir, stagingName) + string(filepath.Separator), final: dir}
	if err := s.fill(ctx, tree, options.Work); err != nil {
		return err
	}
	return commit(root, stagingName, moves)
}

// missingFolders returns dir and those above it, as far as they do not exist.
func missingFolders(dir string) (missing []string) {
	for dir = filepath.Clean(dir); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Lstat(dir); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		missing = append(missing, dir)
	}
	return missing
}

type staging struct{ dir, final string }

// filesPerJob keeps threads in different folders, where they do not wait for
// one another's locks, yet lets them share a large one.
const filesPerJob = 64

func (s staging) fill(ctx context.Context, tree *folder, work formats.Work) error {
	var jobs [][]*archive.Entry
	for dir := range tree.all() {
		// A folder that differs from another only in case may be that folder.
		if err := os.Mkdir(s.dir+dir.path, 0o777); err != nil && !errors.Is(err, fs.ErrExist) {
			return s.explain(dir.path, err)
		}
		jobs = appendJobs(jobs, dir.files)
	}
	return parallel.For(ctx, work.Threads, len(jobs), func(i int) error {
		for _, entry := range jobs[i] {
			if err := s.write(ctx, entry, work); err != nil {
				return s.explain(entry.Path, err)
			}
		}
		return nil
	})
}

func appendJobs(jobs [][]*archive.Entry, files []*archive.Entry) [][]*archive.Entry {
	const bytesPerJob = 2 << 20
	for len(files) > 0 {
		n := 0
		for size := int64(0); n < min(len(files), filesPerJob) && size < bytesPerJob; n++ {
			size += files[n].Size
		}
		jobs, files = append(jobs, files[:n]), files[n:]
	}
	return jobs
}

func (s staging) write(ctx context.Context, entry *archive.Entry, work formats.Work) error {
	path := s.dir + entry.Path
	file, err := disk.CreateNew(path)
	if err != nil {
		return err
	}
	if err := errors.Join(content.Copy(ctx, file, entry.Source, work.Progress), file.Close()); err != nil {
		return err
	}
	// Chtimes garbles a time that does not fit 64 bits of nanoseconds.
	if t := entry.Time; t.IsZero() || !t.Equal(time.Unix(0, t.UnixNano())) {
		return nil
	}
	return os.Chtimes(path, time.Time{}, entry.Time)
}

// explain words an error without the staging folder, which the user never sees.
func (s staging) explain(path string, err error) error {
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%q and another entry are one name to this file system; extract them apart, by pattern", path)
	}
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) && strings.HasPrefix(pathErr.Path, s.dir) {
		pathErr.Path = filepath.Join(s.final, path)
	}
	return err
}
