package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/atomicfile"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
	"github.com/rules-pak/rules_pak/tools/packer/internal/report"
)

type reportCommand struct {
	Archives []string `arg:"" name:"archive" help:"Archives, or folders of them."`
	Out      string   `short:"o" default:"report.html" placeholder:"FILE" help:"The page to write (default: ${default})."`
	File     string   `short:"f" placeholder:"FILE" help:"A manifest, to show each pack against its max_size."`
	Since    string   `placeholder:"DIR" help:"A folder with an earlier build, to show what grew."`
	archive.Options
}

func (*reportCommand) Help() string {
	return `The page is one file that works offline: a map of stored bytes, totals by type, the largest files and duplicates across packs.

Examples:

	packer report out -f pak.yaml
	packer report out/Art.fores out/Data.fores --since shipped -o growth.html`
}

func (c *reportCommand) Run(ctx context.Context, con *console.Console) error {
	// A slip such as "-o out/*.fores" would otherwise replace an archive.
	if extension := strings.ToLower(filepath.Ext(c.Out)); extension != ".html" && extension != ".htm" {
		return usagef("-o %q: end the name in .html", c.Out)
	}
	pairs, err := c.pairs()
	if err != nil {
		return err
	}
	budgets := &manifest.Manifest{}
	if c.File != "" {
		if budgets, err = manifest.Load(c.File); err != nil {
			return err
		}
	}
	packs := make([]report.Pack, len(pairs))
	for i, pair := range pairs {
		packs[i].Name = pair.name
		if p, err := budgets.Pack(filepath.Base(pair.now)); err == nil {
			packs[i].MaxSize = p.MaxSize
		}
		for j, opened := range []*archive.Archive{&packs[i].Archive, &packs[i].Earlier} {
			if path := []string{pair.now, pair.earlier}[j]; path != "" {
				if *opened, err = archive.Open(path, c.Options); err != nil {
					return err
				}
				defer (*opened).Close()
			}
		}
	}
	err = con.Track("comparing", contentSize(packs), func(work formats.Work) error {
		return atomicfile.Write(c.Out, func(out *os.File) error { return report.Write(ctx, out, packs, work) })
	})
	if err == nil {
		con.Notef("%s: %s", c.Out, console.Count(len(packs), "pack"))
	}
	return err
}

func contentSize(packs []report.Pack) (size int64) {
	for _, p := range packs {
		if p.Archive != nil {
			size += archive.TotalSize(p.Archive.Entries())
		}
	}
	return size
}

// A reportPair is the paths of one pack in two builds. Either may be "".
type reportPair struct{ name, now, earlier string }

func (c *reportCommand) pairs() ([]reportPair, error) {
	var paths []string
	isWholeBuild := false
	for _, arg := range c.Archives {
		found := []string{filepath.Clean(arg)}
		if info, err := os.Stat(arg); err == nil && info.IsDir() {
			if found, err = archivesIn(arg); err != nil {
				return nil, err
			}
			isWholeBuild = true
		}
		paths = append(paths, found...)
	}
	slices.Sort(paths)
	paths = withoutPatches(slices.Compact(paths))

	pairs := make([]reportPair, len(paths))
	for i, path := range paths {
		pairs[i] = reportPair{name: filepath.Base(path), now: path}
		if slices.ContainsFunc(paths, func(other string) bool { return other != path && filepath.Base(other) == pairs[i].name }) {
			pairs[i].name = filepath.ToSlash(path)
		}
	}
	slices.SortFunc(pairs, func(a, b reportPair) int { return strings.Compare(a.name, b.name) })
	if c.Since == "" {
		return pairs, nil
	}
	earlier, err := archivesIn(c.Since)
	if err != nil {
		return nil, fmt.Errorf("--since: %w", err)
	}
	return pairEarlier(pairs, withoutPatches(earlier), isWholeBuild)
}

// pairEarlier matches by file name, and then by the name without its format.
// Only a whole build shows that a pack is gone.
func pairEarlier(pairs []reportPair, earlier []string, isWholeBuild bool) ([]reportPair, error) {
	count := len(earlier)
	for _, nameOf := range []func(string) string{filepath.Base, stem} {
		for i, pair := range pairs {
			at := slices.IndexFunc(earlier, func(path string) bool { return strings.EqualFold(nameOf(path), nameOf(pair.now)) })
			if at >= 0 && pair.earlier == "" {
				pairs[i].earlier, earlier = earlier[at], slices.Concat(earlier[:at], earlier[at+1:])
			}
		}
	}
	if !isWholeBuild && len(earlier) == count {
		return nil, errors.New("--since: the folder has no archive of these names; name the folder of an earlier build")
	}
	for _, path := range earlier {
		if isWholeBuild {
			pairs = append(pairs, reportPair{name: filepath.Base(path), earlier: path})
		}
	}
	return pairs, nil
}

func archivesIn(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	var paths []string
	for _, entry := range entries {
		name := entry.Name()
		_, isPack := manifest.FormatOf(name)
		if (isPack || strings.EqualFold(filepath.Ext(name), ".zip")) && !entry.IsDir() && !manifest.IsLitter(name) {
			paths = append(paths, filepath.Join(dir, name))
		}
	}
	if len(paths) == 0 {
		return nil, fmt.Errorf("%s has no .vfs, .fores or .zip archive; name the folder that a build wrote", dir)
	}
	return paths, nil
}

// withoutPatches drops the patches that are read through a base in the list.
func withoutPatches(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
		base, isPatch := strings.CutSuffix(path, fores.PatchExt)
		return isPatch && slices.Contains(paths, base+fores.Ext)
	})
}
