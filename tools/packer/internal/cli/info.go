package cli

import (
	"fmt"
	"strconv"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/tools/packer/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type infoCommand struct {
	Archive string `arg:"" help:"The archive to sum up."`
	JSON    bool   `help:"Print JSON."`
	archive.Options
}

func (*infoCommand) Help() string {
	return `Example:

	packer info Art.fores --json`
}

type summary struct {
	Format      string `json:"format"`
	Files       int    `json:"files"`
	ContentSize int64  `json:"content_size"`
	Size        int64  `json:"size"`
	PackHash    string `json:"pack_hash,omitzero"`
	ContentHash string `json:"content_hash,omitzero"`
}

func (c *infoCommand) Run(con *console.Console) error {
	a, err := archive.Open(c.Archive, c.Options)
	if err != nil {
		return err
	}
	defer a.Close()
	files := archive.Files(a.Entries())
	s := summary{Format: a.Format(), Files: countFiles(files), ContentSize: formats.TotalSize(files), Size: a.Size()}
	rows := [][]string{
		{"format", s.Format},
		{"files", strconv.Itoa(s.Files)},
		{"content", console.Size(s.ContentSize)},
		{"size", fmt.Sprintf("%s (%s of the content)", console.Size(s.Size), console.Percent(s.Size, s.ContentSize))},
	}
	if pack, ok := a.(archive.Fores); ok {
		s.PackHash, s.ContentHash = fmt.Sprintf("%016x", pack.Reader.PackHash()), fmt.Sprintf("%016x", pack.Reader.ContentHash())
		rows = append(rows, []string{"pack hash", s.PackHash}, []string{"content hash", s.ContentHash})
	}
	if c.JSON {
		return con.JSON(s)
	}
	con.Table("ll", rows)
	return nil
}
