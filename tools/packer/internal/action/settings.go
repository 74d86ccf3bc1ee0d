package action

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"

	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/tools/internal/buildfile"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

// settingsCommand reads a manifest once for all its packs, and writes each pack's
// settings to a file of its own. Bazel reruns a pack only if that file has changed.
type settingsCommand struct {
	Params string `arg:"" help:"The params file."`
}

func (c *settingsCommand) Run() error {
	p, err := loadParams(c.Params)
	if err != nil {
		return err
	}
	m, err := manifest.Load(p.manifest)
	if err != nil {
		return atPath(p.manifest).explainShadowed(err)
	}
	if err := buildfile.AgreeOnPacks(m, p.declared, p.selected); err != nil {
		return err
	}
	paths := map[string]string{} // by the archive's name
	for _, path := range p.settings {
		paths[gamedir.Stem(path)] = path
	}
	for _, pack := range m.Packs {
		if err := writeSettings(paths[pack.FileName()], pack); err != nil {
			return err
		}
	}
	return nil
}

type attributesCommand struct{ buildStep }

func (c *attributesCommand) Run() error {
	p, err := loadParams(c.Params)
	if err != nil {
		return err
	}
	var values map[string][]string
	if err := json.Unmarshal([]byte(p.keys), &values); err != nil {
		return err
	}
	pack, err := manifest.FromAttributes(gamedir.Stem(p.pack), values)
	if err = cmp.Or(gamedir.CheckPackName(pack.Name), err); err != nil {
		return fmt.Errorf("%s: %w", p.pack, err)
	}
	if err := checkUnseen(pack, p); err != nil {
		return err
	}
	return writeSettings(c.Output, pack)
}

func writeSettings(path string, pack manifest.Pack) error {
	data, err := json.Marshal(pack)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o666)
}

func readSettings(path string) (pack manifest.Pack, err error) {
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &pack)
	}
	return pack, err
}
