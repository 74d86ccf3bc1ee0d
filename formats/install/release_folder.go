package install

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

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/download"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/internal/site"
)

// readFolder takes a folder without the channel's listing for a plain one.
func (u *update) readFolder(ctx context.Context, dir, named string) (*release, error) {
	listings, err := site.Listings(ctx, dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%w; name a folder, or a URL that starts with https://", err)
	case len(listings) > 0:
		return nil, fetch.Unavailable(fmt.Errorf("%s lacks that channel; choose one of %s", dir, strings.Join(slices.Sorted(maps.Keys(listings)), ", ")))
	case named != "" || u.Channel != "":
		return nil, fmt.Errorf(`%s has no channels, as "packer publish" did not write it`, dir)
	case len(u.record.keys()) > 0:
		return nil, fmt.Errorf("%s has no listing, so it is %w", dir, ErrSignature)
	case disk.Exists(filepath.Join(dir, recordName)):
		return nil, fmt.Errorf("%s is an installed game, and may hold a player's files; %s. To use it as a release, delete %s", dir, order, filepath.Join(dir, recordName))
	}
	files, err := filesIn(ctx, dir, u.Install)
	if err != nil {
		return nil, err
	}
	r := &release{Inventory: new(site.Inventory), product: plainFolder, files: gamedir.Files(files)}
	names := r.files.Names()
	if len(names) == 0 {
		return nil, fmt.Errorf("%s holds no file; name the folder of the new release", dir)
	}
	if slices.ContainsFunc(names, site.IsBlobName) {
		return nil, fetch.Unavailable(fmt.Errorf("%s has the files of a site, and no listing yet", dir))
	}
	if err := r.files.CheckPatches("name a folder of full packs, or copy a folder of patches over the installed files"); err != nil {
		return nil, err
	}
	if err := site.CheckNames(names, gamedir.CheckFileName); err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	if r.Index, err = r.files.Indexed(); err != nil {
		return nil, err
	}
	return r, r.describe(ctx, names, u.Threads)
}

func copyRelease(ctx context.Context, files Files, owner string, threads int) (*release, error) {
	r := &release{Inventory: new(site.Inventory), product: copiedBy + owner, files: gamedir.Files(files), isCopy: true}
	names := r.files.Names()
	if err := site.CheckNames(names, gamedir.CheckFileName); err != nil {
		return nil, err
	}
	if files[fores.IndexName] != "" {
		names = append(names, fores.IndexName)
	}
	return r, r.describe(ctx, names, threads)
}

// describe makes the inventory of files on this machine. A pack counts by its bytes here, which saves decoding it.
func (r *release) describe(ctx context.Context, names []string, threads int) error {
	r.Files = make([]site.File, len(names))
	return parallel.For(ctx, threads, len(names), func(i int) error {
		f, at := &r.Files[i], r.files.Locate(names[i])
		found, err := download.Inspect(ctx, at)
		if err != nil {
			return err
		}
		f.Name, f.SHA256 = names[i], download.Stored(found.BaseSum, found.PatchSum)
		for _, path := range []string{at.Patch, at.Base} {
			if info, err := os.Stat(path); err == nil {
				f.Size, f.Executable = f.Size+info.Size(), info.Mode()&0o100 != 0 && r.hasModes()
			}
		}
		f.Catalog = f.Size
		return nil
	})
}
