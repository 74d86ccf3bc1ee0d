package cli

import (
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

type listCommand struct {
	Archive string `arg:"" help:"The archive to list."`
	Long    bool   `short:"l" xor:"style" help:"Also show each file's size, stored size, codec, and its hash or time."`
	JSON    bool   `xor:"style" help:"Print JSON."`
	readFlags
}

func (*listCommand) Help() string {
	return `Examples:

	packer list Textures.vfs
	packer list Art.fores --long`
}

func (c *listCommand) Run(con *console.Console) error {
	a, err := openArchive(con, c.Archive, c.options())
	if err != nil {
		return err
	}
	defer a.Close()
	switch {
	case c.JSON:
		return con.ListJSON(a)
	case c.Long:
		con.ListLong(a)
	default:
		con.List(a)
	}
	return nil
}
