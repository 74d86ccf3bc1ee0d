package install_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/install"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func ExampleUpdateWith() {
	ctx := context.Background()
	dirs := install.Dirs{Install: must(os.MkdirTemp("", "game")), Release: must(os.MkdirTemp("", "release"))}
	defer os.RemoveAll(dirs.Install)
	defer os.RemoveAll(dirs.Release)
	for dir, sky := range map[string]string{dirs.Install: "grey", dirs.Release: "white"} {
		files := []formats.File{formats.FromBytes("sky.txt", []byte(sky)), formats.FromBytes("sand.bin", make([]byte, 1<<20))}
		out := must(os.Create(filepath.Join(dir, "Art.fores")))
		must(fores.Write(ctx, out, files, fores.DefaultOptions()))
		must(0, out.Close())
	}

	for range 2 {
		for _, outcome := range must(install.UpdateWith(ctx, dirs, install.DefaultOptions())) {
			fmt.Println(outcome.Name, outcome.Action, outcome.Copied)
		}
	}
	// Output:
	// Art.fores patched 5
	// Art.fores unchanged 0
}
