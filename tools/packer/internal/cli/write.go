package cli

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/packfile"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
	"github.com/rules-pak/rules_pak/tools/packer/internal/pack"
)

// writeFlags are the settings of an archive that has no manifest. They are
// text, as the manifest's code parses them.
type writeFlags struct {
	Level      string `placeholder:"0-9" help:".fores: how hard to compress; 0 stores (default: 6)."`
	MinGain    string `placeholder:"PERCENT" help:".fores: store a file unless deflating saves this much (default: 5)."`
	NoDedup    bool   `help:".fores: give equal files a payload each."`
	Timestamp  string `placeholder:"TIME" xor:"time" help:".vfs: the time of every file (default: 2000-01-01T00:00:00Z)."`
	KeepTimes  bool   `xor:"time" help:".vfs: store each file's own time. The archive is then not reproducible."`
	MaxSize    string `placeholder:"SIZE" help:"Fail above this archive size, such as \"500 MiB\"."`
	ForceNames bool   `help:"Store names that are otherwise refused."`
}

// settings returns the pack that the flags and the archive's name describe.
func (f writeFlags) settings(archivePath string) (manifest.Pack, error) {
	format, known := manifest.FormatOf(archivePath)
	if !known {
		return manifest.Pack{}, usagef("%q has no archive's extension; end it in .vfs or .fores", archivePath)
	}
	if packfile.IsPatch(archivePath) {
		return manifest.Pack{}, usagef(`%q is the name of a patch; choose another, or use "packer patch"`, archivePath)
	}
	if f.KeepTimes && format != manifest.VFS {
		return manifest.Pack{}, usagef("--keep-times applies only to .vfs; remove it")
	}
	p := manifest.NewPack(stem(archivePath), format)
	p.ForceNames = f.ForceNames
	dedup := ""
	if f.NoDedup {
		dedup = "false"
	}
	for _, setting := range [][2]string{{"level", f.Level}, {"min_gain", f.MinGain}, {"dedup", dedup}, {"timestamp", f.Timestamp}, {"max_size", f.MaxSize}} {
		if setting[1] == "" {
			continue
		}
		if err := p.Set(setting[0], setting[1]); err != nil {
			return p, usagef("%w", err)
		}
	}
	return p, nil
}

// stem returns the name of the file at path without its extension.
func stem(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }

// write writes one archive, and says so.
func (f writeFlags) write(ctx context.Context, con *console.Console, p manifest.Pack, files []formats.File, path, howToForce string) error {
	var size int64
	err := trackPack(con, p, files, pack.Options{KeepTimes: f.KeepTimes, HowToForce: howToForce}, func(options pack.Options) (err error) {
		size, err = pack.Write(ctx, p, files, path, options)
		return err
	})
	if err == nil {
		noteWritten(con, path, files, size)
		warnOfPatch(con, path)
	}
	return err
}

func noteWritten(con *console.Console, path string, files []formats.File, size int64) {
	con.Notef("%s: %s, %s", path, console.Count(countFiles(files), "file"), console.Size(size))
}

func countFiles(files []formats.File) int {
	count := 0
	for i := range files {
		if !files[i].IsDir {
			count++
		}
	}
	return count
}

// trackPack runs write with a progress bar, and then sums up the forced names.
func trackPack(con *console.Console, p manifest.Pack, files []formats.File, options pack.Options, write func(pack.Options) error) error {
	var forced formats.Problems
	options.OnForced = func(names formats.Problems) { forced = names }
	err := con.Track(p.FileName(), formats.TotalSize(files), func(work formats.Work) error {
		options.Work = work
		return write(options)
	})
	if err == nil && len(forced) > 0 {
		con.Warnf("%s: stored %s that pkutil would refuse, such as %v", p.FileName(), console.Count(len(forced), "name"), forced[0])
	}
	return err
}
