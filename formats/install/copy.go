package install

import (
	"context"
	"slices"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/site"
)

// Copy gives the folder dir the very bytes of files, and removes the patches
// that would hide them. It leaves alone a file that has those bytes already.
//
// It also removes what an earlier call copied for the same owner and files no
// longer has. So several builds can share a folder, each under a name of its own.
func Copy(ctx context.Context, dir string, files Files, owner string) ([]Outcome, error) {
	u := &update{folder: folder{disk.Unlocked(dir), dir}, dirs: []string{dir}, options: DefaultOptions(), owner: owner}
	if err := u.start(ctx, func() (source, error) { return exactSource(files), nil }); err != nil {
		return nil, err
	}
	return u.finish(ctx)
}

// An exactSource gives every file as a plain one.
type exactSource Files

func (s exactSource) list(ctx context.Context) (release, error) {
	r := release{sums: map[string]site.Sum{}}
	for name, path := range s {
		sum, err := delta.SumOf(ctx, content.Path(path))
		if err != nil {
			return r, err
		}
		if r.sums[name] = site.Sum(sum); name != fores.IndexName {
			r.names = append(r.names, name)
		}
	}
	if slices.Sort(r.names); s[fores.IndexName] != "" {
		r.names = append(r.names, fores.IndexName)
	}
	return r, nil
}

func (s exactSource) open(_ context.Context, name string, have *installed, t *target) error {
	return t.readPlain(s[name], have)
}
