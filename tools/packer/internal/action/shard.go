package action

import (
	"context"
	"fmt"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/build"
)

// A shard is an archive of the pack's format with part of a [build.Found]. Its entries are named
//
//	SOURCE/PATH/ORIGIN
//
// with the number of the source, and the file's path and origin escaped. All
// checks that need to see more than one file are left to the link. A file that
// ships converted has an empty entry.
func shardEntryName(source int, file formats.File) string {
	return strconv.Itoa(source) + "/" + url.QueryEscape(file.Path) + "/" + url.QueryEscape(file.Origin())
}

// builtMark is the path of an entry which says that its source had built files. No file can have it.
const builtMark = "/"

type shardCommand struct{ buildStep }

func (c *shardCommand) Run(ctx context.Context, work formats.Work) error {
	p, settings, err := c.loadPack()
	if err != nil {
		return err
	}
	supplied, err := find(ctx, settings, p, work.Threads)
	if err != nil {
		return err
	}
	var entries []formats.File
	for source, files := range supplied.found {
		if supplied.hasBuilt[source] {
			entries = append(entries, formats.FromBytes(shardEntryName(source, formats.FromBytes(builtMark, nil)), nil))
		}
		for _, file := range files {
			name := shardEntryName(source, file)
			if _, isConverted := settings.Sources[source].Twin(file.Path); isConverted {
				file = formats.FromBytes(name, nil)
			}
			file.Path = name
			entries = append(entries, file)
		}
	}
	// A file that is listed twice has one name.
	slices.SortFunc(entries, func(a, b formats.File) int { return strings.Compare(a.Path, b.Path) })
	entries = slices.CompactFunc(entries, func(a, b formats.File) bool { return a.Path == b.Path })

	settings.ForceNames, settings.MaxSize = true, 0
	_, err = build.Job{Pack: settings, Files: entries}.Write(ctx, c.Output, build.Options{Work: work})
	return err
}

type linkCommand struct{ buildStep }

func (c *linkCommand) Run(ctx context.Context, work formats.Work) error {
	p, settings, err := c.loadPack()
	if err != nil {
		return err
	}
	shards := make([]archive.Archive, len(p.archives))
	parts := make([]supply, len(shards))
	defer func() {
		for _, shard := range slices.DeleteFunc(shards, func(shard archive.Archive) bool { return shard == nil }) {
			_ = shard.Close() // only read from
		}
	}()
	err = parallel.For(ctx, work.Threads, len(shards), func(i int) (err error) {
		if shards[i], err = archive.Open(p.archives[i], archive.Options{NoPatch: true}); err != nil {
			return err
		}
		if parts[i], err = readShard(shards[i].Entries(), settings); err != nil {
			return fmt.Errorf("%s: %w", p.archives[i], err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	whole := newSupply(settings)
	for _, part := range parts {
		for source := range settings.Sources {
			whole.found[source] = append(whole.found[source], part.found[source]...)
			whole.hasBuilt[source] = whole.hasBuilt[source] || part.hasBuilt[source]
		}
	}
	return c.writeArchive(ctx, p, settings, whole, build.Options{Link: true, Work: work})
}

func readShard(entries []archive.Entry, settings manifest.Pack) (supply, error) {
	part := newSupply(settings)
	for _, entry := range entries {
		source, path, origin, ok := parseShardEntryName(entry.Path, len(settings.Sources))
		switch {
		case !ok:
			return supply{}, formats.Corruptf("%q is not an entry of a shard of this pack", entry.Path)
		case path == builtMark:
			part.hasBuilt[source] = true
		default:
			part.found[source] = append(part.found[source], formats.File{Path: path, Size: entry.Size, Source: formats.WithOrigin(entry.Source, origin)})
		}
	}
	return part, nil
}

func parseShardEntryName(name string, sources int) (source int, path, origin string, ok bool) {
	number, rest, _ := strings.Cut(name, "/")
	path, origin, ok = strings.Cut(rest, "/")
	source, numberErr := strconv.Atoi(number)
	path, pathErr := url.QueryUnescape(path)
	origin, originErr := url.QueryUnescape(origin)
	return source, path, origin, ok && numberErr == nil && pathErr == nil && originErr == nil && 0 <= source && source < sources
}
