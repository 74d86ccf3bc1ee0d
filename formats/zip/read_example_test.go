package zip_test

import (
	"context"
	"fmt"
	"io"
	"log"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/zip"
)

func ExampleNewReader() {
	var archive formats.Buffer
	files := []formats.File{formats.FromBytes("music/theme.txt", []byte("intro, loop"))}
	size, err := zip.Write(context.Background(), &archive, files, zip.Options{})
	if err != nil {
		log.Fatal(err)
	}

	reader, err := zip.NewReader(&archive, size, zip.ReadOptions{})
	if err != nil {
		log.Fatal(err)
	}
	file, err := reader.Open("music/theme.txt")
	if err != nil {
		log.Fatal(err)
	}
	defer file.Close()
	if _, err := file.(io.Seeker).Seek(7, io.SeekStart); err != nil {
		log.Fatal(err)
	}
	rest, err := io.ReadAll(file)
	fmt.Println(string(rest), err)
	// Output: loop <nil>
}
