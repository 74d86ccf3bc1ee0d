package build

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/scan"
)

// A Checkout is where a manifest's folders are on disk.
type Checkout struct {
	// Root is the manifest's folder.
	Root string
	// Supplied holds the folders that are elsewhere, by their dir.
	Supplied map[string]string
	// Ignore names files and folders that are never packed.
	Ignore []string
}

// Scan finds the files of each source by walking its folder.
func Scan(ctx context.Context, p manifest.Pack, checkout Checkout, threads int) (Found, error) {
	found := make(Found, len(p.Sources))
	for i, source := range p.Sources {
		dir, err := checkout.locate(source)
		if errors.Is(err, fs.ErrNotExist) && source.AllowEmpty {
			continue // Git keeps no empty folder
		}
		if err != nil {
			return nil, Blame(p, source.At.Errorf("%w", err))
		}
		filter := source.Filter()
		found[i], err = scan.Tree(ctx, dir, scan.Options{
			Prune: func(path string, entry fs.FileInfo) bool {
				return !entry.Mode().IsRegular() && (filter.Drops(path) || scan.IsBazelLink(entry))
			},
			Keep:    filter.Keeps,
			Ignore:  checkout.Ignore,
			Threads: threads,
		})
		if err != nil {
			return nil, Blame(p, err)
		}
	}
	return found, nil
}

// locate insists on the disk's case of letters even where the system does not,
// so that a manifest that works on Windows works on Linux.
func (c Checkout) locate(source manifest.Source) (string, error) {
	if dir, supplied := c.Supplied[source.Dir]; supplied {
		return dir, nil
	}
	if source.Generated {
		return "", fmt.Errorf("%q is generated; build with Bazel, or say where its files are with --source %s=PATH", source.Dir, source.Dir)
	}
	dir := c.Root
	for name := range strings.SplitSeq(source.Dir, "/") {
		if name != "." && name != ".." {
			if err := checkListed(dir, name); err != nil {
				return "", err
			}
		}
		dir = filepath.Join(dir, name)
	}
	return dir, nil
}

func checkListed(dir, name string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var folders []string
	for _, entry := range entries {
		if entry.Name() == name {
			return nil
		}
		if !entry.Type().IsRegular() && !manifest.IsLitter(entry.Name()) {
			folders = append(folders, entry.Name())
		}
	}
	if i := slices.IndexFunc(folders, func(folder string) bool { return strings.EqualFold(folder, name) }); i >= 0 {
		return fmt.Errorf("the folder %q is spelled %q on disk; write it in that case", filepath.Join(dir, name), folders[i])
	}
	return fmt.Errorf("the folder %q: %w; %s", filepath.Join(dir, name), fs.ErrNotExist, manifest.Suggest(name, folders))
}
