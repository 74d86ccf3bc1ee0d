// Packer builds, reads and updates asset archives: ZIP, Pathologic's .vfs and
// FOnline's .fores. Run "packer --help" for its commands.
package main

import (
	"os"

	"github.com/rules-pak/rules_pak/tools/packer/internal/cli"
)

func main() { os.Exit(cli.Main()) }
