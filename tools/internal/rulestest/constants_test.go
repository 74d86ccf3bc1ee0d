package rulestest

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/bazelbuild/buildtools/build"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/scan"
	"github.com/rules-pak/rules_pak/tools/internal/version"
)

// A name that only Starlark skips would be lost in silence.
func TestLitter(t *testing.T) {
	file := parse(t, "rules/private/glob.bzl")
	if got, want := build.Strings(assigned(t, file, "_LITTER")), scan.LitterNames(); !slices.Equal(got, want) {
		t.Errorf("glob.bzl skips %q, and the packer %q", got, want)
	}
}

func TestFormats(t *testing.T) {
	var got, want []string
	for _, row := range assigned(t, parse(t, "rules/private/formats.bzl"), "FORMATS").(*build.ListExpr).List {
		fields := build.NewRule(row.(*build.CallExpr))
		isSet := func(name string) bool { return fields.AttrLiteral(name) == "True" }
		got = append(got, fmt.Sprint(fields.AttrString("name"), fields.AttrStrings("extensions"), isSet("any_extension"), isSet("compresses"), isSet("takes_patches")))
	}
	for _, spec := range archive.Specs {
		want = append(want, fmt.Sprint(string(spec.Format), spec.Extensions, spec.Takes("extension"), spec.Link != nil, spec.TakesPatches))
	}
	if !slices.Equal(got, want) {
		t.Errorf("formats.bzl has\n%q, and the packer\n%q", got, want)
	}
}

func TestVersions(t *testing.T) {
	module := parse(t, "MODULE.bazel")
	if got := module.Rules("module")[0].AttrString("version"); got != version.Version {
		t.Errorf("the module has version %s, and the packer %s", got, version.Version)
	}
	for name, goModule := range map[string]string{"rules_go": "bazelbuild/rules_go", "gazelle": "bazelbuild/bazel-gazelle"} {
		want := "v" + module.RuleNamed(name).AttrString("version")
		for path, separator := range map[string]string{"go.mod": " ", "tools/offline/modules.sh": "@"} {
			if !strings.Contains(read(t, path), goModule+separator+want+"\n") {
				t.Errorf("%s does not have %s at %s, as MODULE.bazel does", path, goModule, want)
			}
		}
	}
}
