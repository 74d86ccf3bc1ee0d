package site

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/rules-pak/rules_pak/internal/gamedir"
)

// parseVersion1 reads the inventory out of a listing that version 0.2 wrote. Its
// archives lie under their own names, and its deltas are of no use.
func parseVersion1(data []byte) (*Inventory, error) {
	var listing struct {
		Index    []string `json:"index"`
		Archives []File   `json:"archives"`
	}
	if err := checkSize(data); err != nil {
		return nil, err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &listing); err != nil {
		return nil, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	for i := range listing.Archives {
		a := &listing.Archives[i]
		a.name, a.Chunks.name = a.Name, "parts/"+a.Chunks.SHA256.String()[:32]+".bin"
	}
	inv := &Inventory{Files: listing.Archives, Index: listing.Index}
	// It allowed some characters that Windows lacks.
	relaxed := strings.NewReplacer("?", "_", "*", "_", "<", "_", ">", "_", "|", "_", `"`, "_")
	return inv, inv.check(func(name string) error { return gamedir.CheckFileName(relaxed.Replace(name)) })
}
