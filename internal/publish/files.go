package publish

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/internal/scan"
	"github.com/rules-pak/rules_pak/internal/site"
)

// A file is one of the release.
type file struct {
	site.File
	// inside is set for an archive that has been read. One that an earlier release has described need not be.
	inside *delta.View
	// isOld is set if an earlier site has described these bytes.
	isOld bool
}

// addFiles copies each file into the store, and describes it.
func (p *publisher) addFiles(ctx context.Context) error {
	parts, err := p.parts()
	if err != nil {
		return err
	}
	described := map[content.Sum]site.File{}
	for _, old := range p.earlier {
		for i := 0; old.text != nil && i < len(old.Files); i++ {
			described[old.Files[i].SHA256] = old.Files[i]
		}
	}
	for _, name := range p.Files.Names() {
		p.files = append(p.files, &file{File: site.File{Name: name, Part: parts[name]}})
	}
	if err := parallel.For(ctx, p.work.Threads, len(p.files), func(i int) error { return p.addFile(ctx, p.files[i], described) }); err != nil {
		return err
	}
	for _, f := range p.files {
		p.inventory.Files = append(p.inventory.Files, f.File)
	}
	return nil
}

// parts returns the part of each optional file, by its name.
func (p *publisher) parts() (map[string]string, error) {
	parts := map[string]string{}
	if p.Optional == nil {
		for _, old := range p.latest().Files {
			parts[old.Name] = old.Part
		}
	}
	var problems formats.Problems
	for _, part := range slices.Sorted(maps.Keys(p.Optional)) {
		for _, name := range p.Optional[part] {
			if other := parts[name]; other != "" && other != part {
				problems.Addf("%s is in the parts %q and %q, and can be in only one; narrow a pattern", name, other, part)
			} else if parts[name] = part; p.Files[name] == "" {
				problems.Addf("the part %q has %s, which is no file of the release", part, name)
			}
		}
	}
	return parts, problems.Err()
}

func (p *publisher) addFile(ctx context.Context, f *file, described map[content.Sum]site.File) (err error) {
	path := p.Files[f.Name]
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	if !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; name the files in it", path)
	}
	if f.Size, f.Executable = info.Size(), p.Executable[f.Name]; p.Executable == nil {
		f.Executable = info.Mode()&0o100 != 0
	}
	// Reading it fails if it is saved meanwhile, so the copy has the sum.
	source := []formats.File{formats.FromDisk(f.Name, path, info)}
	scan.RefusePointers(source)
	read := func(out io.Writer) error {
		var size int64
		err := content.Copy(ctx, out, source[0].Source, func(bytes int64) { size += bytes })
		if err == nil && size != f.Size {
			err = fmt.Errorf("%s %w; stop whatever writes to it and try again", path, formats.ErrSizeChanged)
		}
		return err
	}
	hash := sha256.New()
	if err := read(hash); err != nil {
		return err
	}
	// Some hosts refuse an empty file, and nobody needs to fetch one.
	if f.SHA256 = content.Sum(hash.Sum(nil)); f.Size > 0 {
		if err := p.store.add(ctx, f.Blob, func(out disk.File) error { return read(out) }); err != nil {
			return err
		}
	}
	defer p.work.Report(f.Size)
	at := gamedir.Location{Base: cmp.Or(p.store.path(f.Blob), path)}
	old, isOld := described[f.SHA256]
	if f.isOld = isOld && gamedir.IsPack(old.Name) == gamedir.IsPack(f.Name); f.isOld {
		f.Version, f.Catalog, f.Chunks = old.Version, old.Catalog, old.Chunks
		return p.addChunks(ctx, f, at)
	}
	jobs := [...]func() error{
		func() error { return p.addChunks(ctx, f, at) },
		func() error { return f.lookInside(ctx, at, p.work.Threads) },
	}
	threads := p.work.Threads
	if f.Size < small {
		threads = 1
	}
	if err := parallel.For(ctx, threads, len(jobs), func(i int) error { return jobs[i]() }); err != nil {
		return renamed{err, at.Base, path}
	}
	return nil
}

// renamed is an error about our copy of a file, which names the file that the user knows.
type renamed struct {
	error
	copy, original string
}

func (r renamed) Error() string { return strings.ReplaceAll(r.error.Error(), r.copy, r.original) }
func (r renamed) Unwrap() error { return r.error }

// lookInside checks and describes the entries, if the file is an archive.
func (f *file) lookInside(ctx context.Context, at gamedir.Location, threads int) (err error) {
	if f.inside, err = delta.OpenChecked(ctx, f.Name, at, threads); f.inside == nil {
		return err
	}
	if f.Unpacked = f.inside.Unpacked(); archive.PairOf(f.inside.Archive()) == nil {
		return nil
	}
	for _, entry := range f.inside.Entries {
		f.Catalog = max(f.Catalog, entry.Offset+entry.StoredSize)
	}
	f.Contents, err = f.inside.Contents(ctx, threads)
	return err
}

// addChunks gives a file its chunk list, unless asking for that would cost as much as it could save.
func (p *publisher) addChunks(ctx context.Context, f *file, at gamedir.Location) (err error) {
	const least = 64 << 10
	if f.Size < least || f.Size > site.MaxChunkedSize || f.isOld && p.carry(ctx, f.Chunks) == nil {
		return nil
	}
	file, err := at.Open()
	if err != nil {
		return err
	}
	defer file.Close()
	var list []byte
	err = site.SplitChunks(ctx, file, func(data []byte) error {
		chunk := site.ChunkOf(data)
		list = append(list, chunk[:]...)
		return nil
	})
	if err == nil {
		f.Chunks, err = p.store.addBytes(ctx, list)
	}
	return err
}

// carry adds a blob of an earlier site to this one.
func (p *publisher) carry(ctx context.Context, blob site.Blob) error {
	err := fs.ErrNotExist
	for _, old := range slices.Backward(p.earlier) {
		if old.text != nil && errors.Is(err, fs.ErrNotExist) {
			err = p.store.addFrom(ctx, old.host, blob)
		}
	}
	return err
}
