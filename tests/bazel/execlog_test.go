//go:build bazel

package bazel

import (
	"encoding/json"
	"os"
	"path"
	"slices"
)

// A spawn is an entry of Bazel's execution log: an action that was not up to date.
type spawn struct {
	Mnemonic      string
	Runner        string
	CacheHit      bool
	ListedOutputs []string
}

func (w *workspace) spawns() []spawn {
	log, err := os.Open(w.log())
	check(w.t, err)
	defer log.Close()
	var spawns []spawn
	for decoder := json.NewDecoder(log); decoder.More(); {
		var s spawn
		check(w.t, decoder.Decode(&s))
		spawns = append(spawns, s)
	}
	return spawns
}

// packed names what the last logged build packed, of the spawns that count:
// each archive, "shard" for each shard and "convert" for each conversion.
func (w *workspace) packed(counts func(spawn) bool) []string {
	var names []string
	for _, s := range w.spawns() {
		switch {
		case !counts(s):
		case s.Mnemonic == "AssetShard":
			names = append(names, "shard")
		case s.Mnemonic == "AssetConvert":
			names = append(names, "convert")
		case s.Mnemonic == "AssetPack" || s.Mnemonic == "AssetLink":
			names = append(names, path.Base(s.ListedOutputs[0]))
		}
	}
	slices.Sort(names)
	return names
}

func executed(s spawn) bool { return !s.CacheHit }

func runBy(runner string) func(spawn) bool {
	return func(s spawn) bool { return s.Runner == runner }
}
