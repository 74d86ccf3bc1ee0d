//go:build bazel

package bazel

import (
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

type presubmit struct {
	Tasks map[string]struct {
		BuildTargets []string `yaml:"build_targets"`
	}
	TestModule struct {
		Path string `yaml:"module_path"`
	} `yaml:"bcr_test_module"`
}

// readTemplate reads one of the registry's templates, which are YAML or JSON.
func readTemplate[T any](t *testing.T, module, name string) T {
	data, err := os.ReadFile(filepath.Join(module, ".bcr", name))
	check(t, err)
	var template T
	check(t, yaml.Unmarshal(data, &template))
	return template
}

func readPresubmit(t *testing.T, module string) presubmit {
	return readTemplate[presubmit](t, module, "presubmit.yml")
}

// TestRegistryTemplates holds what the Bazel Central Registry is told to what a release has.
func TestRegistryTemplates(t *testing.T) {
	archive, unpacked := releaseModule(t)
	module, err := os.ReadFile(filepath.Join(unpacked, "MODULE.bazel"))
	check(t, err)
	version := regexp.MustCompile(`(?m)^    version = "(.*)",$`).FindSubmatch(module)[1]
	fill := strings.NewReplacer("{VERSION}", string(version)).Replace

	source := readTemplate[map[string]string](t, unpacked, "source.template.json")
	if got := path.Base(fill(source["url"])); got != filepath.Base(archive) {
		t.Errorf("the registry would download %s, and a release has %s", got, filepath.Base(archive))
	}
	if got := fill(source["strip_prefix"]); got != filepath.Base(unpacked) {
		t.Errorf("the registry would strip %s, and the archive holds %s", got, filepath.Base(unpacked))
	}

	metadata := readTemplate[struct{ Repository []string }](t, unpacked, "metadata.template.json")
	if want := strings.Replace(output(t, command(checkout, "go", "list", "-m")), "github.com/", "github:", 1); !slices.Equal(metadata.Repository, []string{want}) {
		t.Errorf("the repository is %q, and go.mod says %s", metadata.Repository, want)
	}

	// TestExamples runs all that Git has of the test module, so the archive must have all of it.
	testModule := readPresubmit(t, unpacked).TestModule.Path
	files := strings.Split(output(t, command(checkout, "git", "ls-files", testModule)), "\n")
	if !slices.Contains(files, testModule+"/MODULE.bazel") {
		t.Errorf("the test module %q is no module", testModule)
	}
	for _, file := range files {
		_, err := os.Stat(filepath.Join(unpacked, file))
		check(t, err)
	}
}
