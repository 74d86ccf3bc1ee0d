package install

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/rules-pak/rules_pak/internal/scan"
)

// Files are the files of a release: the path of each, by its name in the game's
// folder. A name has "/" between its parts.
type Files map[string]string

// FilesIn returns all files of a folder, at any depth, without the litter that
// systems and editors leave. It refuses well-known secrets, and links that lead out of the project.
func FilesIn(dir string) (Files, error) { return filesIn(context.Background(), dir) }

func filesIn(ctx context.Context, dir string, ignore ...string) (Files, error) {
	found, err := scan.Guarded(ctx, dir, scan.Options{Ignore: ignore})
	if err != nil {
		return nil, err
	}
	files := make(Files, len(found))
	for _, file := range found {
		files[file.Path] = file.Origin()
	}
	return files, nil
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
