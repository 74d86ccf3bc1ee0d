package archive

import (
	"context"
	"fmt"
	"iter"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/zip"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// Zip is the format that LÖVE, PhysFS, Godot and many others load.
const Zip Format = "zip"

const splitZipMagic = "PK\x07\x08"

var zipSpec = Spec{
	Format:     Zip,
	Extensions: []string{"zip", "love", "pk3", "pk4"},
	Keys:       []string{"level", "min_gain", "extension"},
	Check:      func(files []formats.File, o WriteOptions) error { return zip.Check(files, zipOptions(o)) },
	Write: func(ctx context.Context, out formats.Output, files []formats.File, o WriteOptions) (int64, error) {
		return zip.Write(ctx, out, files, zipOptions(o))
	},
	Link: func(ctx context.Context, out formats.Output, files []formats.File, o WriteOptions) (int64, error) {
		return zip.Link(ctx, out, files, zipOptions(o))
	},
	magics: []string{"PK\x03\x04", "PK\x05\x06"},
	open:   openZip,
}

func zipOptions(o WriteOptions) zip.Options {
	return zip.Options{Level: o.Level, MinGain: o.MinGain, ForceNames: o.ForceNames, Work: o.Work}
}

type zipArchive struct {
	*gamedir.File
	*zip.Reader
}

func openZip(file *gamedir.File, options Options) (Archive, error) {
	reader, err := zip.NewReader(file, file.Size(), zip.ReadOptions{Encoding: options.Encoding})
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file.Path, err)
	}
	return zipArchive{file, reader}, nil
}

func (zipArchive) Format() Format { return Zip }

func (a zipArchive) Entries() []Entry { return collect(a.All(), a.Len()) }

func (a zipArchive) All() iter.Seq[Entry] {
	return func(yield func(Entry) bool) {
		for m := range a.Reader.All() {
			if !yield(Entry{File: m.File(), StoredSize: m.StoredSize, Offset: m.HeaderOffset, Codec: m.Method.String(), Time: m.ModTime}) {
				return
			}
		}
	}
}

func (a zipArchive) Lookup(path string) (formats.File, bool) {
	member, found := a.Reader.Lookup(strings.ReplaceAll(path, `\`, "/"))
	return member.File(), found
}

// DataOffset returns where the stored bytes start. In a ZIP that costs a read.
func (e Entry) DataOffset() (int64, error) {
	if member, inZip := e.Source.(zip.Member); inZip {
		return member.DataOffset()
	}
	return e.Offset, nil
}

// CheckNames returns an error if the archive's names need [Options.Encoding].
func CheckNames(a Archive) error {
	if z, isZip := a.(zipArchive); isZip {
		if err := z.CheckNames(); err != nil {
			return fmt.Errorf("%s: %w", z.Path, err)
		}
	}
	return nil
}
