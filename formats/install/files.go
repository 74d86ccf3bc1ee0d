package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/site"
)

// Files are the files of a release: the path of each, by its name in the game's folder.
type Files map[string]string

// FilesIn returns the files of a folder that are not hidden, and those below it
// that its index names.
func FilesIn(dir string) (Files, error) {
	if info, err := os.Stat(dir); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; name the folder that holds it", dir)
	}
	names, err := listNames(dir)
	if err != nil {
		return nil, err
	}
	files := Files{}
	for _, name := range names {
		// Hidden are our own records, and the "._" twins that macOS leaves.
		if !strings.HasPrefix(name, ownPrefix) && !strings.HasPrefix(name, "._") {
			files[name] = filepath.Join(dir, name)
		}
	}
	packs, err := files.indexed()
	for _, pack := range packs {
		for _, name := range []string{pack + fores.Ext, pack + fores.PatchExt} {
			if path := filepath.Join(dir, name); disk.Exists(path) {
				files[name] = path
			}
		}
	}
	return files, err
}

// FilesNamed returns paths under their last parts, which must differ.
func FilesNamed(paths []string) (Files, error) {
	files := Files{}
	for _, path := range paths {
		name := filepath.Base(path)
		if other, twice := files[name]; twice {
			return nil, fmt.Errorf("%s and %s have the same name; leave out one", other, path)
		}
		files[name] = path
	}
	return files, nil
}

func listNames(dir string) ([]string, error) {
	entries, err := os.ReadDir(dir)
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names, err
}

// indexed returns the packs that the index names, or nil if there is no index.
func (f Files) indexed() ([]string, error) {
	if f[fores.IndexName] == "" {
		return nil, nil
	}
	index, err := gamedir.ReadIndex(f[fores.IndexName])
	if err != nil {
		return nil, err
	}
	return append([]string{}, index.Packs()...), nil
}

// listing returns nil if the files are not those of a site.
func (f Files) listing() (*site.Listing, error) {
	path := f[site.ListingName]
	if path == "" {
		return nil, nil
	}
	data, err := fetch.Folder(filepath.Dir(path)).Read(context.Background(), filepath.Base(path), site.MaxListingSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	listing, err := site.ParseListing(data)
	if errors.Is(err, site.ErrForeign) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return listing, nil
}

// isArchive goes by the table of formats. A ZIP may have any extension, so an
// unknown one is told by the file's first bytes.
func isArchive(name, path string) bool {
	if archive.ByExtension(name) != nil {
		return !gamedir.IsPatch(name)
	}
	file, err := gamedir.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	magic, _ := io.ReadAll(io.NewSectionReader(file, 0, 4)) // what cannot be read has no magic
	spec := archive.ByMagic(string(magic))
	return spec != nil && spec.Takes("extension")
}

// archives returns the names of the archives, in order.
func (f Files) archives() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f)), func(name string) bool { return !isArchive(name, f[name]) })
}

// checkPatches makes sure that each patch has its base.
func (f Files) checkPatches(cure string) error {
	wanted := map[string]bool{}
	for name := range f {
		wanted[fores.PatchPath(name)] = gamedir.IsPack(name)
	}
	for _, name := range slices.Sorted(maps.Keys(f)) {
		if gamedir.IsPatch(name) && !wanted[name] {
			return fmt.Errorf("%s has no base beside it; %s", f[name], cure)
		}
	}
	return nil
}

// check returns the release that the files are, unless they are parts of
// several, or some are missing.
func (f Files) check() (release, error) {
	r := release{names: f.archives()}
	if err := f.checkPatches("name a folder of full packs, or copy a folder of patches over the installed files"); err != nil {
		return r, err
	}
	path := f[fores.IndexName]
	if path == "" {
		return r, nil
	}
	index, err := gamedir.ReadIndex(path)
	if err != nil {
		return r, err
	}
	if r.index = append([]string{}, index.Packs()...); len(r.names) > 0 {
		err = gamedir.VerifyIndex(index, f.openPack)
	}
	if err != nil {
		return r, fmt.Errorf("%s does not fit the packs beside it, so the release is mixed or incomplete; get or build all of it again: %w", path, err)
	}
	return r, nil
}

func (f Files) locate(name string) location {
	if !gamedir.IsPack(name) {
		return location{base: f[name]}
	}
	return location{f[name], f[fores.PatchPath(name)]}
}

func (f Files) openPack(name string) (*gamedir.Pair, error) {
	at := f.locate(name + fores.Ext)
	if at.base == "" {
		return nil, fmt.Errorf("the index names %q, and there is no %s", name, name+fores.Ext)
	}
	return gamedir.OpenPair(at.base, at.patch)
}

// A location is the paths of an archive and of its patch. Either is empty if
// there is no such file.
type location struct{ base, patch string }

// open looks for no patch but its own.
func (at location) open() (archive.Archive, error) {
	if at.patch == "" {
		return archive.Open(at.base, archive.Options{NoPatch: true})
	}
	pair, err := gamedir.OpenPair(at.base, at.patch)
	if err != nil {
		return nil, err
	}
	return archive.FromPair(pair), nil
}

// checkWhole refuses a patch that is damaged or cut short. A reader falls back to
// an earlier commit, and that older release would pass for the pair's.
func checkWhole(patch fores.PatchInfo) error {
	if patch.Damage == nil && patch.Unfinished() > 0 {
		return errors.New("the patch is cut short; copy it again, or finish the update that was writing it")
	}
	return patch.Damage
}
