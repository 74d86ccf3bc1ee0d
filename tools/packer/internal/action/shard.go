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
// with the number of the source, and the file's path and origin escaped. A "+" after
// the number marks a file that was built. All checks that need to see more than one
// file are left to the link. A file that ships converted has an entry of one byte,
// or of none if it is empty.
func shardEntryName(source int, file formats.File) string {
	number := strconv.Itoa(source)
	if build.IsBuilt(file) {
		number += "+"
	}
	return number + "/" + url.QueryEscape(file.Path) + "/" + url.QueryEscape(file.Origin())
}

// builtMark is the path of an entry which says that its source had built files. No file can have it.
const builtMark = "/"

func (s step) packShard(ctx context.Context) error {
	settings := s.pack
	supplied, err := find(ctx, settings, s.params, s.work.Threads)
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
			if settings.Sources[source].IsOriginal(file.Path, build.IsBuilt(file)) {
				file = formats.FromBytes(name, make([]byte, min(file.Size, 1)))
			}
			file.Path = name
			entries = append(entries, file)
		}
	}
	// A file that is listed twice has one name.
	slices.SortFunc(entries, func(a, b formats.File) int { return strings.Compare(a.Path, b.Path) })
	entries = slices.CompactFunc(entries, func(a, b formats.File) bool { return a.Path == b.Path })

	// Limits hold for the whole archive, so the link checks them.
	settings.ForceNames, settings.MaxSize, settings.Extension = true, 0, ""
	_, err = build.Job{Pack: settings, Files: entries}.Write(ctx, s.output, build.Options{Work: s.work})
	return err
}

func (s step) link(ctx context.Context) error {
	shards := make([]archive.Archive, len(s.archives))
	parts := make([]supply, len(shards))
	defer func() {
		for _, shard := range slices.DeleteFunc(shards, func(shard archive.Archive) bool { return shard == nil }) {
			_ = shard.Close() // only read from
		}
	}()
	err := parallel.For(ctx, s.work.Threads, len(shards), func(i int) (err error) {
		if shards[i], err = archive.Open(s.archives[i], archive.Options{NoPatch: true}); err != nil {
			return err
		}
		if parts[i], err = readShard(shards[i].Entries(), s.pack); err != nil {
			return fmt.Errorf("%s: %w", s.archives[i], err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	whole := newSupply(s.pack)
	for _, part := range parts {
		for source := range s.pack.Sources {
			whole.found[source] = append(whole.found[source], part.found[source]...)
			whole.hasBuilt[source] = whole.hasBuilt[source] || part.hasBuilt[source]
		}
	}
	return s.writeArchive(ctx, whole, build.Options{Link: true, Work: s.work})
}

func readShard(entries []archive.Entry, settings manifest.Pack) (supply, error) {
	part := newSupply(settings)
	for _, entry := range entries {
		source, path, origin, isBuilt, ok := parseShardEntryName(entry.Path, len(settings.Sources))
		switch {
		case !ok:
			return supply{}, formats.Corruptf("%q is not an entry of a shard of this pack", entry.Path)
		case path == builtMark:
			part.hasBuilt[source] = true
		default:
			file := formats.File{Path: path, Size: entry.Size, Source: formats.WithOrigin(entry.Source, origin)}
			if isBuilt {
				file = build.MarkedBuilt(file)
			}
			part.found[source] = append(part.found[source], file)
		}
	}
	return part, nil
}

func parseShardEntryName(name string, sources int) (source int, path, origin string, isBuilt, ok bool) {
	number, rest, _ := strings.Cut(name, "/")
	number, isBuilt = strings.CutSuffix(number, "+")
	path, origin, ok = strings.Cut(rest, "/")
	source, numberErr := strconv.Atoi(number)
	path, pathErr := url.QueryUnescape(path)
	origin, originErr := url.QueryUnescape(origin)
	return source, path, origin, isBuilt, ok && numberErr == nil && pathErr == nil && originErr == nil && 0 <= source && source < sources
}
