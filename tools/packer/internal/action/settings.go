package action

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path"
	"regexp"
	"strings"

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
	pack, err := agreedPack(m, p)
	if err != nil {
		return err
	}
	return writeSettings(c.Output, pack)
}

type attributesCommand struct{ buildStep }

// Run makes a manifest of the attributes, so that they mean what its keys do.
func (c *attributesCommand) Run() error {
	p, err := loadParams(c.Params)
	if err != nil {
		return err
	}
	name := strings.TrimSuffix(p.pack, path.Ext(p.pack))
	m, err := manifest.Parse(p.pack, fmt.Appendf(nil, "packs: {%q: %s}", name, p.keys))
	if err != nil {
		// The user has never seen that manifest, so its columns would mislead.
		return errors.New(regexp.MustCompile(`:1:\d+:`).ReplaceAllString(err.Error(), ":"))
	}
	return writeSettings(c.Output, m.Packs[0])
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

// loadPack reads the params of an action that works on one pack, and its settings.
func (s buildStep) loadPack() (*params, manifest.Pack, error) {
	p, err := loadParams(s.Params)
	if err != nil {
		return nil, manifest.Pack{}, err
	}
	settings, err := only("settings", p.settings)
	if err != nil {
		return nil, manifest.Pack{}, err
	}
	pack, err := readSettings(settings)
	return p, pack, err
}
