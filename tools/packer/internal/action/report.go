package action

import (
	"context"
	"errors"
	"os"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/atomicfile"
	"github.com/rules-pak/rules_pak/tools/packer/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
	"github.com/rules-pak/rules_pak/tools/packer/internal/report"
)

type reportCommand struct{ buildStep }

func (c *reportCommand) Run(ctx context.Context, con *console.Console) error {
	p, err := loadParams(c.Params)
	if err != nil {
		return err
	}
	if len(p.settings) != len(p.archives) {
		return errors.New("the params file needs the settings of each archive")
	}
	packs := make([]report.Pack, len(p.archives))
	for i, path := range p.archives {
		settings, err := readSettings(p.settings[i])
		if err != nil {
			return err
		}
		opened, err := archive.Open(path, archive.Options{NoPatch: true})
		if err != nil {
			return err
		}
		defer opened.Close()
		packs[i] = report.Pack{Name: settings.FileName(), Archive: opened, MaxSize: settings.MaxSize}
	}
	return atomicfile.Write(c.Output, func(out *os.File) error {
		return report.Write(ctx, out, packs, formats.Work{Threads: con.Threads})
	})
}
