// Game loads its packs from Bazel's runfiles, and says what it finds.
package main

import (
	"fmt"
	"image"
	"image/jpeg"
	"io/fs"
	"log"
	"path/filepath"

	"github.com/bazelbuild/rules_go/go/runfiles"
	"github.com/rules-pak/rules_pak/formats/mount"
)

func main() {
	assets, err := openAssets()
	if err != nil {
		log.Fatal(err)
	}
	defer assets.Close()
	sand, err := loadTexture(assets, "sand.jpg")
	if err != nil {
		log.Fatal(err)
	}
	prompt, err := fs.ReadFile(assets, "start.txt")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Sand is %v. %s", sand.Bounds().Size(), prompt)
}

// openAssets asks for a file and not for its folder, which runfiles do not have on every system.
func openAssets() (*mount.FS, error) {
	art, err := runfiles.Rlocation("pipeline/assets/Art.fores")
	if err != nil {
		return nil, err
	}
	return mount.Open(mount.Config{Packs: []string{"Art", "Texts"}, Dirs: []string{filepath.Dir(art)}})
}

func loadTexture(assets fs.FS, name string) (image.Image, error) {
	file, err := assets.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return jpeg.Decode(file)
}
