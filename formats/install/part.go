package install

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"

	"github.com/rules-pak/rules_pak/internal/disk"
)

// An update's own files have other names than the temporary files of a build,
// which takes no lock and may be running in the same folder.
const (
	ownPrefix      = ".packer-"
	downloadSuffix = ".download" // kept until an update succeeds
	scratchSuffix  = ".scratch"
)

func isOwn(name, suffix string) bool {
	return strings.HasPrefix(name, ownPrefix) && strings.HasSuffix(name, suffix)
}

// A part is a hidden file that an update works in. It can be closed and opened
// again under those who hold it.
type part struct {
	disk.File
	dir  disk.Dir
	name string
}

func newScratch(dir disk.Dir) (*part, error) {
	p := &part{dir: dir, name: fmt.Sprintf("%s%016x%s", ownPrefix, rand.Uint64(), scratchSuffix)}
	return p, p.open()
}

// openDownload goes on with what an earlier run left under the same id.
func openDownload(dir disk.Dir, id string) (*part, error) {
	p := &part{dir: dir, name: ownPrefix + id + downloadSuffix}
	return p, p.open()
}

func (p *part) path() string { return p.dir.Join(p.name) }

func (p *part) open() (err error) {
	open := p.dir.Create
	if disk.Exists(p.path()) {
		open = p.dir.Edit
	}
	p.File, err = open(p.name)
	return err
}

// size is 0 for a part that cannot be looked at, which is then written afresh.
func (p *part) size() int64 {
	info, err := os.Stat(p.path())
	if err != nil {
		return 0
	}
	return info.Size()
}

// Close may be called again.
func (p *part) Close() error {
	file := p.File
	if p.File = nil; file == nil {
		return nil
	}
	return file.Close()
}

func (p *part) discard() error {
	_ = p.Close() // the bytes no longer matter
	if err := p.dir.Remove(p.name); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
