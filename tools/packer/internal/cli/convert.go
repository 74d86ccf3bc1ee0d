package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/atomicfile"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
	"github.com/rules-pak/rules_pak/tools/packer/internal/zipwrite"
)

type convertCommand struct {
	In  string `arg:"" help:"The archive to read."`
	Out string `arg:"" help:"The archive to write: a .vfs, a .fores or a .zip."`
	writeFlags
	archive.Options
}

func (*convertCommand) Help() string {
	return `The result depends on the names and contents alone, so it equals what create makes of the same files. Of the flags below, a .zip takes --level and --min-gain.

Examples:

	packer convert Art.zip Art.fores
	packer convert Textures.vfs Textures.zip`
}

func (c *convertCommand) Run(ctx context.Context, con *console.Console) error {
	toZip := strings.EqualFold(filepath.Ext(c.Out), ".zip")
	p, err := c.outSettings(toZip)
	if err != nil {
		return err
	}
	in, err := openArchive(con, c.In, c.Options)
	if err != nil {
		return err
	}
	defer in.Close()
	entries := in.Entries()
	files := archive.Files(entries)
	for i := range files {
		files[i].ModTime = entries[i].Time // a .fores has none to keep
	}
	if toZip {
		err = c.writeZip(ctx, con, p, files)
	} else {
		err = c.write(ctx, con, p, files, c.Out, "pass --force-names")
	}
	if err != nil {
		return fmt.Errorf("converting %s: %w", c.In, err)
	}
	return nil
}

func (c *convertCommand) outSettings(toZip bool) (manifest.Pack, error) {
	if _, known := manifest.FormatOf(c.Out); !known && !toZip {
		return manifest.Pack{}, usagef("%q has no archive's extension; end it in .vfs, .fores or .zip", c.Out)
	}
	if !toZip {
		return c.settings(c.Out)
	}
	if c.writeFlags != (writeFlags{Level: c.Level, MinGain: c.MinGain}) {
		return manifest.Pack{}, usagef("a .zip takes only --level and --min-gain; remove the other flags")
	}
	return c.settings("zip.fores") // it is compressed by the same rules
}

func (c *convertCommand) writeZip(ctx context.Context, con *console.Console, p manifest.Pack, files []formats.File) error {
	var size int64
	err := con.Track(c.Out, formats.TotalSize(files), func(work formats.Work) error {
		return atomicfile.Write(c.Out, func(out *os.File) (err error) {
			size, err = zipwrite.Write(ctx, out, files, zipwrite.Options{Level: p.Level, MinGain: p.MinGain, Work: work})
			return err
		})
	})
	if err == nil {
		noteWritten(con, c.Out, files, size)
	}
	return err
}
