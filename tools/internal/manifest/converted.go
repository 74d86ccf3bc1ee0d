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

// Twin returns the path under which a file ships, if it ships converted.
func (s Source) Twin(slashPath string) (string, bool) {
	if len(s.Converted) == 0 {
		return "", false
	}
	extension := path.Ext(slashPath)
	to, isConverted := s.Converted[strings.ToLower(strings.TrimPrefix(extension, "."))]
	return strings.TrimSuffix(slashPath, extension) + "." + to, isConverted
}

// originals returns the paths of which a file would be the twin.
func (s Source) originals(slashPath string) []string {
	var originals []string
	for from, to := range s.Converted {
		if stem, isTwin := strings.CutSuffix(slashPath, "."+to); isTwin {
			originals = append(originals, stem+"."+from)
		}
	}
	slices.Sort(originals)
	return originals
}

// converted reads a mapping such as {tga: dds}.
func (p *parser) converted(node *yaml.Node) map[string]string {
	conversions := map[string]string{}
	extension := func(node *yaml.Node) string {
		text, _ := p.text(node)
		clean, err := cleanExtension(text)
		if err != nil {
			p.failf(node, "converted: %w", err)
		}
		return clean
	}
	for _, f := range p.fields(node, "converted: {tga: dds}") {
		from := strings.ToLower(extension(f.key))
		if _, repeated := conversions[from]; repeated {
			p.failf(f.key, "converted has %q twice, as case does not count; remove one", from)
		}
		conversions[from] = extension(f.value)
	}
	for _, to := range slices.Sorted(maps.Values(conversions)) {
		if _, isSource := conversions[strings.ToLower(to)]; isSource {
			p.failf(node, "converted has %q on both sides, so no such file could ship; map each kind of source to its final extension", to)
		}
	}
	return conversions
}
