// Packer builds, reads and updates the asset archives of Pathologic (.vfs) and
// FOnline (.fores). Run "packer --help" for its commands.
package main

import (
	"os"

	"github.com/rules-pak/rules_pak/tools/packer/internal/cli"
)

func main() { os.Exit(cli.Main()) }
