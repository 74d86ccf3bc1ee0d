package fores_test

import (
	"context"
	"fmt"
	"io/fs"
	"log"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
)

func Example() {
	files := []formats.File{
		formats.FromBytes("maps/sea.map", []byte(strings.Repeat("~", 1000))),
		formats.FromBytes("hello.txt", []byte("Hello, wasteland")),
	}
	var pack formats.Buffer // or an *os.File
	size, err := fores.Write(context.Background(), &pack, files, fores.DefaultOptions())
	if err != nil {
		log.Fatal(err)
	}

	reader, err := fores.NewReader(&pack, size)
	if err != nil {
		log.Fatal(err)
	}
	for resource := range reader.All() {
		fmt.Println(resource.Path, resource.Size, resource.Codec)
	}
	text, err := fs.ReadFile(reader, "hello.txt")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n", text)
	// Output:
	// hello.txt 16 stored
	// maps/sea.map 1000 deflated
	// Hello, wasteland
}
