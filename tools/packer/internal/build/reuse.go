package build

import (
	"bytes"
	"fmt"
	"slices"
	"time"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/scan"
)

// originOf returns what a job's archive follows from. Its files were listed after
// scanned, and have not been read since mapped was found.
func originOf(job Job, scanned time.Time, mapped scan.Mapped) origin {
	o := origin{Recipe: newRecipe(fmt.Sprint(job.Format, job.Settings)), Files: make([]byte, 0, len(job.Files)*len(unsettled))}
	for _, file := range job.Files {
		key := unsettled
		if stamp := scan.StampOf(file); stamp.SettledAt(scanned) && !mapped.Has(stamp) {
			key = newFileKey(file.Path, stamp)
		}
		o.Files = append(o.Files, key[:]...)
	}
	return o
}

// givesSameBytes reports whether an output of the origin earlier will do for o.
func (o origin) givesSameBytes(earlier origin) bool {
	for key := range slices.Chunk(o.Files, len(unsettled)) {
		if fileKey(key) == unsettled {
			return false
		}
	}
	return o.Recipe == earlier.Recipe && bytes.Equal(o.Files, earlier.Files)
}

// reusePayloads points each of the files that has not changed at its payload in
// old, an archive of the same recipe, so that it is neither opened nor compressed.
func reusePayloads(files []formats.File, now, earlier origin, old archive.Archive) {
	known := make(map[fileKey]struct{}, len(earlier.Files)/len(unsettled))
	for key := range slices.Chunk(earlier.Files, len(unsettled)) {
		known[fileKey(key)] = struct{}{}
	}
	delete(known, unsettled)
	for i, file := range files {
		if _, unchanged := known[fileKey(now.Files[i*len(unsettled):])]; !unchanged {
			continue
		}
		if packed, found := old.Lookup(file.Path); found && packed.Size == file.Size {
			files[i].Source = formats.WithOrigin(packed.Source, file.Origin())
		}
	}
}
