package install

import (
	"context"
	"io/fs"
	"os"
	"sync"

	"github.com/rules-pak/rules_pak/internal/content"
)

// A sumCache spares a run reading a file twice. It does not outlive the run, so
// every update reads each installed byte once.
type sumCache struct {
	mu    sync.Mutex
	known map[string]summed
}

type summed struct {
	info fs.FileInfo
	sum  content.Sum
}

// note does nothing if info is nil.
func (c *sumCache) note(name string, info fs.FileInfo, sum content.Sum) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.known == nil {
		c.known = map[string]summed{}
	}
	if info != nil {
		c.known[name] = summed{info, sum}
	}
}

// sumOf returns the sum of a regular file of the game, or else zero.
func (u *update) sumOf(ctx context.Context, name string) (content.Sum, error) {
	info, err := os.Lstat(u.Join(name))
	if err != nil || !isRegular(info) {
		return content.Sum{}, nil //nolint:nilerr // there is no such file
	}
	if was := u.sums.known[name]; was.info != nil && os.SameFile(was.info, info) && was.info.Size() == info.Size() && was.info.ModTime().Equal(info.ModTime()) {
		return was.sum, nil
	}
	sum, err := content.SumOf(ctx, content.Path(u.Join(name)))
	if err == nil {
		u.sums.note(name, info, sum)
	}
	return sum, err
}
