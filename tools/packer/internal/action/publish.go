package action

import (
	"cmp"
	"context"
	"strconv"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/install"
)

type publishCommand struct{ buildStep }

func (c *publishCommand) Run(ctx context.Context, work formats.Work) error {
	p, err := loadParams(c.Params)
	if err != nil {
		return err
	}
	var publication install.Publication
	if publication.Number, err = strconv.Atoi(cmp.Or(p.number, "0")); err != nil {
		return err
	}
	if publication.Files, err = install.FilesNamed(p.archives); err != nil {
		return err
	}
	// An empty line ends the files of each previous release.
	start := 0
	for end, path := range p.previous {
		if path != "" {
			continue
		}
		files, err := install.FilesNamed(p.previous[start:end])
		if err != nil {
			return err
		}
		publication.Previous, start = append(publication.Previous, files), end+1
	}
	_, err = install.Publish(ctx, c.Output, publication, work)
	return err
}
