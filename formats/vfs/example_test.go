package vfs_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"testing/fstest"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/vfs"
)

func Example() {
	folder := fstest.MapFS{"UI/Cursor.tex": {Data: []byte("arrow")}} // or os.DirFS("textures")
	files, err := formats.FromFS(folder)
	if err != nil {
		log.Fatal(err)
	}
	var archive formats.Buffer // or an *os.File
	size, err := vfs.Write(context.Background(), &archive, files, vfs.Options{})
	if err != nil {
		log.Fatal(err)
	}

	reader, err := vfs.NewReader(&archive, size)
	if err != nil {
		log.Fatal(err)
	}
	entry, _ := reader.Lookup(`ui\cursor.tex`) // as a script would write it
	data, err := fs.ReadFile(reader, entry.Path)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s holds %s\n", entry.Path, data)
	// Output: UI/Cursor.tex holds arrow
}
