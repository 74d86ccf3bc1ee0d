// Packer builds, reads and updates asset archives: ZIP, Pathologic's .vfs and
// FOnline's .fores. Run "packer --help" for its commands.
package main

import (
	"os"

	"github.com/rules-pak/rules_pak/tools/packer/internal/action"
	"github.com/rules-pak/rules_pak/tools/packer/internal/cli"
)

func main() {
	// Bazel runs this once for each converted asset, and setting up the whole command line would take longer than it does.
	if len(os.Args) > 3 && os.Args[1] == "action" && os.Args[2] == "convert" {
		os.Exit(action.Convert(os.Args[3:]))
	}
	os.Exit(cli.Main())
}
