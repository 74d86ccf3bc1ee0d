package install

import (
	"context"

	"github.com/rules-pak/rules_pak/internal/disk"
)

const RecordName = recordName

// A Machine stands in for the disk of a test's player. Either field may be nil.
type Machine struct {
	// Wrap goes around the locked folder.
	Wrap func(disk.Dir) disk.Dir
	Free func(path string) int64
}

// Update is UpdateWith on that machine.
func (m Machine) Update(ctx context.Context, dirs Dirs, options Options) ([]Outcome, error) {
	u := newUpdate(dirs, options)
	if u.wrap = m.Wrap; m.Free != nil {
		u.free = m.Free
	}
	return u.run(ctx, (*update).readRelease)
}
