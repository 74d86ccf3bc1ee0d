// Package archive has the table of formats. Whatever works on archives of any
// format goes through it, and names none.
package archive

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/vfs"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// Specs is the table. rules/private/formats.bzl is its Starlark side.
var Specs = []*Spec{&vfsSpec, &foresSpec, &zipSpec}

// A Format is the name of an archive format, as a manifest spells it.
type Format string

// A Spec is one row of the table.
type Spec struct {
	Format Format
	// Extensions are those of its files, without the dot. The first is the default.
	Extensions []string
	// Keys are those manifest keys that it has and some other format lacks.
	Keys []string
	// TakesPatches is set if an update appends to a patch, and an index covers it.
	TakesPatches bool

	// Check returns the error that Write would give for the names and sizes of files.
	Check func(files []formats.File, options WriteOptions) error
	Write WriteFunc
	// Link is Write, but copies the payloads of files that come from an archive of
	// this format as they are. It is nil for a format that does not compress.
	Link WriteFunc

	// magics are the four bytes that its files can start with.
	magics []string
	// open owns file, unless it fails.
	open func(file *gamedir.File, options Options) (Archive, error)
}

// A WriteFunc replaces the contents of out with an archive, and returns its size.
type WriteFunc func(ctx context.Context, out formats.Output, files []formats.File, options WriteOptions) (int64, error)

// Settings are all that decides an archive's bytes, apart from its files. Each
// format uses those that its [Spec.Keys] name.
type Settings struct {
	ForceNames bool      `json:"force_names,omitzero"`
	Level      int       `json:"level"`
	MinGain    int       `json:"min_gain"`
	Dedup      bool      `json:"dedup"`
	Timestamp  time.Time `json:"timestamp"`
	// KeepTimes stores each file's own time in place of Timestamp.
	KeepTimes bool `json:"keep_times,omitzero"`
}

// DefaultSettings returns those of a pack that sets none.
func DefaultSettings() Settings {
	options := fores.DefaultOptions()
	return Settings{Level: options.Level, MinGain: options.MinGain, Dedup: options.Dedup, Timestamp: vfs.DefaultTime()}
}

// WriteOptions are the settings of an archive, and how to work on it.
type WriteOptions struct {
	Settings
	formats.Work
	// OnForced, if set, is told of the names that the format's own tool would refuse.
	OnForced func(formats.Problems)
}

// Spec returns the format's row, or nil if there is no such format.
func (f Format) Spec() *Spec {
	return find(func(s *Spec) bool { return s.Format == f })
}

// ByExtension returns the format that the name of a file asks for, in any case
// of letters, or nil.
func ByExtension(path string) *Spec {
	extension := strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	return find(func(s *Spec) bool { return slices.Contains(s.Extensions, extension) })
}

func find(matches func(*Spec) bool) *Spec {
	if i := slices.IndexFunc(Specs, matches); i >= 0 {
		return Specs[i]
	}
	return nil
}

// Takes reports whether a manifest key applies to the format.
func (s *Spec) Takes(key string) bool {
	return slices.Contains(s.Keys, key) || find(func(other *Spec) bool { return slices.Contains(other.Keys, key) }) == nil
}

// Names returns the formats that take a manifest key, or with "" all.
func Names(key string) []string {
	var names []string
	for _, s := range Specs {
		if s.Takes(key) {
			names = append(names, string(s.Format))
		}
	}
	return names
}

// Choices words [Names] for a message, each after a prefix: ".vfs, .fores or .zip".
func Choices(prefix, key string) string {
	names := Names(key)
	last := len(names) - 1
	if last == 0 {
		return prefix + names[0]
	}
	return prefix + strings.Join(names[:last], ", "+prefix) + " or " + prefix + names[last]
}
