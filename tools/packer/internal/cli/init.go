package cli

import (
	"context"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
	"github.com/rules-pak/rules_pak/tools/packer/internal/starter"
)

type initCommand struct {
	Dir       string         `arg:"" optional:"" default:"." help:"The folder that holds a folder for each category (default: this one)."`
	Format    archive.Format `enum:",${formats}" default:"" placeholder:"FORMAT" help:"The format of every pack: one of ${formats} (default: a guess from the names in the folder)."`
	Extension string         `placeholder:"EXT" help:"Makes every pack a ZIP with this extension, such as pk3."`
}

func (*initCommand) Help() string {
	return `Writes pak.yaml, BUILD.bazel and .gitattributes, and overwrites nothing. Each folder becomes a pack, and so do the files beside them. A LÖVE game, known by its main.lua, becomes one .love.

A folder X beside an archive such as X.vfs or X.pk3 gets that format. Pathologic's categories, such as Textures and Scenes, get .vfs. Otherwise the guess is ZIP, which most engines load.

Examples:

	packer init assets --format fores
	packer extract Textures.vfs mod/Textures && packer init mod`
}

func (c *initCommand) Run(ctx context.Context, con *console.Console, work formats.Work) error {
	kind, err := starter.NewKind(c.Format, c.Extension)
	if err != nil {
		return usagef("%w", err)
	}
	project, err := starter.Propose(ctx, c.Dir, kind, work.Threads)
	if err != nil {
		return err
	}
	if err := project.Write(); err != nil {
		return err
	}
	for _, file := range []starter.File{project.Manifest, project.Build, project.Attributes} {
		switch {
		case !file.Exists:
			con.Notef("wrote %s", file.Path)
		case file.IsComplete():
			con.Notef("kept %s", file.Path)
		default:
			con.Notef("kept %s; see that it says:", file.Path)
			con.Printf("%s", file.Text)
		}
	}
	for _, note := range project.Notes {
		con.Notef("%s", note)
	}
	con.Notef("next: packer build -f %s", project.Manifest.Path)
	return nil
}
