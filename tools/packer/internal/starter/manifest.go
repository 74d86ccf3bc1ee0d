package starter

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

const manifestHead = `# Each pack becomes one archive, with its folder as the root.
#
#   packer build             writes them all to out/
#   packer build --dry-run   shows which file goes where

# Fail if a file in a pack's folder is in no pack and is not excluded.
complete: true

# These hold for every pack that does not say otherwise.
defaults:
  format: %s # %s
%s  # exclude: ["*.psd", "*.xcf"] # files and folders to leave out
  # max_size: 500 MiB # a larger archive fails the build

packs:
`

// text returns the manifest, with comments.
func (d *draft) text() string {
	var extension string
	if d.kind.extension != string(d.kind.format) {
		extension = fmt.Sprintf("  extension: %s\n", scalar(d.kind.extension))
	}
	text := fmt.Appendf(nil, manifestHead, d.kind.format, archive.Choices("", ""), extension)
	excluded := d.excludedByPack()
	var indexed []string
	for _, p := range d.packs {
		text = fmt.Appendf(text, "  %s: # %s, %s\n    dir: %s\n", scalar(p.name), console.Count(len(p.files), "file"), console.Size(formats.TotalSize(p.files)), scalar(p.dir))
		spec := p.kind.format.Spec()
		if p.kind.format != d.kind.format {
			text = fmt.Appendf(text, "    format: %s # as the archive that it came from\n", spec.Format)
		}
		if p.kind != d.kind && spec.Takes("extension") && (extension != "" || p.kind.extension != string(spec.Format)) {
			text = fmt.Appendf(text, "    extension: %s\n", p.kind.extension)
		}
		if p.forceNames {
			text = append(text, "    names: force # remove this, and a build lists the names that other tools or systems may not take\n"...)
		}
		text = append(text, d.excludeList(p.dir, excluded[p.dir])...)
		if spec.TakesPatches {
			indexed = append(indexed, scalar(p.name))
		}
	}
	if len(indexed) > 0 {
		text = fmt.Appendf(text, "\n# Also write %s, where later packs win:\n# index: [%s]\n", fores.IndexName, strings.Join(indexed, ", "))
	}
	return string(text)
}

// excludedByPack returns, by the dir of each pack, the excluded paths below it.
func (d *draft) excludedByPack() map[string]map[reason][]string {
	byPack := map[string]map[reason][]string{".": {}}
	for _, p := range d.packs {
		byPack[p.dir] = map[reason][]string{}
	}
	for why, paths := range d.excluded {
		for _, path := range paths {
			dir, below, isBelow := strings.Cut(path, "/")
			if !isBelow || byPack[dir] == nil {
				dir, below = ".", path
			}
			byPack[dir][why] = append(byPack[dir][why], below)
		}
	}
	return byPack
}

func (d *draft) excludeList(dir string, excluded map[reason][]string) string {
	var list []byte
	add := func(comment string, patterns []string) {
		if len(patterns) > 0 {
			list = fmt.Appendf(list, "      # %s\n", comment)
		}
		for _, pattern := range patterns {
			list = fmt.Appendf(list, "      - %s\n", scalar(pattern))
		}
	}
	for _, why := range reasons {
		add(fmt.Sprintf("Left out as %s.", why), exactPatterns(excluded[why]))
	}
	if dir == "." {
		var folders []string
		for _, other := range d.packs[:len(d.packs)-1] {
			folders = append(folders, other.dir)
		}
		built := slices.Clone(d.archives)
		if !slices.ContainsFunc(d.assets, func(file formats.File) bool {
			top, _, _ := strings.Cut(file.Path, "/")
			return strings.EqualFold(top, outFolder)
		}) {
			built = append(built, outFolder)
		}
		add("The other packs. A new folder goes into this one until it is listed here.", exactPatterns(folders))
		add("Archives.", exactPatterns(built))
		add("The project's own files.", projectFiles)
	}
	if list == nil {
		return ""
	}
	return "    exclude:\n" + string(list)
}

// exactPatterns returns a pattern for each path that has no other meaning.
func exactPatterns(paths []string) []string {
	patterns := make([]string, len(paths))
	for i, path := range paths {
		patterns[i] = manifest.ExactPattern(path)
	}
	return patterns
}

var plainScalar = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\pL/][\pL\d_./-]*$`) })

// scalar quotes text unless YAML would read it as the same string without.
func scalar(text string) string {
	if plainScalar().MatchString(text) &&
		!slices.Contains([]string{"null", "true", "false", "yes", "no", "on", "off"}, strings.ToLower(text)) {
		return text
	}
	return strconv.Quote(text)
}
