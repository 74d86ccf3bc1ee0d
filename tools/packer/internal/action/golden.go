package action

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type goldenCommand struct {
	launch
	Update    bool   `help:"Rewrite the sums."`
	Workspace string `env:"BUILD_WORKSPACE_DIRECTORY" help:"The root of the checkout."`
}

// sums are SHA-256 sums in hex, by the name of the archive.
type sums map[string]string

func (c *goldenCommand) Run(con *console.Console) error {
	p, err := c.load()
	if err != nil {
		return err
	}
	built, err := sumArchives(p.names, p.archives)
	if err != nil {
		return err
	}
	if c.Update {
		con.Notef("Writing %s to %s", console.Count(len(built), "sum"), p.golden)
		return disk.Write(filepath.Join(c.Workspace, p.golden), built.write)
	}
	var golden []byte
	if p.sums != "" {
		if golden, err = os.ReadFile(p.sums); err != nil {
			return err
		}
	}
	if err := built.compare(parseSums(string(golden))); err != nil {
		return fmt.Errorf("%s: %w\nTo see what changed: packer diff OLD_ARCHIVE NEW_ARCHIVE\nTo accept it: bazel run %s", p.golden, err, p.update)
	}
	return nil
}

func sumArchives(names, paths []string) (sums, error) {
	if len(names) != len(paths) {
		return nil, errors.New("the params file needs one name for each archive")
	}
	built := sums{}
	for i, name := range names {
		if _, repeated := built[name]; repeated {
			return nil, fmt.Errorf("two of the packs are named %s; give each a test of its own", name)
		}
		file, err := os.Open(paths[i])
		if err != nil {
			return nil, err
		}
		hash := sha256.New()
		_, err = io.Copy(hash, file)
		if err = errors.Join(err, file.Close()); err != nil {
			return nil, err
		}
		built[name] = hex.EncodeToString(hash.Sum(nil))
	}
	return built, nil
}

// parseSums reads what sha256sum writes, which marks a name with a space or a *.
func parseSums(text string) sums {
	parsed := sums{}
	for line := range strings.Lines(text) {
		if sum, name, _ := strings.Cut(strings.TrimSpace(line), " "); sum != "" {
			parsed[strings.TrimLeft(name, " *")] = sum
		}
	}
	return parsed
}

func (s sums) write(out disk.File) error {
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if _, err := fmt.Fprintf(out, "%s  %s\n", s[name], name); err != nil {
			return err
		}
	}
	return nil
}

func (s sums) compare(golden sums) error {
	var problems formats.Problems
	for _, name := range slices.Sorted(maps.Keys(s)) {
		if want, known := golden[name]; !known {
			problems.Addf("%s has no sum yet", name)
		} else if s[name] != want {
			problems.Addf("%s has changed: its sum is %s, not %s", name, s[name], want)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(golden)) {
		if _, built := s[name]; !built {
			problems.Addf("%q has a sum, but is not among the packs", name)
		}
	}
	return problems.Err()
}
