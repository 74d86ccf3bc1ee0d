package manifest

import (
	"strings"
	"unicode"

	"github.com/rules-pak/rules_pak/formats"
	"gopkg.in/yaml.v3"
)

// A decoder takes YAML nodes apart. It notes each fault and goes on, so that
// one run shows them all.
type decoder struct {
	*document
	problems formats.Problems
	faulty   map[*yaml.Node]bool // an anchor's fault is told once
}

func (d *decoder) failf(node *yaml.Node, format string, args ...any) {
	if !d.faulty[node] {
		d.faulty[node] = true
		d.problems = append(d.problems, d.at(node).Errorf(format, args...))
	}
}

func unalias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// A field is a key of a mapping and its value.
type field struct {
	name       string
	key, value *yaml.Node
}

// fields returns the entries of a mapping, merged ones included. The example
// shows the user what should have been there.
func (d *decoder) fields(node *yaml.Node, example string) []field {
	if node = unalias(node); isNull(node) {
		return nil
	}
	if node.Kind != yaml.MappingNode {
		if hasInvisibleSpace(node) {
			d.failf(node, "%.200q %s", node.Value, invisibleFlaw)
		}
		d.failf(node, "expected keys with values here, as in %q", example)
		return nil
	}
	var own, merged []field
	lineOf := map[string]int{}
	for i := 0; i < len(node.Content); i += 2 {
		key, value := node.Content[i], unalias(node.Content[i+1])
		if key.ShortTag() == "!!merge" {
			for _, mapping := range items(value) {
				merged = append(merged, d.fields(mapping, example)...)
			}
			continue
		}
		name, ok := d.text(key)
		if line, repeated := lineOf[name]; ok && repeated {
			d.failf(key, "%q is already set on line %d; merge the two or remove one", name, line)
		} else if ok {
			lineOf[name], own = key.Line, append(own, field{name, key, value})
		}
	}
	for _, f := range merged {
		if _, overridden := lineOf[f.name]; !overridden {
			lineOf[f.name], own = f.key.Line, append(own, f)
		}
	}
	return own
}

// items returns the elements of a list, with inner lists spread out so that an
// alias can bring in several. Any other value counts as a list of one.
func items(node *yaml.Node) []*yaml.Node {
	return appendItems(nil, node)
}

func appendItems(list []*yaml.Node, node *yaml.Node) []*yaml.Node {
	if node = unalias(node); isNull(node) && node.Value == "" {
		return list
	}
	if node.Kind != yaml.SequenceNode {
		return append(list, node)
	}
	for _, item := range node.Content {
		list = appendItems(list, item)
	}
	return list
}

// text returns a scalar as it was typed, so that 2024, 1.10 and No stay names.
// It refuses those that YAML accepts but nobody means.
func (d *decoder) text(node *yaml.Node) (string, bool) {
	node = unalias(node)
	value := strings.TrimRight(node.Value, "\n")
	var flaw string
	switch {
	case node.Kind != yaml.ScalarNode:
		d.failf(node, "expected one value here; if it starts with [ or { or has a colon, put it in quotes")
		return "", false
	case !strings.HasPrefix(node.ShortTag(), "!!"):
		value, flaw = node.Tag, `is a YAML tag; "!" negates nothing here, and a name that starts with it needs quotes`
	case strings.ContainsFunc(value, unicode.IsControl) && node.Style == yaml.DoubleQuotedStyle:
		flaw = `has an escape, as \ starts one between double quotes; write / in its place`
	case strings.ContainsFunc(value, unicode.IsControl), d.spansLines(node):
		flaw = `runs over several lines or has a tab; start each item of a list with "- "`
	case strings.IndexAny(value, "“”„‘’") == 0:
		flaw = `is in typographic quotes; write plain ones`
	case hasInvisibleSpace(node):
		flaw = invisibleFlaw
	default:
		return value, true
	}
	d.failf(node, "%.200q %s", value, flaw)
	return "", false
}

const invisibleFlaw = "has an invisible character that is not a space; delete it and type a space"

// hasInvisibleSpace finds one where YAML wants a space: around a scalar, or
// after the colon of what was meant as a key.
func hasInvisibleSpace(node *yaml.Node) bool {
	_, afterColon, _ := strings.Cut(node.Value, ":")
	return strings.Trim(node.Value, invisible) != node.Value || node.Style == 0 && strings.IndexAny(afterColon, invisible) == 0
}

// spansLines reports whether YAML has joined lines, with spaces, into a scalar.
func (d *decoder) spansLines(node *yaml.Node) bool {
	return node.Style == 0 && strings.Contains(node.Value, " ") &&
		node.Line <= len(d.lines) && !strings.Contains(d.lines[node.Line-1], node.Value)
}
