package action

import (
	"fmt"
	"os"
	"strings"
)

// params are the lines of a params file, each of them key=value. Bazel's
// multiline format quotes nothing and ends every line with a line feed.
type params struct {
	step      string   // of an [archiveCommand]
	output    string   // its file
	base      string   // the folder that a pack's dirs start from, as a short path
	manifest  string   // its file
	pack      string   // an archive's file name
	keys      string   // a rule's attributes, as JSON
	plain     []string // the folders that BUILD globs
	exclude   []string // the patterns that it leaves out
	declared  []string // all the files that it builds from the manifest
	selected  []string // those of its attributes that are a select()
	missing   []string // the packages in an asset_pack's folder that it is not handed
	attribute string   // where BUILD lists the files that a manifest says are built

	settings []string // files of resolved settings
	archives []string
	shipped  []string
	previous []string // the files of published releases

	conversion string   // as JSON
	data       []string // the files that its tool reads

	names  []string // of archives, in the golden file
	golden string   // its path in the workspace
	sums   string   // its runfile, if it exists
	update string   // the target that rewrites it

	inputs []input
	hidden []input // files that belong to the pack, but whose labels lead to a rule or an output
	bases  []input // the archives beneath the pack, and their patches
}

// hasManifest tells a pack of an asset_packs call from an asset_pack.
func (p *params) hasManifest() bool { return p.attribute != "" }

// A group is a target that supplies files. The lines of its files follow its own.
type group struct {
	label string
	// Moved files go from under strip to under dir. If strip is a file, dir is its new path.
	moved      bool
	strip, dir string
}

// An input is a file for a pack.
type input struct {
	*group
	// shortPath is its path in its repository, after "../NAME/" unless that is the main one.
	shortPath string
	path      string // from the working directory
	generated bool
}

func loadParams(path string) (*params, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return parseParams(string(data))
}

func parseParams(text string) (*params, error) {
	p := &params{inputs: make([]input, 0, strings.Count(text, "\n"))}
	var current *group
	previous := ""
	for line := range strings.Lines(text) {
		line = strings.TrimSuffix(line, "\n")
		key, value, isPair := strings.Cut(line, "=")
		if isPair && key == "group" {
			current = &group{label: value}
		} else if !isPair || !p.setInGroup(current, key, value) && !p.set(key, value) {
			return nil, fmt.Errorf("cannot read the parameter %q after %q; rename the file if its name has a line break, "+
				"and otherwise register a packer of the same version as the rules", line, previous)
		}
		previous = line
	}
	return p, nil
}

func (p *params) setInGroup(g *group, key, value string) (known bool) {
	switch {
	case key == "base_archive":
		p.bases = append(p.bases, input{shortPath: value, path: value})
	case key == "base_archive_path" && len(p.bases) > 0:
		p.bases[len(p.bases)-1].path = value
	case g == nil:
		return false
	case key == "source" || key == "generated":
		p.inputs = append(p.inputs, input{g, value, value, key == "generated"})
	case key == "path" && len(p.inputs) > 0:
		p.inputs[len(p.inputs)-1].path = value
	case key == "hidden":
		p.hidden = append(p.hidden, input{g, value, value, false})
	case key == "strip":
		g.strip = value
	case key == "dir":
		g.moved, g.dir = true, value
	default:
		return false
	}
	return true
}

func (p *params) set(key, value string) (known bool) {
	single := map[string]*string{
		"step": &p.step, "output": &p.output,
		"base": &p.base, "manifest": &p.manifest, "pack": &p.pack, "keys": &p.keys, "attribute": &p.attribute,
		"golden": &p.golden, "sums": &p.sums, "update": &p.update, "conversion": &p.conversion,
	}[key]
	list := map[string]*[]string{
		"plain": &p.plain, "exclude": &p.exclude, "declared": &p.declared, "selected": &p.selected, "missing": &p.missing,
		"settings": &p.settings, "archive": &p.archives, "shipped": &p.shipped, "name": &p.names, "previous": &p.previous, "data": &p.data,
	}[key]
	if single != nil {
		*single = value
	} else if list != nil {
		*list = append(*list, value)
	}
	return single != nil || list != nil
}

// only returns the value of a key that this action takes once.
func only(key string, values []string) (string, error) {
	if len(values) != 1 {
		return "", fmt.Errorf("the params file has %d values for %s, and needs one", len(values), key)
	}
	return values[0], nil
}
