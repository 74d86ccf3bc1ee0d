package build

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rules-pak/rules_pak/formats"
)

func TestWithoutOwnFiles(t *testing.T) {
	hash := strings.Repeat("0f", 32)
	own := map[string]string{
		"site/beta.json": `{"packer_release":2}`, "site/beta.json.minisig": "", "site/" + hash: "",
		"old/release.json": "{\n \"packer_release\": 1, \"archives\": [{\"name\": \"Art.zip\"}]}", "old/Art.zip": "", "old/parts/" + hash[:32] + ".bin": "",
		"size.MD": "<!-- packer report -->\r\n", "size.json": "\ufeff{\n  \"packer_report\": 1",
	}
	assets := map[string]string{
		"site/index.html": "<!doctype html><title>Pack report</title>", "site/cache/" + hash: "", "old/Mod.zip": "", "old/parts/wheel.bin": "",
		"cache/release.json": `{"version": 1}`, "cache/release.json.minisig": "", "cache/" + hash: "", hash: "",
	}
	var files []formats.File
	for _, set := range []map[string]string{own, assets} {
		for path, content := range set {
			files = append(files, formats.FromBytes(path, []byte(content)))
		}
	}
	var got []string
	for _, file := range WithoutOwnFiles(files) {
		got = append(got, file.Path)
	}
	if slices.Sort(got); !slices.Equal(got, slices.Sorted(maps.Keys(assets))) {
		t.Errorf("kept %q", got)
	}
}
