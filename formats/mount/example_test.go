package mount_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"os"
	"path/filepath"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
	"github.com/rules-pak/rules_pak/formats/mount"
	"github.com/rules-pak/rules_pak/formats/vfs"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}

func ExampleOpen() {
	dir := must(os.MkdirTemp("", "game"))
	defer os.RemoveAll(dir)
	for name, files := range map[string][]formats.File{
		"Core.fores":   {formats.FromBytes("title.txt", []byte("Wasteland")), formats.FromBytes("sky.txt", []byte("grey"))},
		"Winter.fores": {formats.FromBytes("sky.txt", []byte("white"))},
	} {
		out := must(os.Create(filepath.Join(dir, name)))
		must(fores.Write(context.Background(), out, files, fores.DefaultOptions()))
		must(0, out.Close())
	}

	assets := must(mount.Open(mount.Config{Packs: []string{"Core", "Winter"}, Dirs: []string{dir}}))
	defer assets.Close()
	for pack, resource := range assets.All() {
		fmt.Printf("%s from %s: %s\n", resource.Path, pack, must(fs.ReadFile(assets, resource.Path)))
	}
	// Output:
	// sky.txt from Winter: white
	// title.txt from Core: Wasteland
}

func ExampleOpenVFS() {
	dir := must(os.MkdirTemp("", "data"))
	defer os.RemoveAll(dir)
	out := must(os.Create(filepath.Join(dir, "Strings.vfs")))
	must(vfs.Write(context.Background(), out, []formats.File{formats.FromBytes("main.txt", []byte("shipped"))}, vfs.Options{}))
	must(0, out.Close())

	texts := must(mount.OpenVFS(out.Name()))
	defer texts.Close()
	fmt.Printf("%s\n", must(fs.ReadFile(texts, "main.txt")))

	must(0, os.Mkdir(filepath.Join(dir, "Strings"), 0o777))
	must(0, os.WriteFile(filepath.Join(dir, "Strings", "Main.txt"), []byte("modded"), 0o666))
	fmt.Printf("%s\n", must(fs.ReadFile(texts, "main.txt")))
	// Output:
	// shipped
	// modded
}
