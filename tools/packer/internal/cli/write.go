package cli

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/build"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

// writeFlags are the settings of an archive that has no manifest. They are
// text, as the manifest's code parses them.
type writeFlags struct {
	Format     archive.Format `enum:",${formats}" default:"" placeholder:"FORMAT" help:"Say zip for a ZIP with an extension of its own, such as .pak."`
	Level      string         `placeholder:"0-9" help:".fores and .zip: how hard to compress; 0 stores (default: 6)."`
	MinGain    string         `placeholder:"PERCENT" help:".fores and .zip: store a file unless deflating saves this much (default: 5)."`
	NoDedup    bool           `help:".fores: give equal files a payload each."`
	Timestamp  string         `placeholder:"TIME" xor:"time" help:".vfs: the time of every file (default: 2000-01-01T00:00:00Z)."`
	KeepTimes  bool           `xor:"time" help:".vfs: store each file's own time. The archive is then not reproducible."`
	MaxSize    string         `placeholder:"SIZE" help:"Fail above this archive size, such as \"500 MiB\"."`
	ForceNames bool           `help:"Store names that are otherwise refused."`
}

// settings returns the pack that the flags and the archive's name describe.
func (f writeFlags) settings(archivePath string) (manifest.Pack, error) {
	spec := cmp.Or(archive.ByExtension(archivePath), f.Format.Spec())
	if spec == nil {
		return manifest.Pack{}, usagef("%q has no archive's extension; end it in %s, or pass --format", archivePath, archive.Choices(".", ""))
	}
	if f.Format != "" && f.Format != spec.Format {
		return manifest.Pack{}, usagef("%q is the name of a .%s; rename it, or remove --format", archivePath, spec.Format)
	}
	if archive.ByExtension(archivePath) == nil && (filepath.Ext(archivePath) == "" || !spec.Takes("extension")) {
		return manifest.Pack{}, usagef("%q lacks the extension by which games find it; end it in .%s", archivePath, spec.Format)
	}
	if gamedir.IsPatch(archivePath) {
		return manifest.Pack{}, usagef(`%q is the name of a patch; choose another, or use "packer patch"`, archivePath)
	}
	if _, err := gamedir.PackName(archivePath); err != nil && spec.TakesPatches {
		return manifest.Pack{}, usagef("%w", err)
	}
	if f.KeepTimes && !spec.Takes("timestamp") {
		return manifest.Pack{}, usagef("--keep-times applies only to %s; remove it", archive.Choices(".", "timestamp"))
	}
	values := map[string][]string{"format": {string(spec.Format)}, "dir": {"."}}
	for key, value := range map[string]string{"level": f.Level, "min_gain": f.MinGain, "timestamp": f.Timestamp, "max_size": f.MaxSize} {
		if value != "" {
			values[key] = []string{value}
		}
	}
	if extension := filepath.Ext(archivePath); !strings.EqualFold(extension, "."+string(spec.Format)) {
		values["extension"] = []string{extension}
	}
	if f.NoDedup {
		values["dedup"] = []string{"false"}
	}
	p, err := manifest.FromAttributes(gamedir.Stem(archivePath), values)
	if err != nil {
		return p, usagef("%w", err)
	}
	p.ForceNames, p.KeepTimes = f.ForceNames, f.KeepTimes
	return p, nil
}

// writeArchive writes one archive, and says so.
func writeArchive(ctx context.Context, w watcher, job build.Job, path string) error {
	if err := job.CheckPath(path); err != nil {
		return err
	}
	var size int64
	err := w.Writing(job, func(options build.Options) (err error) {
		size, err = job.Write(ctx, path, options)
		return err
	})
	if err == nil {
		noteWritten(w.Console, path, job.Files, size)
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

// A watcher shows how the writing of archives goes.
type watcher struct {
	*console.Console
	options build.Options
}

// Writing runs write with a progress bar, and then sums up the forced names.
func (w watcher) Writing(job build.Job, write func(build.Options) error) error {
	var forced formats.Problems
	w.options.OnForced = func(names formats.Problems) { forced = names }
	err := w.Track(w.options.Work, job.FileName(), formats.TotalSize(job.Files), func(work formats.Work) error {
		w.options.Work = work
		return write(w.options)
	})
	if err == nil && len(forced) > 0 {
		w.Warnf("%s: stored %s that pkutil would refuse, such as %v", job.FileName(), console.Count(len(forced), "name"), forced[0])
	}
	return err
}
