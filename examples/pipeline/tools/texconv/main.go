// Texconv turns a PNG into a JPEG.
//
//	texconv [-shrink=N] IN OUT
package main

import (
	"bytes"
	"flag"
	"image"
	"image/jpeg"
	"image/png"
	"log"
	"os"
)

func main() {
	factor := flag.Int("shrink", 1, "divide the width and the height by this")
	flag.Parse()
	if err := convert(flag.Arg(0), flag.Arg(1), *factor); err != nil {
		log.Fatalf("%s: %v", flag.Arg(0), err)
	}
}

func convert(in, out string, factor int) error {
	data, err := os.ReadFile(in)
	if err != nil {
		return err
	}
	source, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		return err
	}
	shrunk := image.NewRGBA(image.Rectangle{Max: source.Bounds().Size().Div(factor)})
	for y := range shrunk.Rect.Dy() {
		for x := range shrunk.Rect.Dx() {
			shrunk.Set(x, y, source.At(x*factor, y*factor))
		}
	}
	var encoded bytes.Buffer
	if err := jpeg.Encode(&encoded, shrunk, nil); err != nil {
		return err
	}
	return os.WriteFile(out, encoded.Bytes(), 0o666)
}
