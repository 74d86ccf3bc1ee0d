package action

import (
	"io"
	"os"

	"github.com/rules-pak/rules_pak/internal/atomicfile"
	"github.com/rules-pak/rules_pak/tools/packer/internal/archive"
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
	return atomicfile.Write(c.Output, func(out *os.File) error {
		toFile := console.New(out, io.Discard)
		if err := toFile.JSON(archive.Listing(opened)); err != nil {
			return err
		}
		return toFile.Out.Flush()
	})
}
