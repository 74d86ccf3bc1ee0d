package manifest

import (
	"maps"
	"slices"

	"gopkg.in/yaml.v3"
)

// FromAttributes returns the pack that has these values for a manifest's keys. It
// serves those who take settings from elsewhere: a rule, or a command line. A
// mapping's keys and values come by turns.
func FromAttributes(name string, values map[string][]string) (Pack, error) {
	scalar := func(value string) *yaml.Node {
		return &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Style: yaml.SingleQuotedStyle, Value: value}
	}
	mapping := &yaml.Node{Kind: yaml.MappingNode}
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range values[name] {
			value.Content = append(value.Content, scalar(item))
		}
		if len(value.Content) == 1 {
			value = value.Content[0]
		} else if name == "converted" && len(value.Content)%2 == 0 {
			value.Kind = yaml.MappingNode
		}
		mapping.Content = append(mapping.Content, scalar(name), value)
	}
	p := newParser(new(document))
	pack := p.pack(field{name, scalar(name), mapping}, settings{pack: NewPack("", "")}, true)
	return pack, p.problems.Err()
}
