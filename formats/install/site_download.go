package install

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"

	"github.com/rules-pak/rules_pak/internal/delta"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fetch"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/internal/site"
)

// errDryRun ends a dry run's work on an archive, once the size of its download is known.
var errDryRun = errors.New("dry run")

// A download is the work on one archive of a site.
type download struct {
	*site.Archive
	*Options
	host   fetch.Host
	dir    disk.Dir // takes the parts
	target *target

	have     *installed
	identity site.Sum       // of what is installed
	old      delta.Contents // its files, once they are needed
	seeds    []string       // the files that may have chunks of the archive

	copy   *part // the archive's own download
	chunks []delta.Chunk
}

func (d *download) later(cleanUp func() error) {
	d.target.cleanUps = append(d.target.cleanUps, cleanUp)
}

// partFor names a download so that the next run finds it, and two archives with
// equal bytes each have their own.
func (d *download) partFor(blob site.Blob) (*part, error) {
	p, err := openDownload(d.dir, site.Sum(sha256.Sum256(append(blob.SHA256[:], d.Name...))).Short())
	if err == nil {
		d.later(p.Close)
	}
	return p, err
}

func (d *download) archivePart() (_ *part, err error) {
	if d.copy == nil {
		d.copy, err = d.partFor(d.Blob)
	}
	return d.copy, err
}

// fetchPart downloads a delta or a chunk list.
func (d *download) fetchPart(ctx context.Context, blob site.Blob) (*part, error) {
	out, err := d.partFor(blob)
	if err != nil {
		return nil, err
	}
	return out, d.complete(ctx, out, blob.PartName(), blob, func(again bool) ([]fetch.Span, error) {
		if again {
			return nil, nil
		}
		return rest(out, blob.Size), nil
	})
}

// rest returns what follows the bytes that out has.
func rest(out *part, size int64) []fetch.Span {
	return fetch.Merge([]fetch.Span{{Start: out.size(), End: size}})
}

// complete fetches the spans that missing names, and proves the result. If that
// fails it asks again, past any cache, and for all of the file if missing cannot
// tell what is wrong.
func (d *download) complete(ctx context.Context, out *part, name string, blob site.Blob, missing func(again bool) ([]fetch.Span, error)) (err error) {
	for _, again := range []bool{false, true} {
		var spans []fetch.Span
		if spans, err = missing(again); err != nil {
			return err
		}
		if again && len(spans) == 0 {
			spans = []fetch.Span{{End: blob.Size}}
		}
		if name == d.Name {
			err = d.fetchArchive(ctx, out, spans, again)
		} else {
			err = d.fetch(ctx, out, name, blob, spans, again)
		}
		if err != nil {
			return err
		}
		if err = out.Truncate(blob.Size); err != nil {
			return err
		}
		if err = d.prove(ctx, out, name, blob); !errors.Is(err, ErrMismatch) {
			break
		}
	}
	return err
}

func (d *download) prove(ctx context.Context, file *part, name string, blob site.Blob) (err error) {
	// Syncing an archive waits for the disk, and hashing it for the CPU.
	if name == d.Name && !gamedir.IsPack(name) {
		synced := make(chan error)
		go func() { synced <- file.Sync() }()
		defer func() { err = cmp.Or(<-synced, err) }()
	}
	sum, err := delta.SumOf(ctx, wholeFile{file, file.size()})
	if err == nil && site.Sum(sum) != blob.SHA256 {
		err = fmt.Errorf("%s: it has another SHA-256, and is %w", d.host.Locate(name), ErrMismatch)
	}
	return err
}

// adopt makes a proven copy of the archive the target.
func (d *download) adopt(file *part) error {
	d.target.part = file
	return d.target.read(location{base: file.path()}, gamedir.IsPack(d.Name))
}

// fetchArchive fetches the bulk of a download, which a dry run only counts.
func (d *download) fetchArchive(ctx context.Context, out *part, spans []fetch.Span, uncached bool) error {
	if d.DryRun {
		d.target.downloaded += fetch.Total(spans)
		return errDryRun
	}
	return d.fetch(ctx, out, d.Name, d.Blob, spans, uncached)
}

func (d *download) fetch(ctx context.Context, out *part, name string, blob site.Blob, spans []fetch.Span, uncached bool) error {
	if len(spans) == 0 {
		return nil
	}
	var mu sync.Mutex
	done, total := int64(0), fetch.Total(spans)
	progress := func(bytes int64) {
		mu.Lock()
		defer mu.Unlock()
		done += bytes
		if d.target.downloaded += bytes; d.Progress != nil {
			d.Progress(d.Name, done, max(done, total)) // a server without ranges sends more
		}
	}
	progress(0)
	return d.host.Copy(ctx, out, fetch.Request{Name: name, Size: blob.Size, Version: blob.SHA256.Short(), Spans: spans, Uncached: uncached, Progress: progress})
}
