package action

import (
	"io"

	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type listingCommand struct{ buildStep }

func (c *listingCommand) Run() error {
	p, err := loadParams(c.Params)
	if err != nil {
		return err
	}
	path, err := only("archive", p.archives)
	if err != nil {
		return err
	}
	opened, err := archive.Open(path, archive.Options{NoPatch: true})
	if err != nil {
		return err
	}
	defer opened.Close()
	return disk.Write(c.Output, func(out disk.File) error {
		toFile := console.New(out, io.Discard)
		if err := toFile.ListJSON(opened); err != nil {
			return err
		}
		return toFile.Out.Flush()
	})
}
