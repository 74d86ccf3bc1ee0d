package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/scan"
	"github.com/rules-pak/rules_pak/tools/packer/internal/report"
)

// A Result tells what a build did to the output folder.
type Result struct {
	Outputs []Output
	Removed []Removal
}

// An Output is one file of a build.
type Output struct {
	Name string
	disk.Staged
	// Job is nil for the index.
	Job *Job

	origin  origin
	earlier origin // of the file that is there, if that is intact
	skipped bool
}

// A Watcher is told how a build goes.
type Watcher interface {
	// Writing calls write, with the options for that job.
	Writing(job Job, write func(Options) error) error
	Warnf(format string, args ...any)
}

// A run is one build into the output folder.
type run struct {
	*Plan
	Result
	folder  outFolder
	batch   disk.Batch
	watcher Watcher
}

// Run writes the archives and their index, and removes what an earlier build of the
// manifest wrote and this one would not. It changes nothing unless all can be written.
func (p *Plan) Run(ctx context.Context, watcher Watcher) (Result, error) {
	unlock, err := p.checkout.lockOut(ctx, watcher)
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	folder, err := p.checkout.openOut()
	if err != nil {
		return Result{}, err
	}
	if err := os.RemoveAll(report.OversizeFolder(folder.Out)); err != nil {
		return Result{}, err
	}
	r := &run{Plan: p, folder: folder, batch: disk.Batch{Dir: disk.Unlocked(folder.Out), KeepEqual: true}, watcher: watcher}
	defer r.batch.Discard()
	if err := r.check(); err != nil {
		return Result{}, err
	}
	if err := r.stagePacks(ctx); err != nil {
		return Result{}, err
	}
	hasIndex, err := r.stageIndex()
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return Result{}, err
	}
	if err := r.batch.Commit(); err != nil {
		return Result{}, err
	}
	origins := map[string]origin{}
	for _, out := range r.Outputs {
		if !out.skipped {
			origins[r.pathOf(out.Name)] = out.origin
		}
	}
	if err := writeRecords(folder.manifestFromOut(), origins); err != nil {
		return Result{}, err
	}
	r.Removed, err = folder.removeStale(hasIndex)
	return r.Result, err
}

// newOutput looks at what an earlier build left under a name.
func (r *run) newOutput(name string, now origin) Output {
	out, path := Output{Name: name, origin: now}, r.pathOf(name)
	if record := r.folder.records[name]; record.isIntact && r.folder.owns(record) {
		out.earlier = record.origin
	}
	if info, err := os.Stat(path); err == nil && now.givesSameBytes(out.earlier) {
		out.Staged, out.skipped = disk.Staged{Path: path, Size: info.Size(), Unchanged: true}, true
	}
	return out
}

// check finds what it can before the first of many packs is compressed in vain.
func (r *run) check() error {
	var problems formats.Problems
	mapped := scan.FindMapped()
	for i, job := range r.Jobs {
		out := r.newOutput(job.FileName(), originOf(job, r.scanned, mapped))
		out.Job = &r.Jobs[i]
		r.Outputs = append(r.Outputs, out)
		err := job.CheckPath(r.pathOf(out.Name))
		if err == nil && !out.skipped && len(r.Jobs) > 1 { // a lone pack is checked as it is written
			err = job.Check(Options{})
		}
		if err != nil {
			problems = append(problems, err)
		}
	}
	return problems.Err()
}

// stagePacks goes on past a pack that is over its budget, so as to name them all.
func (r *run) stagePacks(ctx context.Context) error {
	var oversize formats.Problems
	for i := range r.Outputs {
		err := r.stagePack(ctx, &r.Outputs[i])
		if errors.Is(err, errOverBudget) {
			oversize, err = append(oversize, err), r.keepOversize(r.Outputs[i])
		}
		if err != nil {
			return err
		}
	}
	if len(oversize) > 0 {
		return r.explainOversize(oversize)
	}
	return nil
}

func (r *run) stagePack(ctx context.Context, out *Output) error {
	if out.skipped {
		return Blame(out.Job.Pack, out.Job.checkSize(out.Staged, ""))
	}
	job, link := *out.Job, false
	scan.RefusePointers(job.Files)
	if out.earlier.Recipe == out.origin.Recipe {
		if old, err := archive.Open(r.pathOf(out.Name), archive.Options{NoPatch: true}); err == nil {
			defer old.Close()
			reusePayloads(job.Files, out.origin, out.earlier, old)
			link = job.Format.Spec().Link != nil
		}
	}
	return r.watcher.Writing(job, func(options Options) (err error) {
		options.Link = link
		out.Staged, err = job.Stage(ctx, &r.batch, out.Name, options)
		return err
	})
}

// stageIndex indexes the packs as they will be after the commit, and reports
// whether the folder will have an index. Like a Bazel action it ignores patches,
// so that both write the same bytes.
func (r *run) stageIndex() (bool, error) {
	names := r.checkout.Manifest.Index
	if len(names) == 0 {
		return false, nil
	}
	built := map[string]Output{}
	for _, out := range r.Outputs {
		built[out.Job.Name] = out
	}
	paths, isConcerned := map[string]string{}, false
	now := origin{Recipe: newRecipe(fmt.Sprintf("%q", names))}
	for _, name := range fores.Indexed(names) {
		out, isBuilt := built[name]
		paths[name], isConcerned = cmp.Or(out.Path, r.pathOf(name+fores.Ext)), isConcerned || isBuilt
		// A pack's header has the hash of all its bytes, and so its ends stand for it.
		key := newFileKey(scan.MarkOf(paths[name]).Ends, scan.Stamp{})
		now.Files = append(now.Files, key[:]...)
	}
	index := r.newOutput(fores.IndexName, now)
	var err error
	if !index.skipped {
		index.Staged, err = r.batch.Stage(index.Name, func(out disk.File) error {
			open := func(name string) (*gamedir.Pair, error) { return gamedir.OpenPair(paths[name], "") }
			return gamedir.WriteIndex(out, names, open, fores.DefaultCompression())
		})
	}
	if pathErr := (*fs.PathError)(nil); errors.As(err, &pathErr) && errors.Is(err, fs.ErrNotExist) {
		if isConcerned {
			r.watcher.Warnf("%s is not written, as %s is not built yet", index.Name, pathErr.Path)
		}
		return false, nil
	} else if err != nil {
		return false, fmt.Errorf("%s needs %w; build that pack too", index.Name, err)
	}
	if isConcerned || !index.Unchanged {
		r.Outputs = append(r.Outputs, index)
	}
	return true, nil
}
