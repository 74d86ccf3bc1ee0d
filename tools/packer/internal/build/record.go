package build

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/fnv"
	"github.com/rules-pak/rules_pak/internal/scan"
	"github.com/rules-pak/rules_pak/tools/internal/version"
)

// A record says how a build made one of its outputs. It lies under the output's
// name in the folder [scan.RecordFolder] beside it. Every field is only compared,
// so a damaged record costs time and nothing else.
type record struct {
	// Manifest is the path of the one that has this output, from the output's folder.
	Manifest string `json:"manifest"`
	scan.Mark
	// Output is the sum of its stamp.
	Output uint64 `json:"output,string"`
	origin

	// isIntact is set if the output is known to be as that build left it.
	isIntact bool
}

// An origin is all that an output's bytes follow from.
type origin struct {
	// Recipe is a hash of the settings and of the packer itself.
	Recipe uint64 `json:"recipe,string"`
	// Files has a fileKey for each input, in order.
	Files []byte `json:"files"`
}

// A fileKey stands for a file's path in the archive and its state on disk.
type fileKey [8]byte

// unsettled is the key of a file that could change without its stamp changing.
var unsettled fileKey

func newFileKey(path string, stamp scan.Stamp) (key fileKey) {
	binary.LittleEndian.PutUint64(key[:], fnv.Update(stamp.Sum, []byte(path)))
	return key
}

// packerIdentity changes with the program, as one built from other sources or
// with another compressor can have the same version.
var packerIdentity = sync.OnceValue(func() string {
	path, _ := os.Executable() // if that fails, so does stampFile
	return fmt.Sprint(version.Version, stampFile(path).Sum)
})

func newRecipe(settings string) uint64 { return fnv.Sum([]byte(packerIdentity() + settings)) }

// stampFile returns the zero stamp for a file that is not there.
func stampFile(path string) scan.Stamp {
	info, err := os.Stat(path)
	if err != nil {
		return scan.Stamp{}
	}
	return scan.NewStamp(path, info)
}

// readRecords returns the records in an output folder that can be read, by the
// names of their outputs.
func readRecords(dir string) map[string]record {
	entries, _ := os.ReadDir(filepath.Join(dir, scan.RecordFolder)) // a new folder has none
	records := make(map[string]record, len(entries))
	for _, entry := range entries {
		var r record
		output := filepath.Join(dir, entry.Name())
		info, err := entry.Info()
		if err != nil || !info.Mode().IsRegular() {
			continue
		}
		data, err := os.ReadFile(scan.RecordPath(output))
		if err != nil || json.Unmarshal(data, &r) != nil || len(r.Files)%len(unsettled) != 0 {
			continue
		}
		stamp := stampFile(output)
		r.isIntact = stamp.Sum == r.Output && stamp.ChangedBefore(info.ModTime())
		records[entry.Name()] = r
	}
	return records
}

// writeRecords records outputs that are in place, by their paths.
func writeRecords(manifest string, origins map[string]origin) error {
	stamps := map[string]scan.Stamp{}
	for output, origin := range origins {
		stamps[output] = stampFile(output)
		r := record{Manifest: manifest, Mark: scan.MarkOf(output), Output: stamps[output].Sum, origin: origin}
		if err := disk.Write(scan.RecordPath(output), func(out disk.File) error { return json.NewEncoder(out).Encode(r) }); err != nil {
			return err
		}
	}
	// A record counts only if it is younger than its output: within one tick of the
	// file system's clock, the output could be changed and keep its stamp.
	const longestWait = 20 * time.Millisecond
	deadline := time.Now().Add(longestWait)
	for output, stamp := range stamps {
		for stamp.IsTrusted() && time.Now().Before(deadline) {
			if info, err := os.Stat(scan.RecordPath(output)); err != nil || stamp.ChangedBefore(info.ModTime()) {
				break
			}
			time.Sleep(time.Millisecond)
			touch(scan.RecordPath(output))
		}
	}
	return nil
}

// touch has the file system date a record anew, by adding white space.
func touch(path string) {
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0); err == nil {
		_, _ = file.WriteString("\n")
		_ = file.Close()
	}
}
