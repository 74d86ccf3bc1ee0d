package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/scan"
)

// A Result tells what a build did to the output folder.
type Result struct {
	Outputs []Output
	// Removed are the paths of earlier outputs that the manifest no longer makes.
	Removed []string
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
	batch    disk.Batch
	watcher  Watcher
	manifest string // as a record names it
}

// Run writes the archives and their index, and removes what an earlier build of the
// manifest wrote and this one would not. It changes nothing unless all can be written.
func (p *Plan) Run(ctx context.Context, watcher Watcher) (Result, error) {
	r := &run{Plan: p, batch: disk.Batch{Dir: disk.Unlocked(p.checkout.Out), KeepEqual: true}, watcher: watcher, manifest: p.checkout.manifestFromOut()}
	defer r.batch.Discard()
	if err := r.check(); err != nil {
		return Result{}, err
	}
	for i := range r.Outputs {
		if err := r.stagePack(ctx, &r.Outputs[i]); err != nil {
			return Result{}, err
		}
	}
	hasIndex, err := r.stageIndex()
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return Result{}, err
	}
	if err := r.batch.Commit(); err != nil {
		return Result{}, err
	}
	// The output folder may be new, and only now has a place to count from.
	r.manifest = p.checkout.manifestFromOut()
	origins := map[string]origin{}
	for _, out := range r.Outputs {
		if !out.skipped {
			origins[r.pathOf(out.Name)] = out.origin
		}
	}
	if err := writeRecords(r.manifest, origins); err != nil {
		return Result{}, err
	}
	err = r.removeStale(hasIndex)
	return r.Result, err
}

// newOutput looks at what an earlier build left under a name.
func (r *run) newOutput(name string, now origin) Output {
	out, path := Output{Name: name, origin: now}, r.pathOf(name)
	if record, intact := readRecord(path); intact && record.Manifest == r.manifest {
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
	for i, job := range r.Jobs {
		out := r.newOutput(job.FileName(), originOf(job, r.scanned))
		out.Job = &r.Jobs[i]
		r.Outputs = append(r.Outputs, out)
		err := job.CheckPath(r.pathOf(out.Name))
		switch {
		case err != nil:
		case out.skipped:
			err = Blame(job.Pack, job.checkSize(out.Size))
		case len(r.Jobs) > 1: // a lone pack is checked as it is written
			err = job.Check(Options{})
		}
		if err != nil {
			problems = append(problems, err)
		}
	}
	return problems.Err()
}

func (r *run) stagePack(ctx context.Context, out *Output) error {
	if out.skipped {
		return nil
	}
	job, link := *out.Job, false
	RefusePointers(job.Files)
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
		key := newFileKey(readEnds(paths[name]), scan.Stamp{})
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

// removeStale removes a file only if its record names this manifest and fits it.
func (r *run) removeStale(hasIndex bool) error {
	current := map[string]string{} // by the name in lower case
	if hasIndex {
		current[strings.ToLower(fores.IndexName)] = fores.IndexName
	}
	for _, pack := range r.checkout.Manifest.Packs {
		current[strings.ToLower(pack.FileName())] = pack.FileName()
	}
	recorded, _ := scan.Recorded(r.checkout.Out) // what cannot be listed stays
	for _, name := range slices.Sorted(maps.Keys(recorded)) {
		path := r.pathOf(name)
		// Where case is ignored, a pack that changed only its case is the same file.
		if now := current[strings.ToLower(name)]; now == name || now != "" && disk.SameFile(path, r.pathOf(now)) {
			continue
		}
		record, _ := readRecord(path)
		if record.Manifest != r.manifest {
			continue
		}
		if record.Ends == readEnds(path) {
			if err := os.Remove(path); err != nil {
				return err
			}
			r.Removed = append(r.Removed, path)
		}
		if err := os.Remove(recordPath(path)); err != nil {
			return err
		}
	}
	return nil
}

// manifestFromOut returns the manifest's path from the output folder, which stays
// the same when a checkout is moved, and from wherever the packer is run.
func (c *Checkout) manifestFromOut() string {
	out, _ := scan.Resolve(c.Out) // a folder that is not there has no records
	root, _ := scan.Resolve(c.root())
	if relative, err := filepath.Rel(out, root); err == nil {
		root = relative
	}
	return filepath.ToSlash(filepath.Join(root, filepath.Base(c.Manifest.Path)))
}
