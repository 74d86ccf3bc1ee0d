package starter

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// A Kind is a format and the extension of its archives. The zero value leaves both to a guess.
type Kind struct {
	format    archive.Format
	extension string // empty if the user chose only the format
}

// NewKind checks a user's choice, of which either part may be empty.
func NewKind(format archive.Format, extension string) (Kind, error) {
	if extension == "" {
		return Kind{format: format}, nil
	}
	format = cmp.Or(format, anyExtension())
	pack, err := manifest.FromAttributes("pack", map[string][]string{"dir": {"."}, "format": {string(format)}, "extension": {extension}})
	return Kind{format, cmp.Or(pack.Extension, string(format))}, err
}

// anyExtension returns the format whose archives can have any extension.
func anyExtension() archive.Format { return archive.Format(archive.Names("extension")[0]) }

// kindOf returns the kind that the name of a file asks for, if any.
func kindOf(name string) Kind {
	if spec := archive.ByExtension(name); spec != nil {
		return Kind{spec.Format, strings.ToLower(path.Ext(name)[1:])}
	}
	return Kind{}
}

// or fills in from a guess what the user left open.
func (k Kind) or(guess Kind) Kind {
	if k.format == "" || k.format == guess.format && k.extension == "" {
		return guess
	}
	return Kind{k.format, cmp.Or(k.extension, string(k.format))}
}

// The kinds that engines load.
var (
	plainZip   = kindOf(".zip")
	love       = kindOf(".love")
	pathologic = kindOf(".vfs")
)

// isLoveGame goes by the file that LÖVE starts.
func isLoveGame(files []formats.File) bool {
	return slices.ContainsFunc(files, func(file formats.File) bool { return file.Path == "main.lua" })
}

// pathologicName returns the name of an archive as that game spells it, or "".
func pathologicName(name string) string {
	names := []string{"Actors", "Fonts", "Geometries", "Scenes", "Scripts", "Sounds", "Strings", "Textures", "UI", "Video", "World"}
	if i := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) }); i >= 0 {
		return names[i]
	}
	return ""
}

// hasPathologicSign looks for that game's spelling or its textures, since any game may have "textures" and "sounds".
func hasPathologicSign(p draftPack) bool {
	isTexture := func(file formats.File) bool { return strings.EqualFold(path.Ext(file.Path), ".tex") }
	return p.dir == pathologicName(p.dir) || slices.ContainsFunc(p.files, isTexture)
}

// guessKind goes by the archives that the folders came from or, with none, by their names.
func guessKind(packs []draftPack) Kind {
	votes, best, likePathologic := map[Kind]int{}, plainZip, 0
	for _, p := range packs {
		if p.kind != (Kind{}) {
			if votes[p.kind]++; votes[p.kind] > votes[best] {
				best = p.kind
			}
		}
		if pathologicName(p.dir) != "" {
			likePathologic++
		}
	}
	if len(votes) == 0 && 2*likePathologic > len(packs) && slices.ContainsFunc(packs, hasPathologicSign) {
		return pathologic
	}
	return best
}
