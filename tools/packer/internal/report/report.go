// Package report writes one HTML page that shows what is in some archives. The
// page needs no other file, and its bytes follow from the archives' alone.
package report

import (
	"context"
	"embed"
	"encoding/json"
	"io"
	"strings"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/archive"
)

// A Pack is one archive of a report.
type Pack struct {
	Name string
	// Archive is nil for a pack that only the earlier build has.
	Archive archive.Archive
	// Earlier is the same pack in the build to compare with, if it was there.
	Earlier archive.Archive
	// MaxSize is the pack's budget, or 0.
	MaxSize int64
}

// data is what the page's script reads.
type data struct {
	Packs      []packData `json:"packs"`
	Duplicates [][]fileID `json:"duplicates"`
}

// Write writes the report on packs.
func Write(ctx context.Context, out io.Writer, packs []Pack, work formats.Work) error {
	var report data
	for _, p := range packs {
		report.Packs = append(report.Packs, describe(p))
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
	return writePage(out, encoded)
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
