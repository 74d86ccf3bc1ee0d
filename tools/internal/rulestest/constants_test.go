package rulestest

import (
	"slices"
	"strings"
	"testing"

	"github.com/bazelbuild/buildtools/build"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/internal/version"
)

// A name that only Starlark skips would be lost in silence.
func TestLitter(t *testing.T) {
	file := parse(t, "rules/private/glob.bzl")
	got := build.Strings(assigned(t, file, "_LITTER_NAMES"))
	want := manifest.LitterNames()
	for i := range want {
		want[i] = strings.ToLower(want[i])
	}
	if slices.Sort(want); !slices.Equal(got, want) {
		t.Errorf("glob.bzl skips %q, and the packer %q", got, want)
	}
	if prefix := stringOf(assigned(t, file, "_LITTER_PREFIX")); prefix != manifest.LitterPrefix {
		t.Errorf("glob.bzl skips %s*, and the packer %s*", prefix, manifest.LitterPrefix)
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
