package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/internal/gamedir"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type infoCommand struct {
	Archive string `arg:"" help:"The archive or index to sum up."`
	JSON    bool   `help:"Print JSON."`
	readFlags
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

	Patch *patchSummary `json:"patch,omitzero"`
	Packs []string      `json:"packs,omitzero"` // of an index
}

type patchSummary struct {
	Size      int64  `json:"size"`
	Committed int64  `json:"committed"`
	Files     int    `json:"files"`
	Damage    string `json:"damage,omitzero"`
}

func (c *infoCommand) Run(con *console.Console) error {
	a, err := openArchive(con, c.Archive, c.options())
	if errors.Is(err, archive.ErrIndex) {
		return c.describeIndex(con)
	}
	if err != nil {
		return err
	}
	defer a.Close()
	s := summary{Format: string(a.Format()), Size: a.Size()}
	s.Files, s.ContentSize = archive.Totals(a)
	rows := [][]string{
		{"format", s.Format},
		{"files", strconv.Itoa(s.Files)},
		{"content", console.Size(s.ContentSize)},
		{"size", fmt.Sprintf("%s (%s of the content)", console.Size(s.Size), console.Percent(s.Size, s.ContentSize))},
	}
	if pack := archive.PairOf(a); pack != nil {
		s.PackHash, s.ContentHash = fmt.Sprintf("%016x", pack.PackHash()), fmt.Sprintf("%016x", pack.ContentHash())
		rows = append(rows, []string{"pack hash", s.PackHash}, []string{"content hash", s.ContentHash})
		if pack.Patch().Size > 0 {
			s.Patch = summarizePatch(pack.Reader)
			rows = append(rows, []string{"patch", s.Patch.String()})
		}
	}
	return c.print(con, s, rows)
}

func summarizePatch(pair *fores.Reader) *patchSummary {
	patch := pair.Patch()
	s := &patchSummary{Size: patch.Size, Committed: patch.Committed}
	if patch.Damage != nil {
		s.Damage = patch.Damage.Error()
	}
	for resource := range pair.All() {
		if resource.InPatch {
			s.Files++
		}
	}
	return s
}

func (s *patchSummary) String() string {
	text := fmt.Sprintf("%s, %s committed, holding %s", console.Size(s.Size), console.Size(s.Committed), console.Count(s.Files, "file"))
	if s.Damage != "" {
		text += "; " + s.Damage
	}
	return text
}

func (c *infoCommand) describeIndex(con *console.Console) error {
	index, err := gamedir.ReadIndex(c.Archive)
	if err != nil {
		return err
	}
	s := summary{Format: "foindex", Files: index.Len(), Size: index.Size(), Packs: index.Packs()}
	return c.print(con, s, [][]string{
		{"format", s.Format},
		{"files", strconv.Itoa(s.Files)},
		{"size", console.Size(s.Size)},
		{"packs", strings.Join(s.Packs, ", ")},
	})
}

func (c *infoCommand) print(con *console.Console, s summary, rows [][]string) error {
	if c.JSON {
		return con.JSON(s)
	}
	con.Table("ll", rows)
	return nil
}
