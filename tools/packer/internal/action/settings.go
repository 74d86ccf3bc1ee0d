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

type settingsCommand struct{ buildStep }

func (c *settingsCommand) Run() error {
	p, err := loadParams(c.Params)
	if err != nil {
		return err
	}
	m, err := manifest.Load(p.manifest)
	if err != nil {
		return err
	}
	pack, err := buildfile.Agree(m, buildfile.Written{Base: p.base, Archive: p.pack, Folders: p.plain, Exclude: p.exclude, Declared: p.declared, Selected: p.selected})
	if err != nil {
		return err
	}
	if err := checkUnseen(pack, p); err != nil {
		return err
	}
	return writeSettings(c.Output, pack)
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
	if err = cmp.Or(manifest.CheckName(pack.Name), err); err != nil {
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
