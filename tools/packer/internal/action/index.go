package action

import (
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/install"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/tools/internal/manifest"
)

type indexCommand struct{ buildStep }

// Run indexes the archives that the manifest names or, without one, all in their order.
func (c *indexCommand) Run() error {
	p, err := loadParams(c.Params)
	if err != nil {
		return err
	}
	paths, err := install.FilesNamed(p.archives)
	if err != nil {
		return err
	}
	var names []string
	for _, path := range p.archives {
		names = append(names, gamedir.Stem(path))
	}
	if p.manifest != "" {
		m, err := manifest.Load(p.manifest)
		if err != nil {
			return err
		}
		names = m.Index
	}
	open := func(name string) (*gamedir.Pair, error) { return gamedir.OpenPair(paths[name+fores.Ext], "") }
	return disk.Write(c.Output, func(out disk.File) error {
		return gamedir.WriteIndex(out, names, open, fores.DefaultCompression())
	})
}

// packNames returns the names of those files that are .fores packs.
func packNames(paths []string) []string {
	var names []string
	for _, path := range paths {
		if name, isPack := strings.CutSuffix(filepath.Base(path), fores.Ext); isPack {
			names = append(names, name)
		}
	}
	return names
}
