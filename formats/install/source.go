package install

import (
	"context"
	"errors"
	"fmt"
	"io"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/site"
)

// A source is where a release comes from: a site, or files on this machine.
type source interface {
	list(ctx context.Context) (release, error)
	// open fills in the target with an archive that was listed. It may draw on
	// what is installed, which then has to stay open as long as the target.
	open(ctx context.Context, name string, have *installed, t *target) error
}

// A release is what a source lists.
type release struct {
	names  []string // of the archives
	index  []string // nil if the order of the packs is unknown
	number int      // 0 if it has none
	// sums identify the archives. They are nil if the release may be a part of
	// the game, so that what it lacks must stay.
	sums map[string]site.Sum
}

// installed is what a player has of an archive.
type installed struct {
	location
	// pair is nil unless there is a pack that opens.
	pair *gamedir.Pair
	// A source that has hashed the pair's base sets baseSum, and intact if that
	// has proven it free of damage.
	baseSum site.Sum
	intact  bool
}

// A target is an archive of the release, ready to be read.
type target struct {
	// current is set if what is installed has been proven to be this archive.
	current bool
	// view is nil for a plain file, which is what takes no patch.
	view *fores.Reader
	// file has the archive's bytes, and is nil for a view that no one file holds.
	file *gamedir.File
	// part is file, if that is a proven download which only needs its name.
	part *part
	// size is that of the full archive.
	size int64
	// origin names it in messages.
	origin string
	// fromSite is set if SHA-256 has proven it, and downloaded counts the bytes
	// that this took.
	fromSite   bool
	downloaded int64

	cleanUps []func() error
}

func (t *target) close() {
	for _, cleanUp := range t.cleanUps {
		_ = cleanUp() // the files were only read, and the next run removes leftovers
	}
}

// read makes the file at a location the target.
func (t *target) read(at location, isPack bool) (err error) {
	if !isPack {
		if t.file, err = gamedir.Open(at.base); err == nil {
			t.size, t.cleanUps = t.file.Size(), append(t.cleanUps, t.file.Close)
		}
		return err
	}
	pair, err := gamedir.OpenPair(at.base, at.patch)
	if err != nil {
		return err
	}
	t.view, t.size, t.cleanUps = pair.Reader, pair.BaseSize()+pair.Patch().Committed, append(t.cleanUps, pair.Close)
	if pair.Patch().Committed == 0 {
		t.file = pair.BaseFile
	}
	if err := checkWhole(pair.Patch()); err != nil {
		return fmt.Errorf("%s: %w", at.patch, err)
	}
	return nil
}

// write writes the full archive, and checks a pack once it is written.
func (t *target) write(ctx context.Context, out formats.Output, threads int) (size int64, err error) {
	if t.file == nil {
		options := fores.DefaultOptions()
		options.Threads = threads
		return compactTo(ctx, out, t.view, options)
	}
	if err := copyFile(ctx, out, t.file); err != nil || t.view == nil {
		return t.size, err
	}
	copied, err := fores.NewReader(out, t.file.Size())
	if err != nil {
		return 0, err
	}
	return t.file.Size(), copied.VerifyPackHash(ctx)
}

func copyFile(ctx context.Context, out io.WriterAt, from *gamedir.File) error {
	to := io.NewOffsetWriter(out, 0)
	if err := content.Copy(ctx, to, wholeFile{from, from.Size()}, nil); err != nil {
		return err
	}
	if size, _ := to.Seek(0, io.SeekCurrent); size != from.Size() {
		return fmt.Errorf("%s was cut while it was being copied; try again", from.Path)
	}
	return nil
}

// A wholeFile is an open file as a [content.Source].
type wholeFile struct {
	io.ReaderAt
	size int64
}

func (f wholeFile) Open() (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(f, 0, f.size)), nil
}

// A localSource is archives that no listing vouches for, so each is checked by
// the means of its format.
type localSource struct {
	files   Files
	dir     string
	threads int
}

func (s localSource) list(context.Context) (release, error) {
	r, err := s.files.check()
	if err == nil && len(r.names) == 0 {
		err = fmt.Errorf("%s holds no %s archive; name the folder of the new release", s.dir, archive.Choices(".", ""))
	}
	return r, err
}

func (s localSource) open(ctx context.Context, name string, have *installed, t *target) (err error) {
	at := s.files.locate(name)
	t.origin = at.base
	if gamedir.IsPack(name) {
		return t.read(at, true)
	}
	opened, err := at.open()
	if err != nil {
		return err
	}
	defer opened.Close()
	if err := t.readPlain(at.base, have); err != nil || t.current {
		return err
	}
	// A method that we cannot decode is no damage.
	if err := opened.Verify(ctx, formats.Work{Threads: s.threads}); errors.Is(err, formats.ErrCorrupt) {
		return fmt.Errorf("%s: %w", at.base, err)
	}
	return ctx.Err()
}

// readPlain compares all the bytes, since an edit can keep both size and time.
func (t *target) readPlain(path string, have *installed) (err error) {
	if err = t.read(location{base: path}, false); err == nil && have.base != "" {
		var old *gamedir.File
		if old, err = gamedir.Open(have.base); err != nil {
			return err
		}
		defer old.Close()
		if old.Size() == t.size {
			t.current, err = content.Equal(old, io.NewSectionReader(t.file, 0, t.size))
		}
	}
	return err
}
