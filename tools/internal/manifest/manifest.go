// Package manifest reads pak.yaml into the resolved settings of each pack.
package manifest

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/rules-pak/rules_pak/internal/archive"
)

// FileName is the usual name of a manifest.
const FileName = "pak.yaml"

// A Manifest lists the packs of a game.
type Manifest struct {
	Path  string
	Packs []Pack   // in the order of the file
	Index []string // names of packs; later ones win

	byName map[string]int // positions in Packs, by names and file names in lower case
}

// A Pack holds everything that decides one archive, with the defaults applied.
// Its JSON form changes only with something that the pack depends on, and not
// with a comment.
type Pack struct {
	Name   string         `json:"name"`
	Format archive.Format `json:"format"`
	// Extension is that of the archive, if it is not the format's usual one.
	Extension string   `json:"extension,omitzero"`
	Sources   []Source `json:"sources"`
	// Bases are in the game's order: later ones win.
	Bases []Base `json:"bases,omitempty"`

	LastWins bool  `json:"last_wins,omitzero"` // on_conflict: last
	MaxSize  int64 `json:"max_size,omitzero"`  // 0 for none

	archive.Settings

	At Position `json:"-"`
}

// NewPack returns a pack with the built-in defaults and no sources.
func NewPack(name string, format archive.Format) Pack {
	return Pack{Name: name, Format: format, Settings: archive.DefaultSettings()}
}

// FileName returns the name of the pack's archive.
func (p Pack) FileName() string { return p.Name + "." + cmp.Or(p.Extension, string(p.Format)) }

// A Source is one folder of a pack. Its paths and patterns are clean: see
// [CleanDir], [CleanPrefix] and [CleanPattern].
type Source struct {
	Dir     string   `json:"dir"` // relative to the manifest
	Prefix  string   `json:"prefix,omitzero"`
	Include []string `json:"include,omitempty"` // empty for everything
	Exclude []string `json:"exclude,omitempty"`
	// Generated is set if the build adds files to those that are checked in.
	Generated bool `json:"generated,omitzero"`
	// Converted maps the extension, in lower case, of each kind of file that ships
	// converted to those of its results. None has a dot.
	Converted  map[string][]string `json:"converted,omitempty"`
	AllowEmpty bool                `json:"allow_empty,omitzero"`

	IncludeFrom Scope `json:"include_from,omitzero"`
	// CompleteWith, if set, are the manifest's sources whose folders overlap this
	// one's. One of them must take each file that Include passes over.
	CompleteWith []Source `json:"complete_with,omitempty"`

	At Position `json:"-"`
}

// A Scope is a level of the manifest at which keys can be set.
type Scope uint8

// The scopes, as bits.
const (
	InDefaults Scope = 1 << iota
	InPack
	InSource
)

// A Position is a place in a manifest. The zero value is no place.
type Position struct {
	File         string
	Line, Column int
}

// Errorf is [fmt.Errorf] with the position, if there is one, in front.
func (p Position) Errorf(format string, args ...any) error {
	err := fmt.Errorf(format, args...)
	if p.Line == 0 {
		return err
	}
	return fmt.Errorf("%s:%d:%d: %w", p.File, p.Line, p.Column, err)
}

// Load reads the manifest at path.
func Load(path string) (*Manifest, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxFileSize+1))
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Pack finds a pack by its name or its archive's, in any case of letters.
func (m *Manifest) Pack(name string) (Pack, error) {
	if i, found := m.byName[strings.ToLower(name)]; found {
		return m.Packs[i], nil
	}
	names := make([]string, len(m.Packs))
	for i, pack := range m.Packs {
		names[i] = pack.Name
	}
	return Pack{}, fmt.Errorf("%s has no pack %q; %s", m.Path, name, Suggest(name, names))
}
