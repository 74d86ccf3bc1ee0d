package build

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/rules-pak/rules_pak/internal/scan"
)

// A project is the folders that a link among the assets may lead to.
type project = scan.Project

// findProject adds to the manifest's repository whatever the manifest or the
// command line names.
func (c *Checkout) findProject() project {
	var named []string
	for _, pack := range c.Manifest.Packs {
		for _, source := range pack.Sources {
			named = append(named, filepath.Join(c.root(), source.Dir))
		}
	}
	for _, built := range c.Built {
		named = append(named, built.Path)
	}
	return scan.ProjectOf(c.root(), named...)
}

// CheckLink refuses a link that leads to a secret or out of the project.
func (c *Checkout) CheckLink(link string) error {
	err := c.project().CheckLink(link)
	switch {
	case errors.Is(err, scan.ErrOutside):
		return fmt.Errorf("%w; exclude it or, if players are to have it, name that folder as a source in the manifest", err)
	case errors.Is(err, scan.ErrSecret):
		return fmt.Errorf("%w; %s", err, secretLinkCure)
	}
	return err
}

const secretLinkCure = "exclude the link or, if players are to have it, put a copy in its place"
