// Package schema holds docs/pak.schema.json to the manifest's parser.
package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"
)

const schemaPath = "../../docs/pak.schema.json"

var scopes = map[string]manifest.Scope{"defaults": manifest.InDefaults, "pack": manifest.InPack, "source": manifest.InSource}

// values are YAML for each key: some that are right, and some that are not.
var values = map[string]struct{ good, bad string }{
	"format":      {"vfs | fores | zip", "rar | [vfs]"},
	"dir":         {`a | . | ../a/b | 2024 | 'a\b'`, `/a | 'C:\a' | "a/*" | "" | [a]`},
	"prefix":      {`a/b | /a | "" | ~ | 1`, `../a | "c:a" | [a]`},
	"include":     {`"*.png" | [a, "b/**"] | [[a], b]`, `[] | "!a" | {a: b}`},
	"exclude":     {`"*.psd" | [a, 1] | [] | ~`, `["!a"] | [{a: b}] | ""`},
	"extension":   {"love | .pk3 | zip", `vfs | a.b | "" | [a]`},
	"converted":   {`{tga: dds} | {.TGA: .dds, wav: ogg} | {} | {obj: [gltf, bin], png: png}`, `dds | [tga] | {tga: []} | {a.b: c} | {tga: ""}`},
	"base":        {`a.zip | '..\old\a.vfs' | [a.zip, b.zip]`, `[] | ~ | "" | /a.zip | "*.zip" | [a.zip, a.zip] | {a: b}`},
	"generated":   {"true | false", "maybe | 1"},
	"sources":     {"[a, {dir: b}] | a | {dir: a}", "[] | [{prefix: a}] | [/a]"},
	"on_conflict": {"error | last", "first"},
	"allow_empty": {"true | false", "1"},
	"max_size":    {"1 | 500 MiB | 1.5GB | 10 kb | none", "0 | -1 | 1.5 | 5 M | big"},
	"level":       {"0 | 9", "-1 | 10 | 1.5 | best"},
	"min_gain":    {"0 | 100 | 5%", "-1 | 101 | 101% | 0.5"},
	"dedup":       {"true | false", "0"},
	"names":       {"strict | force", "true"},
	"timestamp":   {`2005-06-09 | "2005-06-09T12:00:00Z" | "2005-06-09 12:00:00.5+03:00"`, `now | 2005 | "2005-06-09T12:00:00"`},
}

type definition struct {
	Description string
	Default     json.RawMessage
	Properties  map[string]struct {
		Ref string `json:"$ref"`
	}
}

func definitions(t *testing.T) map[string]definition {
	data, err := os.ReadFile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	var schema struct{ Definitions map[string]definition }
	if err := json.Unmarshal(data, &schema); err != nil {
		t.Fatal(err)
	}
	return schema.Definitions
}

func TestKeys(t *testing.T) {
	all := definitions(t)
	for name, scope := range scopes {
		properties := all[name].Properties
		if diff := cmp.Diff(slices.Sorted(slices.Values(manifest.Keys(scope))), slices.Sorted(maps.Keys(properties))); diff != "" {
			t.Errorf("the keys of %s (-parser +schema):\n%s", name, diff)
		}
		for key, property := range properties {
			if property.Ref != "#/definitions/"+key || all[key].Description == "" {
				t.Errorf("%s of %s needs a definition of its name, with a description", key, name)
			}
		}
	}
}

func TestDefaults(t *testing.T) {
	for key, definition := range definitions(t) {
		if definition.Default == nil {
			continue
		}
		with, err := manifest.Parse("", []byte(setting(manifest.InPack, key, string(definition.Default))))
		if err != nil {
			t.Fatal(err)
		}
		got := with.Packs[0]
		want := manifest.NewPack("P", got.Format)
		want.At, want.Sources = got.At, []manifest.Source{{Dir: "a", At: got.Sources[0].At}}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("the default of %s is not the parser's:\n%s", key, diff)
		}
	}
}

