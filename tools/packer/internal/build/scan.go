package build

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/scan"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"golang.org/x/text/unicode/norm"
)

// A Checkout is a manifest and the folders on disk that go with it.
type Checkout struct {
	Manifest *manifest.Manifest
	// Out is the folder for the archives.
	Out   string
	Built []Built

	// What follows is worked out once, as a manifest can have thousands of packs.
	project  func() project
	outputs  map[string]bool            // the names of the manifest's
	listings map[string]map[string]bool // by path, a folder's names and whether each could be a folder
}

// Built says that the files which a build adds to the manifest's folder Dir lie at Path.
type Built struct{ Dir, Path string }

// NewCheckout returns the checkout of a manifest that was loaded from disk.
func NewCheckout(m *manifest.Manifest, out string, built []Built) *Checkout {
	c := &Checkout{Manifest: m, Out: out, Built: built, outputs: map[string]bool{fores.IndexName: true}, listings: map[string]map[string]bool{}}
	c.project = sync.OnceValue(c.findProject)
	for _, p := range m.Packs {
		c.outputs[p.FileName()] = true
	}
	return c
}

func (c *Checkout) root() string { return filepath.Dir(c.Manifest.Path) }

// Scan finds the files of each source by walking its folders.
func (c *Checkout) Scan(ctx context.Context, p manifest.Pack, threads int) (Found, error) {
	found := make(Found, len(p.Sources))
	for i, source := range p.Sources {
		trees, err := c.treesOf(p, source)
		if err != nil {
			return nil, Blame(p, source.At.Errorf("%w", err))
		}
		filter := source.Filter()
		for _, tree := range trees {
			files, err := c.walk(ctx, tree, filter, threads)
			if err != nil {
				return nil, Blame(p, err)
			}
			tree.mark(source, files)
			if found[i] == nil {
				found[i] = files
			} else {
				found[i] = append(found[i], files...)
			}
		}
	}
	return found, nil
}

// A tree is a folder on disk whose files count as lying under a source's folder,
// after a prefix that is empty or ends in a slash.
type tree struct {
	diskPath, prefix string
	// Both are set where a converter writes its results beside the originals.
	hasCheckedIn, hasBuilt bool
}

func (t tree) mark(source manifest.Source, files []formats.File) {
	for i := 0; t.hasBuilt && i < len(files); i++ {
		if !t.hasCheckedIn || !source.IsOriginal(files[i].Path, false) {
			files[i] = MarkedBuilt(files[i])
		}
	}
}

func (c *Checkout) walk(ctx context.Context, t tree, filter manifest.Filter, threads int) ([]formats.File, error) {
	return scan.Tree(ctx, t.diskPath, scan.Options{
		Prefix: t.prefix,
		Prune: func(path string, entry fs.FileInfo) bool {
			if !entry.Mode().IsRegular() {
				return filter.Drops(path) || scan.IsBazelLink(entry)
			}
			// An output that is about to be replaced may have lost its record.
			if c.outputs[entry.Name()] {
				output, err := os.Stat(filepath.Join(c.Out, entry.Name()))
				return err == nil && os.SameFile(entry, output)
			}
			return false
		},
		Keep:        filter.Keeps,
		Ignore:      []string{c.Manifest.Path},
		SkipOutputs: true,
		CheckLink:   c.CheckLink,
		Stamps:      true,
		Threads:     threads,
	})
}

// treesOf returns the source's own folder, and those with the files that are built
// for it. As under Bazel, a built file goes to each source of the pack that takes
// built files and whose folder holds it.
func (c *Checkout) treesOf(p manifest.Pack, source manifest.Source) ([]tree, error) {
	var trees []tree
	dir, err := c.locate(source.Dir)
	if err == nil {
		trees = append(trees, tree{diskPath: dir, hasCheckedIn: true})
	} else if !errors.Is(err, fs.ErrNotExist) || !source.AllowEmpty && !source.Generated { // Git keeps no empty folder
		return nil, err
	}
	addBuilt := func(diskPath, prefix string) {
		if len(trees) > 0 && trees[0].hasCheckedIn && prefix == "" && disk.SameFile(diskPath, dir) {
			trees[0].hasBuilt = true
		} else {
			trees = append(trees, tree{diskPath: diskPath, prefix: prefix, hasBuilt: true})
		}
	}
	isSupplied := false
	for _, built := range c.Built {
		if !source.TakesBuiltFiles() || !slices.ContainsFunc(p.Sources, func(s manifest.Source) bool { return s.TakesBuiltFiles() && s.Dir == built.Dir }) {
			continue
		}
		if built.Dir == source.Dir {
			isSupplied = true
			addBuilt(built.Path, "")
		} else if prefix, isInside := manifest.Below(source.Dir, built.Dir); isInside && !strings.HasPrefix(prefix, "..") {
			addBuilt(built.Path, prefix+"/")
		} else if part, holds := manifest.Below(built.Dir, source.Dir); holds && !strings.HasPrefix(part, "..") {
			isSupplied = true
			if inner := filepath.Join(built.Path, part); disk.Exists(inner) {
				addBuilt(inner, "")
			}
		}
	}
	if source.Generated && !isSupplied {
		return nil, fmt.Errorf("the build adds files to %q; build with Bazel, or say where they are with --source %s=PATH", source.Dir, source.Dir)
	}
	return trees, nil
}

// locate insists on the disk's case of letters even where the system does not,
// so that a manifest that works on Windows works on Linux.
func (c *Checkout) locate(slashDir string) (dir string, err error) {
	dir = c.root()
	for name := range strings.SplitSeq(slashDir, "/") {
		if name != "." && name != ".." {
			if name, err = c.spelling(dir, name); err != nil {
				return "", err
			}
		}
		dir = filepath.Join(dir, name)
	}
	return dir, nil
}

// spelling returns a name as the folder dir has it, which may be in another
// Unicode normal form.
func (c *Checkout) spelling(dir, name string) (string, error) {
	if c.listings[dir] == nil {
		entries, err := os.ReadDir(dir)
		if err != nil {
			return "", err
		}
		c.listings[dir] = make(map[string]bool, len(entries))
		for _, entry := range entries {
			c.listings[dir][entry.Name()] = !entry.Type().IsRegular() && !scan.IsLitter(entry.Name())
		}
	}
	listing := c.listings[dir]
	forms := slices.DeleteFunc(slices.Compact([]string{norm.NFC.String(name), norm.NFD.String(name)}), func(form string) bool { return !listing[form] })
	switch _, isListed := listing[name]; {
	case len(forms) > 1:
		return "", fmt.Errorf("%q has two folders named %q, in different Unicode forms; merge them", dir, name)
	case isListed:
		return name, nil
	case len(forms) == 1:
		return forms[0], nil
	}
	folders := slices.DeleteFunc(slices.Sorted(maps.Keys(listing)), func(other string) bool { return !listing[other] })
	if i := slices.IndexFunc(folders, func(folder string) bool { return strings.EqualFold(folder, name) }); i >= 0 {
		return "", fmt.Errorf("the folder %q is spelled %q on disk; write it in that case", filepath.Join(dir, name), folders[i])
	}
	return "", fmt.Errorf("the folder %q: %w; %s", filepath.Join(dir, name), fs.ErrNotExist, manifest.Suggest(name, folders))
}
