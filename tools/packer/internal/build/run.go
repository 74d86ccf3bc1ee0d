package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// A Job is a pack with its files.
type Job struct {
	manifest.Pack
	Files []formats.File
}

// Plan finds and checks the files of every pack, and writes nothing.
func Plan(ctx context.Context, packs []manifest.Pack, checkout Checkout, threads int) ([]Job, error) {
	jobs := make([]Job, len(packs))
	var problems formats.Problems
	for i, p := range packs {
		found, err := Scan(ctx, p, checkout, threads)
		if err == nil {
			jobs[i].Pack = p
			jobs[i].Files, err = Select(p, found)
		}
		if err != nil {
			problems = append(problems, err)
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return jobs, problems.Err()
}

// An Output is one file of a build.
type Output struct {
	Name string
	disk.Staged
	// Job is nil for the index.
	Job *Job
}

// A Watcher is told how a build goes.
type Watcher interface {
	// Writing calls write, with the options for that job.
	Writing(job Job, write func(Options) error) error
	Warnf(format string, args ...any)
}

// Run writes the archives of jobs into the folder out, and the index if it
// covers one of them. It replaces nothing unless all can be written.
func Run(ctx context.Context, jobs []Job, index []string, out string, watcher Watcher) ([]Output, error) {
	batch := disk.Batch{Dir: disk.Unlocked(out), KeepEqual: true}
	defer batch.Discard()
	outputs := make([]Output, len(jobs))
	paths := map[string]string{}
	for i, job := range jobs {
		outputs[i] = Output{Name: job.FileName(), Job: &jobs[i]}
		RefusePointers(job.Files)
		err := watcher.Writing(job, func(options Options) (err error) {
			outputs[i].Staged, err = job.Stage(ctx, &batch, job.FileName(), options)
			return err
		})
		if err != nil {
			return nil, err
		}
		paths[job.Name] = outputs[i].Path
	}
	if slices.ContainsFunc(index, func(name string) bool { return paths[name] != "" }) {
		staged, err := stageIndex(&batch, index, paths)
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(err, fs.ErrNotExist) {
			watcher.Warnf("%s is not written, as %s is not built yet", fores.IndexName, pathErr.Path)
		} else if err != nil {
			return nil, fmt.Errorf("%s needs %w; build that pack too", fores.IndexName, err)
		} else {
			outputs = append(outputs, Output{Name: fores.IndexName, Staged: staged})
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return outputs, batch.Commit()
}

// stageIndex indexes the packs as they will be after the commit. Like a Bazel
// action it ignores patches, so that both write the same bytes.
func stageIndex(batch *disk.Batch, names []string, staged map[string]string) (disk.Staged, error) {
	return batch.Stage(fores.IndexName, func(out disk.File) error {
		return gamedir.WriteIndex(out, names, func(name string) (*gamedir.Pair, error) {
			return gamedir.OpenPair(cmp.Or(staged[name], batch.Dir.Join(name+fores.Ext)), "")
		}, fores.DefaultCompression())
	})
}
