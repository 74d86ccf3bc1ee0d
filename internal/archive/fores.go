package archive

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// Fores is the format of the FOnline engine.
const Fores Format = "fores"

var foresSpec = Spec{
	Format:       Fores,
	Extensions:   []string{"fores"},
	Keys:         []string{"level", "min_gain", "dedup"},
	TakesPatches: true,
	Check:        func(files []formats.File, o WriteOptions) error { return fores.Check(files, foresOptions(o)) },
	Write: func(ctx context.Context, out formats.Output, files []formats.File, o WriteOptions) (int64, error) {
		return fores.Write(ctx, out, files, foresOptions(o))
	},
	Link: func(ctx context.Context, out formats.Output, files []formats.File, o WriteOptions) (int64, error) {
		return fores.Link(ctx, out, files, foresOptions(o))
	},
	magics: []string{fores.Magic},
	open:   openFores,
}

func foresOptions(o WriteOptions) fores.Options {
	return fores.Options{Compression: fores.Compression{Level: o.Level, MinGain: o.MinGain}, Dedup: o.Dedup, ForceNames: o.ForceNames, Work: o.Work}
}

type foresArchive struct{ *gamedir.Pair }

func openFores(file *gamedir.File, options Options) (Archive, error) {
	patch := fores.PatchPath(file.Path)
	if options.NoPatch {
		patch = ""
	}
	// OpenPair has to open the patch before the base, so the base is opened again.
	pair, err := gamedir.OpenPair(file.Path, patch)
	if err != nil {
		return nil, err
	}
	return FromPair(pair), file.Close()
}

// FromPair returns a pair as an archive.
func FromPair(pair *gamedir.Pair) Archive { return foresArchive{pair} }

// PairOf returns the base and patch behind an archive, or nil if its format
// takes no patches.
func PairOf(a Archive) *gamedir.Pair {
	pack, _ := a.(foresArchive)
	return pack.Pair
}

// CheckPatch returns an error if an archive, which may be nil, is read through a
// patch that is not used in full. The game would pass over the same part.
func CheckPatch(a Archive) error {
	pair := PairOf(a)
	switch {
	case pair == nil:
	case pair.Patch().Damage != nil:
		return fmt.Errorf("%s is not used in full: %w", pair.PatchFile.Path, pair.Patch().Damage)
	case pair.Patch().Unfinished() > 0:
		return fmt.Errorf("%s: the last %d B of the patch belong to no commit; an update or a copy was cut short", pair.PatchFile.Path, pair.Patch().Unfinished())
	}
	return nil
}

// OpenPair is [Open] for where only a format that takes patches will do.
func OpenPair(path string, options Options) (*gamedir.Pair, error) {
	opened, err := Open(path, options)
	if err != nil {
		return nil, err
	}
	if pair := PairOf(opened); pair != nil {
		return pair, nil
	}
	_ = opened.Close()
	return nil, fmt.Errorf(`%s is a .%s, and only .fores packs have patches and an index; see "packer convert"`, path, opened.Format())
}

func (foresArchive) Format() Format { return Fores }
func (a foresArchive) Size() int64  { return a.BaseSize() + a.Patch().Size }

func (a foresArchive) Entries() []Entry { return collect(a.All(), a.Len()) }

func (a foresArchive) All() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for r := range a.Reader.All() {
			if !yield(Entry{File: r.File(), StoredSize: r.StoredSize, Offset: r.Offset, Codec: r.Codec.String(), InPatch: r.InPatch, Hash: r.Hash}) {
				return
			}
		}
	}
}

func (a foresArchive) Lookup(path string) (formats.File, bool) {
	resource, found := a.Reader.Lookup(strings.ReplaceAll(path, `\`, "/"))
	return resource.File(), found
}
