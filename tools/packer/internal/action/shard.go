package action

import (
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/parallel"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
	"github.com/rules-pak/rules_pak/tools/packer/internal/pack"
)

// A shard is a .fores with part of a [pack.Found]. Its entries are named
//
//	SOURCE/PATH/ORIGIN
//
// with the number of the source, and the file's path and origin escaped. All
// checks that need to see more than one file are left to the link.
func shardEntryName(source int, file formats.File) string {
	return strconv.Itoa(source) + "/" + url.QueryEscape(file.Path) + "/" + url.QueryEscape(file.Origin())
}

type shardCommand struct{ buildStep }

func (c *shardCommand) Run(ctx context.Context, con *console.Console) error {
	p, settings, err := c.loadPack()
	if err != nil {
		return err
	}
	found, err := find(ctx, settings, p, con.Threads)
	if err != nil {
		return err
	}
	var entries []formats.File
	for source, files := range found {
		for _, file := range files {
			file.Path = shardEntryName(source, file)
			entries = append(entries, file)
		}
	}
	// A file that is listed twice has one name.
	slices.SortFunc(entries, func(a, b formats.File) int { return strings.Compare(a.Path, b.Path) })
	entries = slices.CompactFunc(entries, func(a, b formats.File) bool { return a.Path == b.Path })

	settings.ForceNames, settings.MaxSize = true, 0
	_, err = pack.Write(ctx, settings, entries, c.Output, pack.Options{Work: formats.Work{Threads: con.Threads}})
	return err
}

type linkCommand struct{ buildStep }

func (c *linkCommand) Run(ctx context.Context, con *console.Console) error {
	p, settings, err := c.loadPack()
	if err != nil {
		return err
	}
	shards := make([]*os.File, len(p.archives))
	for i, path := range p.archives {
		if shards[i], err = os.Open(path); err != nil {
			return err
		}
		defer shards[i].Close()
	}
	parts := make([]pack.Found, len(shards))
	err = parallel.For(ctx, con.Threads, len(shards), func(i int) error {
		info, err := shards[i].Stat()
		if err == nil {
			parts[i], err = readShard(shards[i], info.Size(), len(settings.Sources))
		}
		if err != nil {
			return fmt.Errorf("%s: %w", shards[i].Name(), err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	found := make(pack.Found, len(settings.Sources))
	for _, part := range parts {
		for source := range found {
			found[source] = append(found[source], part[source]...)
		}
	}
	return c.writeArchive(ctx, settings, found, pack.Options{Link: true, Work: formats.Work{Threads: con.Threads}})
}

// A shardSource is a payload that messages name by the file it was made from.
type shardSource struct {
	fores.Resource
	origin string
}

func (s shardSource) String() string { return s.origin }

func readShard(shard io.ReaderAt, size int64, sources int) (pack.Found, error) {
	reader, err := fores.NewReader(shard, size)
	if err != nil {
		return nil, err
	}
	found := make(pack.Found, sources)
	for resource := range reader.All() {
		source, path, origin, ok := parseShardEntryName(resource.Path, sources)
		if !ok {
			return nil, formats.Corruptf("%q is not an entry of a shard of this pack", resource.Path)
		}
		found[source] = append(found[source], formats.File{Path: path, Size: resource.Size, Source: shardSource{resource, origin}})
	}
	return found, nil
}

func parseShardEntryName(name string, sources int) (source int, path, origin string, ok bool) {
	number, rest, _ := strings.Cut(name, "/")
	path, origin, ok = strings.Cut(rest, "/")
	source, numberErr := strconv.Atoi(number)
	path, pathErr := url.QueryUnescape(path)
	origin, originErr := url.QueryUnescape(origin)
	return source, path, origin, ok && numberErr == nil && pathErr == nil && originErr == nil && 0 <= source && source < sources
}
