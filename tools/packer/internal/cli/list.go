package cli

import (
	"strconv"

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
		return con.JSON(console.Listing(a))
	case c.Long:
		var rows [][]string
		for _, file := range console.Listing(a) {
			rows = append(rows, []string{strconv.FormatInt(file.Size, 10), strconv.FormatInt(file.StoredSize, 10), file.Codec, file.Hash + file.Time, file.Path})
		}
		con.Table("rrlll", rows)
	default:
		for _, entry := range a.Entries() {
			if !entry.IsDir {
				con.Printf("%s\n", console.Escape(entry.Path))
			}
		}
	}
	return nil
}
