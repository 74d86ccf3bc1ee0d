package install

import (
	"encoding/json"
	"io"
	"maps"
	"os"
	"path/filepath"

	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// recordName is the file in which Update remembers what it has verified.
const recordName = ".packer-verified.json"

// A stamp tells whether a file is still the one that was read.
type stamp struct {
	Size    int64  `json:"size"`
	ModTime int64  `json:"time"`
	Hash    uint64 `json:"hash,string"` // the PackHash, or a patch's catalog hash
}

func stampOf(file *gamedir.File, hash uint64) stamp {
	if file == nil {
		return stamp{}
	}
	info, _ := file.Stat() // cannot fail
	return stamp{info.Size(), info.ModTime().UnixNano(), hash}
}

// verified says that a pair was intact, and held the very bytes of a target.
// The target's hashes alone would not do, since they collide.
type verified struct {
	Base        stamp  `json:"base"`
	Patch       stamp  `json:"patch,omitzero"`
	TargetPath  string `json:"target_path"`
	Target      stamp  `json:"target"`
	TargetPatch stamp  `json:"target_patch,omitzero"`
}

func stampsOf(pair, target *gamedir.Pair) verified {
	path, _ := filepath.Abs(target.BaseFile.Path) // without it, the other fields still tell
	return verified{
		Base:        stampOf(pair.BaseFile, pair.PackHash()),
		Patch:       stampOf(pair.PatchFile, pair.Patch().CatalogHash),
		TargetPath:  path,
		Target:      stampOf(target.BaseFile, target.PackHash()),
		TargetPatch: stampOf(target.PatchFile, target.Patch().CatalogHash),
	}
}

// A record is what was verified, by file name.
type record map[string]verified

// loadRecord gives an empty record for one that cannot be read: that only costs time.
func (f folder) loadRecord() record {
	var known record
	data, err := os.ReadFile(f.Join(recordName))
	if err != nil || json.Unmarshal(data, &known) != nil || known == nil {
		return record{}
	}
	return known
}

func (f folder) saveRecord(old, current record) error {
	if maps.Equal(old, current) {
		return nil
	}
	_, err := f.replace(recordName, func(out disk.File) error {
		return json.NewEncoder(io.NewOffsetWriter(out, 0)).Encode(current)
	})
	return err
}
