// Package starter writes the first files of a project for a folder of assets.
package starter

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/tools/internal/manifest"
	"github.com/rules-pak/rules_pak/tools/packer/internal/build"
)

// A File is one that a project needs.
type File struct {
	Path, Text string
	// Exists is set if the folder has the file already, which then stays as it is.
	Exists bool
}

// IsComplete reports whether the file on disk holds the text.
func (f File) IsComplete() bool {
	data, err := os.ReadFile(f.Path)
	return err == nil && strings.Contains(string(data), f.Text)
}

// A Project is what a folder needs to be built.
type Project struct {
	Manifest, Build, Attributes File
	// Notes tell of everything that no pack takes, and of what is left to do.
	Notes []string
}

const attributes = `# An archive holds each asset's exact bytes, so Git must not convert line ends.
* -text
`

// Propose looks at dir, and changes nothing. It keeps to the manifest that is
// there, if any.
func Propose(ctx context.Context, dir string, kind Kind, threads int) (Project, error) {
	project := Project{Manifest: newFile(dir, manifest.FileName), Attributes: newFile(dir, ".gitattributes")}
	project.Attributes.Text = attributes
	var m *manifest.Manifest
	var err error
	if project.Manifest.Exists {
		m, err = manifest.Load(project.Manifest.Path)
		if kind != (Kind{}) {
			project.Notes = append(project.Notes, fmt.Sprintf("the formats stay as %s has them; edit it, or delete it to start again", project.Manifest.Path))
		}
	} else {
		m, err = project.proposeManifest(ctx, dir, kind, threads)
	}
	if err != nil {
		return project, err
	}
	return project, project.proposeBuild(dir, m)
}

func newFile(dir, name string) File {
	path := filepath.Join(dir, name)
	_, err := os.Lstat(path)
	return File{Path: path, Exists: !errors.Is(err, fs.ErrNotExist)}
}

func (p *Project) proposeManifest(ctx context.Context, dir string, kind Kind, threads int) (*manifest.Manifest, error) {
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	out := filepath.Join(dir, outFolder)
	found, err := survey(ctx, dir, build.NewCheckout(&manifest.Manifest{Path: p.Manifest.Path}, out, nil).CheckLink, threads)
	if err != nil {
		return nil, err
	}
	draft := newDraft(found, filepath.Base(absolute), kind)
	if len(draft.packs) == 0 {
		return nil, fmt.Errorf(`%s has no assets; put each category in a folder there, or unpack an archive with "packer extract"`, dir)
	}
	if err := draft.settleNames(); err != nil {
		return nil, err
	}
	p.Manifest.Text, p.Notes = draft.text(), draft.notes()
	m, err := manifest.Parse(p.Manifest.Path, []byte(p.Manifest.Text))
	if err != nil {
		return nil, fmt.Errorf("nothing was written, as the manifest would not load: %w", err)
	}
	if err := draft.checkComplete(m); err != nil {
		return nil, err
	}
	// Nothing is written that would not build.
	_, err = build.NewPlan(ctx, build.NewCheckout(m, out, nil), m.Packs, threads)
	return m, err
}

// Write creates the files that do not exist: all of them or none.
func (p *Project) Write() error {
	var created []string
	for _, file := range []File{p.Manifest, p.Build, p.Attributes} {
		if file.Exists {
			continue
		}
		out, err := os.OpenFile(file.Path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
		if err == nil {
			created = append(created, file.Path)
			_, err = out.WriteString(file.Text)
			err = errors.Join(err, out.Close())
		}
		if err != nil {
			for _, path := range created {
				_ = os.Remove(path)
			}
			return err
		}
	}
	return nil
}
