package publish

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
	"sync"

	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/site"
)

// A store is the site's folder, and the files that wait to be moved into it.
type store struct {
	*disk.Staging
	dir      string
	lock     io.Closer
	isNew    bool
	listings map[string]*site.Listing
	// sizes are those of the files that the folder had.
	sizes map[string]int64

	mu sync.Mutex
	// paths tells where each blob lies that is known to be right.
	paths map[string]string
	temps int
}

func openStore(ctx context.Context, dir string) (_ *store, err error) {
	if fetch.IsURL(dir) {
		return nil, errors.New("a site is written to a folder, which you then upload; name one")
	}
	s := &store{dir: dir, isNew: !disk.Exists(dir), paths: map[string]string{}}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, err
	}
	if s.lock, err = disk.Lock(dir); err != nil {
		return nil, err
	}
	s.sizes = (&disk.Staging{Dir: disk.Unlocked(dir)}).Sizes()
	entries, err := os.ReadDir(dir)
	if err == nil {
		s.listings, err = site.Listings(ctx, dir)
	}
	isForeign := func(entry fs.DirEntry) bool {
		return !strings.HasPrefix(entry.Name(), ".") && !site.IsBlobName(entry.Name())
	}
	if err == nil && len(s.listings) == 0 && slices.ContainsFunc(entries, isForeign) {
		err = fmt.Errorf("%s holds other files than a site; name a new folder", dir)
	}
	if err != nil {
		return nil, errors.Join(err, s.lock.Close())
	}
	s.Staging = stagingFor(dir)
	return s, nil
}

// stagingFor returns an empty folder beside the site, so that a kill leaves nothing
// to be uploaded. Only where no file can be moved in from there does it lie inside.
func stagingFor(dir string) *disk.Staging {
	absolute, _ := filepath.Abs(dir) // if that fails, so does the trial below
	name := gamedir.OwnPrefix + filepath.Base(absolute) + ".tmp"
	within, beside := &disk.Staging{Dir: disk.Unlocked(dir), Folder: name}, &disk.Staging{Dir: disk.Unlocked(dir), Folder: filepath.Join("..", name)}
	within.Clear()
	beside.Clear()
	empty := site.BlobOf(nil).Name()
	if beside.Write(empty, func(disk.File) error { return nil }) != nil || beside.Place(empty, empty) != nil {
		beside.Clear()
		return within
	}
	_ = beside.Dir.Remove(empty) // or it goes with the other files that no release needs
	return beside
}

func (s *store) close() {
	s.Clear()
	if _ = s.lock.Close(); s.isNew {
		_ = os.Remove(s.dir) // only if the release has failed is it empty
	}
}

// temp returns a staged name that no other has.
func (s *store) temp() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.temps++
	return fmt.Sprint("temp", s.temps)
}

// path returns where a blob lies that was added, or "".
func (s *store) path(blob site.Blob) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.paths[blob.Name()]
}

func (s *store) note(name, path string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.paths[name] = path
}

// add makes sure that the site gets a blob. It calls write unless the folder has it intact.
func (s *store) add(ctx context.Context, blob site.Blob, write func(disk.File) error) error {
	name := blob.Name()
	if s.path(blob) != "" {
		return nil
	}
	if size, isThere := s.sizes[name]; isThere && size == blob.Size {
		if sum, _ := content.SumOf(ctx, content.Path(s.Dir.Join(name))); sum == blob.SHA256 {
			s.note(name, s.Dir.Join(name))
			return nil
		}
	}
	temp := s.temp()
	if err := s.Write(temp, write); err != nil {
		return err
	}
	s.adopt(temp, name)
	return nil
}

// adopt has a staged file go into the site under a name, unless another does.
func (s *store) adopt(staged, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.paths[name] == "" {
		s.paths[name] = s.Path(staged)
	}
}

func (s *store) addBytes(ctx context.Context, data []byte) (site.Blob, error) {
	blob := site.BlobOf(data)
	return blob, s.add(ctx, blob, disk.Writing(data))
}

// addFrom adds a blob that another site has.
func (s *store) addFrom(ctx context.Context, host fetch.Host, blob site.Blob) error {
	return s.add(ctx, blob, func(out disk.File) error { return site.Fetch(ctx, host, blob, out, 0, nil) })
}

// place moves the named files into the site, if they are staged.
func (s *store) place(names map[string]bool) error {
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if path := s.paths[name]; path != "" && path != s.Dir.Join(name) {
			if err := s.Place(filepath.Base(path), name); err != nil {
				return err
			}
		}
	}
	return nil
}
