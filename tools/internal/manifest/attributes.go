package manifest

import (
	"maps"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"
)

// FromAttributes returns the pack that has these values for a manifest's keys. It
// serves those who take settings from elsewhere: a rule, or a command line. A
// mapping's keys and values come by turns.
func FromAttributes(name string, values map[string][]string) (Pack, error) {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range values[name] {
			value.Content = append(value.Content, scalar(item))
		}
		if name == "converted" {
			value = conversions(values[name])
		} else if len(value.Content) == 1 {
			value = value.Content[0]
		}
		mapping.Content = append(mapping.Content, scalar(name), value)
	}
	p := newParser(new(document))
	pack := p.pack(field{name, scalar(name), mapping}, settings{pack: NewPack("", "")}, true)
	return pack, p.problems.Err()
}

func scalar(value string) *yaml.Node {
	return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.SingleQuotedStyle, Value: value}
}

// conversions makes a mapping of keys and values that come by turns. A value may list several extensions, with commas.
func conversions(words []string) *yaml.Node {
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for i := 1; i < len(words); i += 2 {
		results := &yaml.Node{Kind: yaml.SequenceNode}
		for extension := range strings.SplitSeq(words[i], ",") {
			results.Content = append(results.Content, scalar(extension))
		}
		mapping.Content = append(mapping.Content, scalar(words[i-1]), results)
	}
	return mapping
}
