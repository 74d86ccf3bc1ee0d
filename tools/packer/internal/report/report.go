// Package report writes one HTML page that shows what is in some archives. The
// page needs no other file, and its bytes follow from the archives' alone.
package report

import (
	"context"
	"embed"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/disk"
)

// data is what the page's script reads.
type data struct {
	Packs      []packData `json:"packs"`
	Duplicates [][]fileID `json:"duplicates"`
}

// Write writes the report on packs to the file at path.
func (packs Packs) Write(ctx context.Context, path string, work formats.Work) error {
	var report data
	for _, p := range packs {
		described, err := describe(ctx, p, filepath.Dir(path), work.Threads)
		if err != nil {
			return fmt.Errorf("%s: %w", p.Name, err)
		}
		report.Packs = append(report.Packs, described)
	}
	var err error
	if report.Duplicates, err = findDuplicates(ctx, report.Packs, work); err != nil {
		return err
	}
	// Marshal escapes "<", so no name can end the element that holds the data.
	encoded, err := json.Marshal(report)
	if err != nil {
		return err
	}
	return disk.Write(path, func(out disk.File) error { return writePage(out, encoded) })
}

//go:embed page
var page embed.FS

// writePage fills in page.html, where {{data}} stands for the data and any
// other {{name}} for the file of that name.
func writePage(out io.Writer, encoded []byte) error {
	skeleton, err := page.ReadFile("page/page.html")
	for rest := string(skeleton); rest != "" && err == nil; {
		var text, name string
		text, rest, _ = strings.Cut(rest, "{{")
		name, rest, _ = strings.Cut(rest, "}}")
		var filling []byte
		if name == "data" {
			filling = encoded
		} else if name != "" {
			filling, err = page.ReadFile("page/" + name)
		}
		if err == nil {
			_, err = out.Write(append([]byte(text), filling...))
		}
	}
	return err
}
