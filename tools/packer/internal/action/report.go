package action

import (
	"context"
	"errors"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/report"
)

type reportCommand struct{ buildStep }

func (c *reportCommand) Run(ctx context.Context, work formats.Work) error {
	p, err := loadParams(c.Params)
	if err != nil {
		return err
	}
	if len(p.settings) != len(p.archives) {
		return errors.New("the params file needs the settings of each archive")
	}
	r := &report.Report{Packs: make([]report.Pack, len(p.archives))}
	defer r.Close()
	for i, path := range p.archives {
		settings, err := readSettings(p.settings[i])
		if err != nil {
			return err
		}
		opened, err := archive.Open(path, archive.Options{NoPatch: true})
		if err != nil {
			return err
		}
		r.Packs[i] = report.Pack{Name: settings.FileName(), Archive: opened, Declared: settings}
	}
	return r.WriteFile(ctx, c.Output, report.HTML, work)
}
