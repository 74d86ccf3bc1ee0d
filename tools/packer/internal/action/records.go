package action

import (
	"os"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/scan"
)

// recordsCommand checks the files that a glob took for outputs of "packer build".
// A glob sees only that a record has the file's name.
type recordsCommand struct{ buildStep }

func (c *recordsCommand) Run() error {
	p, err := loadParams(c.Params)
	if err != nil {
		return err
	}
	var problems formats.Problems
	for _, path := range p.archives {
		if !scan.IsOutput(path) {
			problems.Addf(`%s would be left out as an output of "packer build", but another file has taken that one's place; delete the stale record %s`, path, scan.RecordPath(path))
		}
	}
	if len(problems) > 0 {
		return problems
	}
	return os.WriteFile(c.Output, nil, 0o666)
}
