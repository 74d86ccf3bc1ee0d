package manifest

import (
	"errors"
	"io"
	"sort"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"gopkg.in/yaml.v3"
)

const maxFileSize = 1 << 20

// A document is a manifest as YAML, before any key has a meaning.
type document struct {
	path  string
	lines []string
	root  *yaml.Node
}

// invisible holds what text pasted from a page has in place of spaces.
const invisible = "\u00a0\u202f\u3000\u200b\ufeff"

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func parseDocument(path string, data []byte) (*document, error) {
	start := Position{path, 1, 1}
	if len(data) > maxFileSize {
		return nil, start.Errorf("it is over %d bytes; is this the manifest?", maxFileSize)
	}
	data, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, start.Errorf("%w; save it as UTF-8", err)
	}
	lines := strings.Split(lineEnds.Replace(string(data)), "\n")
	for i, line := range lines {
		// YAML allows tabs on a blank line and before a comment; the library does not.
		if rest := strings.TrimLeft(line, " \t"); rest == "" || rest[0] == '#' {
			lines[i] = strings.ReplaceAll(line, "\t", " ")
		}
	}
	text := strings.Join(lines, "\n")
	roots, err := parseYAML(text)
	if err != nil {
		return nil, explainSyntax(path, text, err)
	}
	if len(roots) == 0 {
		return nil, start.Errorf(`it is empty; list your archives under "packs:", or let "packer init" write it`)
	}
	d := &document{path, lines, roots[0].Content[0]}
	if len(roots) > 1 {
		return nil, d.at(roots[1]).Errorf(`a second YAML document starts here; remove the "---" and merge the two`)
	}
	return d, d.checkExpansion()
}

// parseYAML returns the documents of text that are not empty.
func parseYAML(text string) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		root := new(yaml.Node)
		if err := decoder.Decode(root); errors.Is(err, io.EOF) {
			return roots, nil
		} else if err != nil {
			return nil, err
		}
		if !isNull(root.Content[0]) {
			roots = append(roots, root)
		}
	}
}

func isNull(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.ShortTag() == "!!null"
}

func (d *document) at(node *yaml.Node) Position { return Position{d.path, node.Line, node.Column} }

// maxExpansion limits a manifest with its aliases written out, in bytes.
const maxExpansion = 8 * maxFileSize

// checkExpansion refuses alias bombs and cycles, so that later code can follow
// aliases without a care.
func (d *document) checkExpansion() error {
	const nodeCost = 8
	sizes := map[*yaml.Node]int{} // of finished anchors; an alias follows its anchor
	total := 0
	var visit func(node *yaml.Node) error
	visit = func(node *yaml.Node) error {
		before := total
		total += nodeCost + len(node.Value)
		if node.Kind == yaml.AliasNode {
			size, finished := sizes[node.Alias]
			if total += size; !finished || total > maxExpansion {
				return d.at(node).Errorf("the alias *%s expands without end, or past %d bytes; write the value out", node.Value, maxExpansion)
			}
		}
		for _, child := range node.Content {
			if err := visit(child); err != nil {
				return err
			}
		}
		if node.Anchor != "" {
			sizes[node] = total - before
		}
		return nil
	}
	return visit(d.root)
}

// explainSyntax gives a YAML error its place and its cure.
//
// The library names no column, and often the line where the enclosing block
// starts. The fault is where the shortest prefix with the same error ends.
func explainSyntax(path, text string, err error) error {
	failsAlike := func(end int) bool {
		_, prefixErr := parseYAML(text[:end])
		return prefixErr != nil && prefixErr.Error() == err.Error()
	}
	lines := strings.SplitAfter(text, "\n")
	starts := make([]int, len(lines)+1)
	for i, line := range lines {
		starts[i+1] = starts[i] + len(line)
	}
	row := sort.Search(len(lines)-1, func(i int) bool { return failsAlike(starts[i+1]) })
	line := strings.TrimSuffix(lines[row], "\n")
	cut := sort.Search(len(line), func(i int) bool {
		for i++; i < len(line) && !utf8.RuneStart(line[i]); {
			i++
		}
		return failsAlike(starts[row] + i)
	})

	problem := strings.TrimPrefix(err.Error(), "yaml: ")
	if strings.HasPrefix(problem, "line ") {
		_, problem, _ = strings.Cut(problem, ": ")
	}
	// These confuse the parser into errors that do not name them.
	indent := line[:len(line)-len(strings.TrimLeft(line, " \t-"))]
	switch {
	case strings.Contains(indent, "\t"):
		cut, problem = strings.Index(line, "\t"), "found a tab for indentation"
	case strings.HasPrefix(line, "<<<<<<<"):
		cut, problem = 0, "found a conflict marker"
	case strings.HasPrefix(line, "```"):
		cut, problem = 0, "found a Markdown fence"
	default:
		for near := max(row-1, 0); near <= row; near++ {
			code, _, _ := strings.Cut(lines[near], "#")
			if at := strings.IndexAny(code, invisible); at >= 0 {
				row, line, cut, problem = near, code, at, "found an invisible character that is not a space"
			}
		}
	}
	return Position{path, row + 1, utf8.RuneCountInString(line[:cut]) + 1}.Errorf("%s; %s", problem, syntaxCure(problem))
}

func syntaxCure(problem string) string {
	for _, known := range []struct{ sign, cure string }{
		{"a tab", "indent with spaces"},
		{"conflict marker", "finish the merge"},
		{"Markdown", "remove both ``` lines"},
		{"invisible", "delete it and type a space"},
		{"alphabetic or numeric", `a value that starts with * or & needs quotes, as in "*.psd"`},
		{"unknown anchor", `define it first, or put a pattern in quotes, as in "*.psd"`},
		{"UTF-8", "save the file as UTF-8"},
		{"control characters", "remove this one, or save the file as UTF-8"},
		{"escape character", `write / in place of \`},
		{"hexdecimal number", `write / in place of \`},
		{"cannot start any token", "put the value in quotes"},
		{"end of stream", "close the quote"},
		{"expected ','", "close the list, and put patterns in quotes with commas between them"},
		{"expected ':'", "write a colon and a space after each key"},
		{"incompatible YAML document", "remove the %YAML line"},
	} {
		if strings.Contains(problem, known.sign) {
			return known.cure
		}
	}
	return "check the indentation, the quotes and the space after each colon, here and on the line before"
}
