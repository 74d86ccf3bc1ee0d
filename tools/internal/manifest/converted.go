package manifest

import (
	"maps"
	"path"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// TakesBuiltFiles reports whether the build adds files to the source's folder.
func (s Source) TakesBuiltFiles() bool { return s.Generated || len(s.Converted) > 0 }

func kindOf(slashPath string) string {
	return strings.ToLower(strings.TrimPrefix(path.Ext(slashPath), "."))
}

// Results returns the paths of the files that ship in place of an original. It
// returns none for a kind of file that is not converted.
func (s Source) Results(slashPath string) []string {
	if len(s.Converted) == 0 {
		return nil
	}
	var results []string
	for _, extension := range s.Converted[kindOf(slashPath)] {
		results = append(results, strings.TrimSuffix(slashPath, path.Ext(slashPath))+"."+extension)
	}
	return results
}

// IsOriginal reports whether a file stays out of the archive, because its
// [Source.Results] ship. Where a converter keeps the extension, an original and
// its result have one path, and the result is the one that was built.
func (s Source) IsOriginal(slashPath string, isBuilt bool) bool {
	if len(s.Converted) == 0 {
		return false
	}
	kind := kindOf(slashPath)
	return s.Converted[kind] != nil && (!isBuilt || !keepsExtension(s.Converted, kind))
}

func keepsExtension(converted map[string][]string, kind string) bool {
	return slices.ContainsFunc(converted[kind], func(to string) bool { return strings.EqualFold(to, kind) })
}

// originals returns the paths of the files of which this one could be a result.
func (s Source) originals(slashPath string) []string {
	var originals []string
	for from, extensions := range s.Converted {
		for _, to := range extensions {
			if stem, isResult := strings.CutSuffix(slashPath, "."+to); isResult {
				originals = append(originals, stem+"."+from)
			}
		}
	}
	slices.Sort(originals)
	return originals
}

// converted reads a mapping such as {tga: dds, obj: [gltf, bin]}.
func (p *parser) converted(node *yaml.Node) map[string][]string {
	conversions := map[string][]string{}
	extension := func(node *yaml.Node) string {
		text, _ := p.text(node)
		clean, err := cleanExtension(text)
		if err != nil {
			p.failf(node, "converted: %w, or list several results, as in {obj: [gltf, bin]}", err)
		}
		return clean
	}
	for _, f := range p.fields(node, "converted: {tga: dds}") {
		from := strings.ToLower(extension(f.key))
		if _, repeated := conversions[from]; repeated {
			p.failf(f.key, "converted has %q twice, as case does not count; remove one", from)
		}
		if len(items(f.value)) == 0 {
			p.failf(f.key, "converted has no result for %q; write {tga: dds} for one, and {obj: [gltf, bin]} for several", from)
		}
		for _, item := range items(f.value) {
			if to := extension(item); !slices.Contains(conversions[from], to) {
				conversions[from] = append(conversions[from], to)
			}
		}
	}
	for _, to := range slices.Sorted(slices.Values(slices.Concat(slices.Collect(maps.Values(conversions))...))) {
		if kind := strings.ToLower(to); conversions[kind] != nil && !keepsExtension(conversions, kind) {
			p.failf(node, "converted has %q on both sides, so no such file could ship; map each kind of source to its final extension", to)
		}
	}
	return conversions
}
