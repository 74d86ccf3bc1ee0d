package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/vfs"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// A location is the paths of an archive and of its patch. Either is empty if
// there is no such file.
type location struct{ base, patch string }

// A step takes one archive from what is installed to the new release.
type step struct {
	Outcome
	installed location
	// target has no Reader for a .vfs.
	target *gamedir.Pair

	plan       *fores.PatchPlan
	patchBound bool
	baseOpens  bool
	dropPatch  bool
	seen       verified // the files as they were when this was decided
}

type steps []*step

func (s steps) close() {
	for _, step := range s {
		_ = step.target.Close() // only read from
	}
}

const vfsExt = ".vfs"

func hasExt(name, ext string) bool { return strings.HasSuffix(strings.ToLower(name), ext) }
func isArchive(name string) bool   { return gamedir.IsPack(name) || hasExt(name, vfsExt) }

// decide applies the format's rule, reading only. It does not read again what
// is known to have been verified. The step holds the target open.
func decide(ctx context.Context, installed, target location, known verified, options fores.PatchOptions) (*step, error) {
	s := &step{Outcome: Outcome{Name: filepath.Base(target.base), Action: Unchanged}, installed: installed}
	var err error
	if gamedir.IsPack(s.Name) {
		if s.target, err = gamedir.OpenPair(target.base, target.patch); err != nil {
			return nil, err
		}
		err = s.decidePack(ctx, known, options)
	} else {
		s.target = new(gamedir.Pair)
		if s.target.BaseFile, err = gamedir.Open(target.base); err != nil {
			return nil, err
		}
		err = s.decideVFS()
	}
	if err != nil {
		_ = s.target.Close()
		if errors.Is(err, formats.ErrCorrupt) { // damage to what is installed is no error
			err = fmt.Errorf("%s: %w", target.base, err)
		}
		return nil, err
	}
	return s, nil
}

func (s *step) decidePack(ctx context.Context, known verified, options fores.PatchOptions) error {
	if s.installed.base == "" {
		return s.replacePack(ctx, "")
	}
	pair, err := gamedir.OpenPair(s.installed.base, s.installed.patch)
	if err == nil {
		defer pair.Close() // Windows cannot replace an open file
		s.baseOpens, s.patchBound, s.seen = true, pair.Patch().Bound, stampsOf(pair, s.target)
		if s.seen == known {
			return nil
		}
		if s.seen.Base != known.Base {
			err = pair.VerifyPackHash(ctx)
		}
	}
	if errors.Is(err, formats.ErrCorrupt) {
		return s.replacePack(ctx, "it was damaged")
	} else if err != nil {
		return err
	}
	if s.plan, err = fores.PlanPatch(ctx, pair.Reader, s.target.Reader, options); err != nil {
		return err
	}
	switch {
	case s.plan.Current():
		s.dropPatch = pair.PatchFile != nil && !s.patchBound
	case s.plan.Size() >= s.target.BaseSize()+s.target.Patch().Committed:
		s.replace("a patch would be no smaller")
	default:
		s.Action, s.Copied, s.Written = Patched, s.plan.CopySize(), s.plan.WriteSize()
	}
	return nil
}

// replacePack is replace for a target that no plan has checked.
func (s *step) replacePack(ctx context.Context, reason string) error {
	s.replace(reason)
	return cmp.Or(s.target.Patch().Damage, s.target.VerifyPackHash(ctx))
}

func (s *step) replace(reason string) {
	s.Action, s.Reason, s.dropPatch = Replaced, reason, s.installed.patch != ""
	if s.installed.base == "" {
		s.Action = Added
	}
}

// decideVFS always compares the bytes: a .vfs has no hash, and an edit can keep
// both its size and, in a reproducible download, its time.
func (s *step) decideVFS() error {
	target := s.target.BaseFile
	if _, err := vfs.NewReader(target, target.Size()); err != nil {
		return err
	}
	if s.installed.base == "" {
		s.replace("")
		return nil
	}
	installed, err := gamedir.Open(s.installed.base)
	if err != nil {
		return err
	}
	defer installed.Close()
	equal := installed.Size() == target.Size()
	if equal {
		equal, err = content.Equal(installed, io.NewSectionReader(target, 0, target.Size()))
	}
	if !equal {
		s.replace("a .vfs has no patches")
	}
	return err
}

// writeWhole writes the full target, and checks what it wrote.
func (s *step) writeWhole(ctx context.Context, out formats.Output, threads int) (err error) {
	if s.target.Reader != nil && s.target.Patch().Committed > 0 {
		options := fores.DefaultOptions()
		options.Threads = threads
		s.Copied, err = compactTo(ctx, out, s.target, options)
	} else if s.Copied, err = copyFile(ctx, out, s.target.BaseFile); err == nil && s.target.Reader != nil {
		err = checkCopy(out, s.Copied, s.target, func(copied *fores.Reader) error { return copied.VerifyPackHash(ctx) })
	}
	s.Written = s.Copied
	return err
}

func checkCopy(out io.ReaderAt, size int64, of *gamedir.Pair, verify func(*fores.Reader) error) error {
	copied, err := fores.NewReader(out, size)
	if err == nil {
		err = verify(copied)
	}
	if err != nil {
		return fmt.Errorf("from %s: %w", of.BaseFile.Path, err)
	}
	return nil
}

func copyFile(ctx context.Context, out io.WriterAt, from *gamedir.File) (int64, error) {
	buf := make([]byte, min(from.Size(), 1<<20))
	for offset := int64(0); offset < from.Size(); offset += int64(len(buf)) {
		buf = buf[:min(int64(len(buf)), from.Size()-offset)]
		if err := ctx.Err(); err != nil {
			return 0, err
		}
		if n, err := from.ReadAt(buf, offset); n < len(buf) {
			return 0, fmt.Errorf("copying %s: %w", from.Path, err)
		}
		if _, err := out.WriteAt(buf, offset); err != nil {
			return 0, err
		}
	}
	return from.Size(), nil
}