// setting returns a manifest that is sound if the key may have the value there.
func setting(scope manifest.Scope, key, value string) string {
	keys := map[manifest.Scope]map[string]string{manifest.InDefaults: {}, manifest.InPack: {"format": "fores"}, manifest.InSource: {"dir": "a"}}
	if key == "timestamp" {
		keys[manifest.InPack]["format"] = "vfs"
	}
	if key == "extension" {
		keys[manifest.InPack]["format"] = "zip"
	}
	keys[scope][key] = value
	flow := func(scope manifest.Scope) string {
		var pairs []string
		for key, value := range keys[scope] {
			pairs = append(pairs, key+": "+value)
		}
		return "{" + strings.Join(pairs, ", ") + "}"
	}
	if scope != manifest.InPack || key != "dir" && key != "sources" {
		keys[manifest.InPack]["sources"] = "[" + flow(manifest.InSource) + "]"
	}
	return fmt.Sprintf("defaults: %s\npacks: {P: %s}", flow(manifest.InDefaults), flow(manifest.InPack))
}

func TestVerdicts(t *testing.T) {
	const art = "packs: {Art: {format: fores, dir: a}}\n"
	cases := map[string]bool{
		art + "index: [Art]":   true,
		art + "index: Art":     true,
		art + "complete: true": true,
		art + "complete: all":  false,
		art + "defaults:":      true,
		"defaults: {format: vfs, level: 1}\npacks: {A: {dir: a}}": true,
		"x-base: &b {format: vfs}\npacks: {A: {<<: *b, dir: a}}":  true,

		art + "index: [Art, Art]":                          false,
		art + "format: vfs":                                false,
		"defaults: {format: vfs}":                          false,
		"packs: {}":                                        false,
		"packs: {A: {dir: a}}":                             false,
		"packs: {A: {format: vfs}}":                        false,
		"packs: {A: {format: vfs, dir: a, sources: [b]}}":  false,
		"packs: {A: {format: vfs, dir: a, excludes: [b]}}": false,
	}
	for name, isGood := range map[string]bool{"a b": true, "v1.2": true, "a|b": false, "a/b": false, "a..b": false, "a.patch": false} {
		cases["packs: {"+name+": {format: vfs, dir: a}}"] = isGood
	}
	for _, pack := range []string{"vfs, level: 1", "vfs, min_gain: 1", "vfs, dedup: true", "fores, timestamp: 2005-06-09"} {
		cases["packs: {A: {dir: a, format: "+pack+"}}"] = false
	}
	for _, key := range manifest.Keys(manifest.InDefaults | manifest.InPack | manifest.InSource) {
		for _, scope := range scopes {
			for value := range strings.SplitSeq(values[key].good, " | ") {
				cases[setting(scope, key, value)] = slices.Contains(manifest.Keys(scope), key)
			}
			for value := range strings.SplitSeq(values[key].bad, " | ") {
				cases[setting(scope, key, value)] = false
			}
		}
	}

	schema, err := jsonschema.NewCompiler().Compile(schemaPath)
	if err != nil {
		t.Fatal(err)
	}
	for text, isGood := range cases {
		_, parserErr := manifest.Parse("pak.yaml", []byte(text))
		schemaErr := schema.Validate(asJSON(t, text))
		if (parserErr == nil) != isGood || (schemaErr == nil) != isGood {
			t.Errorf("%s\nis good: %t\nparser: %v\nschema: %v", text, isGood, parserErr, schemaErr)
		}
	}
}

// asJSON returns a document as an editor hands it to its validator.
func asJSON(t *testing.T, text string) any {
	var document any
	if err := yaml.Unmarshal([]byte(text), &document); err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	encoded, err := json.Marshal(document)
	if err == nil {
		err = json.Unmarshal(encoded, &document)
	}
	if err != nil {
		t.Fatal(err)
	}
	return document
}
