package main

import (
	"io/fs"
	"slices"
	"testing"
)

func TestTexturesShipConverted(t *testing.T) {
	assets, err := openAssets()
	if err != nil {
		t.Fatal(err)
	}
	defer assets.Close()
	textures, err := fs.Glob(assets, "*.??g")
	if want := []string{"rock.jpg", "sand.jpg"}; err != nil || !slices.Equal(textures, want) {
		t.Fatalf("the packs have %q (%v), want %q", textures, err, want)
	}
	for _, name := range textures {
		if _, err := loadTexture(assets, name); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}
