// This program links rules_pak's libraries beside its own copy of their compressor.
package main

import (
	"bytes"
	"context"
	"fmt"
	"log"

	"github.com/klauspost/compress/flate"
	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/formats/fores"
)

func main() {
	data := bytes.Repeat([]byte("text "), 1000)
	size, err := fores.Write(context.Background(), new(formats.Buffer), []formats.File{formats.FromBytes("a", data)}, fores.DefaultOptions())
	if err != nil {
		log.Fatal(err)
	}
	var deflated bytes.Buffer
	if err := flate.StatelessDeflate(&deflated, data, true, nil); err != nil {
		log.Fatal(err)
	}
	if int(size) < len(data) && deflated.Len() < len(data) {
		fmt.Println("both compressors work")
	}
}
