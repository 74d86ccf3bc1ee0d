package cli

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/atomicfile"
	"github.com/rules-pak/rules_pak/internal/packfile"
	"github.com/rules-pak/rules_pak/internal/same"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
	"github.com/rules-pak/rules_pak/tools/packer/internal/pack"
	"github.com/rules-pak/rules_pak/tools/packer/internal/scan"
)

// An output is one file of a build, written but not yet in place.
type output struct {
	atomicfile.Staged
	files              int
	contentSize, size  int64
	isIndex, unchanged bool
}

// An outputBatch puts its files in place only once all are written.
type outputBatch []output

func (b *outputBatch) addPack(ctx context.Context, con *console.Console, j job, path string) error {
	out := output{files: len(j.files), contentSize: formats.TotalSize(j.files)}
	pack.RefusePointers(j.files)
	err := trackPack(con, j.Pack, j.files, pack.Options{}, func(options pack.Options) (err error) {
		out.Staged, out.size, err = pack.Stage(ctx, j.Pack, j.files, path, options)
		return err
	})
	if err == nil {
		b.add(out)
	}
	return err
}

// addIndex indexes the named packs of dir, as they will be after the commit.
// Like a Bazel action it ignores patches, so that both write the same bytes.
func (b *outputBatch) addIndex(con *console.Console, names []string, dir string) error {
	var packs packfile.Packs
	defer packs.Close()
	for _, name := range fores.Indexed(names) {
		path := filepath.Join(dir, name+fores.Ext)
		if i := slices.IndexFunc(*b, func(out output) bool { return out.Path == path && !out.unchanged }); i >= 0 {
			path = (*b)[i].Temp
		}
		if err := packs.AddPair(name, path, ""); errors.Is(err, fs.ErrNotExist) {
			con.Warnf("%s is not written, as %s is not built yet", fores.IndexName, path)
			return nil
		} else if err != nil {
			return fmt.Errorf("%s needs %w; build that pack too", fores.IndexName, err)
		}
	}
	out := output{isIndex: true}
	var err error
	out.Staged, err = atomicfile.Stage(filepath.Join(dir, fores.IndexName), func(file *os.File) (err error) {
		out.size, err = packs.WriteIndex(file, fores.DefaultCompression())
		return err
	})
	if err == nil {
		b.add(out)
	}
	return err
}

// add drops the new file at once if the old one has the same bytes, so that
// its time stays, and whatever watches it is not woken.
func (b *outputBatch) add(out output) {
	old, oldErr := scan.File("", out.Path)
	staged, stagedErr := scan.File("", out.Temp)
	if oldErr == nil && stagedErr == nil && old.Size == staged.Size {
		out.unchanged, _ = same.Sources(old.Source, staged.Source) // what cannot be read is replaced
	}
	if out.unchanged {
		out.Discard()
	}
	*b = append(*b, out)
}

func (b *outputBatch) commit(ctx context.Context) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	for _, out := range *b {
		if out.unchanged {
			continue
		}
		if err := out.Commit(); err != nil {
			return err
		}
	}
	return nil
}

func (b *outputBatch) discard() {
	for _, out := range *b {
		out.Discard()
	}
}

func (b *outputBatch) summarize(con *console.Console) {
	rows := [][]string{{"ARCHIVE", "FILES", "CONTENT", "SIZE", "RATIO"}}
	for _, out := range *b {
		row := []string{out.Path, strconv.Itoa(out.files), console.Size(out.contentSize), console.Size(out.size), console.Percent(out.size, out.contentSize)}
		if out.isIndex {
			row[1], row[2] = "-", "-"
		}
		if out.unchanged {
			row = append(row, "unchanged")
		}
		rows = append(rows, row)
	}
	con.Table("lrrrrl", rows)
}
