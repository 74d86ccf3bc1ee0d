package action

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/tools/packer/internal/build"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

// defaultPath is Bazel's own under --incompatible_strict_action_env. The user's
// PATH would be part of the cache key, and so differ from machine to machine.
const defaultPath = "/bin:/usr/bin:/usr/local/bin"

// resultFolder is where a tool writes. No input lies right in a folder of this name. A result's
// real path would cost more folders to make, and a tool that records it would vary by configuration.
const resultFolder = "bazel-out"

// A conversion is the params of [Convert], which are JSON because an argument can
// hold any text. Its paths count from Bazel's working directory.
type conversion struct {
	Tool      string   `json:"tool"`
	Arguments []string `json:"arguments"`
	Env       []string `json:"env"` // NAME=VALUE
	Input     string   `json:"input"`
	// Results are the files to bring back. With Stdout, the first is what the tool prints.
	Results []string `json:"results"`
	Stdout  bool     `json:"stdout"`

	data []string
}

// Convert runs a converter in a temporary folder that holds only what is declared.
// So the tool sees the same files with and without Bazel's sandbox, and whatever
// else it writes can be found.
//
// Args are the lines of a params file, or its path after an @. It returns an exit code.
func Convert(args []string) int {
	if err := convert(args); err != nil {
		console.New(os.Stdout, os.Stderr).Error(err)
		return 1
	}
	return 0
}

func convert(args []string) error {
	text := strings.Join(args, "\n")
	read := parseParams
	if path, isFile := strings.CutPrefix(text, "@"); isFile {
		text, read = path, loadParams
	}
	p, err := read(text)
	if err != nil {
		return err
	}
	job := conversion{data: p.data}
	if err := json.Unmarshal([]byte(p.conversion), &job); err != nil {
		return err
	}
	root, err := os.MkdirTemp("", "convert")
	if err != nil {
		return err
	}
	defer os.RemoveAll(root)
	if err := job.run(root); err != nil {
		return fmt.Errorf("converting %s: %w", job.Input, err)
	}
	return nil
}

// written returns where in the temporary folder the tool writes a result.
func written(result string) string { return resultFolder + "/" + filepath.Base(result) }

func (c conversion) run(root string) error {
	file, err := atPath(c.Input).stat()
	if err != nil {
		return err
	}
	// The result would no longer show that it came through a link to a secret.
	if err := build.CheckLinks(context.Background(), []formats.File{file}, 1); err != nil {
		return err
	}
	// With --experimental_sibling_repository_layout, other repositories lie beside the working directory.
	dir := root
	if slices.ContainsFunc(c.readable(), func(path string) bool { return strings.HasPrefix(path, "../") }) {
		dir = filepath.Join(root, "_main")
	}
	given, err := c.furnish(dir)
	if err != nil {
		return err
	}
	if err := c.runTool(dir); err != nil {
		return err
	}
	if err := c.checkWritten(root, dir, given); err != nil {
		return err
	}
	// A copy, since the folder may be on another disk, and a result may be a link into it.
	for _, result := range c.Results {
		if err := copyFile(filepath.Join(dir, written(result)), result); err != nil {
			return err
		}
	}
	return nil
}

func (c conversion) readable() []string { return slices.Concat([]string{c.Input, c.Tool}, c.data) }

// furnish puts in dir all that the tool may read, and returns those paths.
func (c conversion) furnish(dir string) (map[string]bool, error) {
	paths := c.readable()
	for _, suffix := range []string{".runfiles", ".runfiles_manifest", ".repo_mapping"} {
		if _, err := os.Lstat(c.Tool + suffix); err == nil {
			paths = append(paths, c.Tool+suffix)
		}
	}
	for _, path := range append(paths, written(c.Results[0])) {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(dir, path)), 0o777); err != nil {
			return nil, err
		}
	}
	given := map[string]bool{}
	for _, path := range paths {
		if given[path] {
			continue
		}
		if _, err := os.Stat(path); err != nil {
			return nil, atPath(path).explainShadowed(err)
		}
		bring := link
		// Through a link, a tool could change its input or find the files beside it.
		// On Windows, not every user may make links.
		if path == c.Input || runtime.GOOS == "windows" {
			bring = copyAll
		}
		if err := bring(path, filepath.Join(dir, path)); err != nil {
			return nil, err
		}
		given[path] = true
	}
	return given, nil
}

func (c conversion) runTool(dir string) error {
	// The dot keeps a tool at the repository's root from being looked up on PATH.
	tool := exec.Command("."+string(filepath.Separator)+filepath.FromSlash(c.Tool), c.Arguments...)
	tool.Dir, tool.Stdout, tool.Stderr = dir, os.Stdout, os.Stderr
	tool.Env = slices.Concat(tool.Environ(), []string{"PATH=" + defaultPath}, c.Env)
	if c.Stdout {
		printed, err := os.Create(filepath.Join(dir, written(c.Results[0])))
		if err != nil {
			return err
		}
		defer printed.Close()
		tool.Stdout = printed
	}
	err := tool.Run()
	switch exit := (*exec.ExitError)(nil); {
	case errors.As(err, &exit):
		return fmt.Errorf("%s ended with %w; if it misses a file that it reads, list that in data", c.Tool, err)
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("%w; make the tool executable", err)
	}
	return err
}

// checkWritten demands that the tool, run in dir, has written its results, and that
// root holds no other file but the expected ones.
func (c conversion) checkWritten(root, dir string, expected map[string]bool) error {
	var problems formats.Problems
	for _, result := range c.Results {
		expected[written(result)] = true
		if info, err := os.Stat(filepath.Join(dir, written(result))); err != nil || info.IsDir() {
			problems.Addf("the tool did not write the file %s; check its arguments or, if it prints its result, set stdout = True", filepath.Base(result))
		}
	}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		path, _ = filepath.Rel(dir, path) // both start with root
		switch path = filepath.ToSlash(path); {
		case err != nil:
			return err
		case expected[path] && entry.IsDir():
			return fs.SkipDir
		case !expected[path] && !entry.IsDir():
			problems.Addf("the tool left %s, which would be lost; %s", strings.TrimPrefix(path, resultFolder+"/"), c.cureFor(path))
		}
		return nil
	})
	return cmp.Or(err, problems.Err())
}

func (c conversion) cureFor(leftover string) string {
	stem := func(path string) string { return path[:len(path)-len(filepath.Ext(path))] }
	if extension := filepath.Ext(leftover); extension != "" && stem(leftover) == stem(written(c.Results[0])) {
		return fmt.Sprintf("add %q to extra_extensions and to the manifest's \"converted\", or tell the tool not to write it", extension[1:])
	}
	return "tell the tool not to write it, or to write it beside {out} under an extension from extra_extensions"
}

func link(from, to string) error {
	from, err := filepath.Abs(from)
	if err != nil {
		return err
	}
	return os.Symlink(from, to)
}

func copyAll(from, to string) error {
	if info, err := os.Stat(from); err == nil && info.IsDir() {
		return os.CopyFS(to, os.DirFS(from))
	}
	return copyFile(from, to)
}

func copyFile(from, to string) error {
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return cmp.Or(err, out.Close())
}
