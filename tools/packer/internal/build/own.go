package build

import (
	"bytes"
	"encoding/json"
	"io"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/content"
	"github.com/rules-pak/rules_pak/tools/packer/internal/report"
)

var (
	listingStart = regexp.MustCompile(`^\{\s*"packer_release"\s*:`)
	// The name of a site's file is its SHA-256. In a site of 0.2.0, half of that is in parts/.
	hashName = regexp.MustCompile(`^([0-9a-f]{64}|parts/[0-9a-f]{32}\.bin)$`)
)

// WithoutOwnFiles removes the reports and the published sites that the packer wrote
// among some assets. It knows them by their first bytes, since they can have any
// name. Any other file in a site's folder stays. It reuses the memory of files.
func WithoutOwnFiles(files []formats.File) []formats.File {
	own, sites := map[string]bool{}, map[string]bool{}
	for _, file := range files {
		if file.IsDir || !report.MayBeNamed(file.Path) { // which covers a listing's .json
			continue
		}
		switch head := readHead(file); {
		case report.StartsOne(head):
			own[file.Path] = true
		case listingStart.Match(head):
			dir, _ := path.Split(file.Path)
			sites[dir], own[file.Path], own[file.Path+".minisig"] = true, true, true
			for _, name := range namedArchives(file) {
				own[dir+name] = true
			}
		}
	}
	if len(own) == 0 {
		return files
	}
	return slices.DeleteFunc(files, func(file formats.File) bool {
		for dir := range sites {
			if name, isInSite := strings.CutPrefix(file.Path, dir); isInSite && hashName.MatchString(name) {
				return true
			}
		}
		return own[file.Path]
	})
}

// readHead returns nothing for a file that cannot be read. Packing it will say why.
func readHead(file formats.File) []byte {
	reader, err := file.Source.Open()
	if err != nil {
		return nil
	}
	defer reader.Close()
	head, _ := content.Fill(reader, make([]byte, 512))
	return bytes.TrimPrefix(head, []byte("\ufeff"))
}

// namedArchives returns the archives that a listing of 0.2.0 has beside it under
// their own names.
func namedArchives(listing formats.File) (names []string) {
	const maxListingSize = 16 << 20
	var old struct {
		Format   int `json:"packer_release"`
		Archives []struct{ Name string }
	}
	reader, err := listing.Source.Open()
	if err != nil {
		return nil
	}
	defer reader.Close()
	if json.NewDecoder(io.LimitReader(reader, maxListingSize)).Decode(&old) != nil || old.Format != 1 {
		return nil
	}
	for _, archive := range old.Archives {
		names = append(names, archive.Name)
	}
	return names
}
