package build

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/tools/packer/internal/report"
)

var errOverBudget = errors.New("over its max_size")

// checkSize refuses an archive over the pack's budget, and says what grew since
// the one at earlierPath, if there is one.
func (j Job) checkSize(staged disk.Staged, earlierPath string) error {
	if j.MaxSize == 0 || staged.Size <= j.MaxSize {
		return nil
	}
	err := fmt.Errorf("it takes %d bytes, %d %w of %d; remove assets or raise max_size", staged.Size, staged.Size-j.MaxSize, errOverBudget, j.MaxSize)
	now, openErr := archive.Open(staged.Path, archive.Options{NoPatch: true})
	if openErr != nil {
		return errors.Join(err, openErr)
	}
	defer now.Close()
	earlier, _ := archive.Open(earlierPath, archive.Options{NoPatch: true}) // a first build has none
	if earlier != nil {
		defer earlier.Close()
	}
	return fmt.Errorf("%w\n%s", err, report.Culprits(now, earlier))
}

// keepOversize moves a staged archive that is over its budget to where a report finds it.
func (r *run) keepOversize(out Output) error {
	if out.Unchanged {
		return nil // it is the one in the output folder
	}
	dir := report.OversizeFolder(r.folder.Out)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	return os.Rename(out.Path, filepath.Join(dir, out.Name))
}

// explainOversize joins the errors of all packs that are over their budgets.
func (r *run) explainOversize(oversize formats.Problems) error {
	return fmt.Errorf("%w\nno archive was replaced; for a page that shows what grew, run: packer report %s -f %s",
		oversize, asArgument(r.folder.Out), asArgument(r.folder.Manifest.Path))
}

func asArgument(path string) string {
	if strings.ContainsAny(path, " '&;()") {
		return `"` + path + `"`
	}
	return path
}
