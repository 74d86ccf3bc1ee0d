package build

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/parallel"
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

// CheckLinks refuses files that are links to a secret, or lie in a folder that is.
// It is for a list that Bazel made, where no walk has judged the links.
func CheckLinks(ctx context.Context, files []formats.File, threads int) error {
	var folders sync.Map // the paths of those that have been judged
	verdicts := make([]error, len(files))
	err := parallel.For(ctx, threads, len(files), func(i int) error {
		path := files[i].Origin()
		if info, err := os.Lstat(path); err != nil || scan.IsLink(info) {
			verdicts[i] = scan.CheckTarget(path)
		} else if _, isJudged := folders.LoadOrStore(filepath.Dir(path), true); !isJudged {
			verdicts[i] = scan.CheckTarget(filepath.Dir(path))
		}
		return nil
	})
	var problems formats.Problems
	for _, verdict := range verdicts {
		if verdict != nil {
			problems.Addf("%w; %s", verdict, secretLinkCure)
		}
	}
	return cmp.Or(err, problems.Err())
}

const secretLinkCure = "exclude the link or, if players are to have it, put a copy in its place"
