package starter

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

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

# These hold for every pack that does not say otherwise.
defaults:
  format: %s # vfs (Pathologic) or fores (FOnline, compressed)
  # exclude: ["*.psd", "*.xcf"] # files and folders to leave out
  # max_size: 500 MiB # a larger archive fails the build

packs:
`

// text returns the manifest, with comments.
func (d *draft) text() string {
	text := fmt.Appendf(nil, manifestHead, d.format)
	var indexed []string
	for _, p := range d.packs {
		text = fmt.Appendf(text, "  %s: # %s, %s\n    dir: %s\n", scalar(p.Name), console.Count(len(p.files), "file"), console.Size(formats.TotalSize(p.files)), scalar(p.dir))
		if p.Format != d.format {
			text = fmt.Appendf(text, "    format: %s # as the archive that it came from\n", p.Format)
		}
		if p.ForceNames && p.Format == archive.VFS {
			text = append(text, "    names: force # some names have characters that pkutil refuses\n"...)
		} else if p.ForceNames {
			text = append(text, "    names: force # some paths differ only in case, and Windows would merge them\n"...)
		}
		text = append(text, d.excludeList(p)...)
		if p.Format.Spec().TakesPatches {
			indexed = append(indexed, scalar(p.Name))
		}
	}
	if len(indexed) > 0 {
		text = fmt.Appendf(text, "\n# Also write %s, where later packs win:\n# index: [%s]\n", fores.IndexName, strings.Join(indexed, ", "))
	}
	return string(text)
}

func (d *draft) excludeList(p draftPack) string {
	var list string
	add := func(why string, patterns []string) {
		if len(patterns) > 0 {
			list += "      # " + why + "\n"
		}
		for _, pattern := range patterns {
			list += "      - " + scalar(pattern) + "\n"
		}
	}
	var unreadable, folders []string
	for _, path := range d.unreadable {
		if below, ok := manifest.Below(p.dir, path); ok && (p.dir != "." || !d.hasPackFor(path)) {
			unreadable = append(unreadable, below)
		}
	}
	add("Broken links and special files.", exactPatterns(unreadable))
	if p.dir == "." {
		built := slices.Clone(d.archives)
		for _, other := range d.packs[:len(d.packs)-1] {
			folders = append(folders, other.dir)
		}
		if !slices.Contains(folders, outFolder) && !slices.ContainsFunc(p.files, func(file formats.File) bool { return strings.EqualFold(file.Path, outFolder) }) {
			built = append(built, outFolder)
		}
		add("The other packs. A new folder goes into this one until it is listed here.", exactPatterns(folders))
		add("Archives.", exactPatterns(built))
		add("The project's own files.", projectFiles)
	}
	if list == "" {
		return ""
	}
	return "    exclude:\n" + list
}

func (d *draft) hasPackFor(path string) bool {
	return slices.ContainsFunc(d.packs, func(p draftPack) bool { return strings.HasPrefix(path, p.dir+"/") })
}

// exactPatterns returns a pattern for each path that has no other meaning.
func exactPatterns(paths []string) []string {
	// A pattern has no way to spell a quote or a backslash.
	escaper := strings.NewReplacer("*", "[*]", "?", "[?]", "[", "[[]", "{", "[{]", "}", "[}]", `"`, "?", `\`, "?")
	patterns := make([]string, len(paths))
	for i, path := range paths {
		patterns[i] = "/" + escaper.Replace(strings.ToValidUTF8(path, "\\"))
	}
	return patterns
}

// scalar quotes text unless YAML would read it as the same string without.
func scalar(text string) string {
	if regexp.MustCompile(`^[\pL/][\pL\d_./-]*$`).MatchString(text) &&
		!slices.Contains([]string{"null", "true", "false", "yes", "no", "on", "off"}, strings.ToLower(text)) {
		return text
	}
	return strconv.Quote(text)
}
