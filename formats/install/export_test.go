package install

import (
	"context"

	"github.com/rules-pak/rules_pak/internal/disk"
)

const RecordName = recordName

// UpdateThrough is Update with a wrapper around the locked folder.
func UpdateThrough(ctx context.Context, dirs Dirs, wrap func(disk.Dir) disk.Dir) ([]Outcome, error) {
	u, err := startUpdate(ctx, dirs, DefaultOptions())
	if err != nil {
		return nil, err
	}
	u.Dir = wrap(u.Dir)
	return u.finish(ctx)
}
