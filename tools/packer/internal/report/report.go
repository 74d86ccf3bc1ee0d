// Package report tells what is in some archives and what grew, as one HTML page,
// as Markdown for a pull request, or as JSON. All three show one [Report].
package report

import (
	"context"
	"fmt"
	"io"

	"github.com/rules-pak/rules_pak/formats"
	"github.com/rules-pak/rules_pak/internal/disk"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

// A Report is some open packs, and what to say about them.
type Report struct {
	Packs []Pack
	// Warnings say why a figure may not be the one that the reader expects.
	Warnings []string
	// MaxGrowth, if set, is how many bytes the packs together may have grown by.
	MaxGrowth *int64

	scratch string // a temporary folder, or ""
}

// data is the model behind every format. The page's script reads it as it is.
type data struct {
	Packs      []packData `json:"packs"`
	Duplicates [][]fileID `json:"duplicates"`
	Warnings   []string   `json:"warnings"`
	// Failure is the text of [Report.CheckGrowth]'s error.
	Failure string `json:"failure,omitzero"`
}

// Write writes the report to out.
func (r *Report) Write(ctx context.Context, out io.Writer, format Format, work formats.Work) (err error) {
	d := data{Warnings: []string{}}
	for _, p := range r.Packs {
		d.Packs = append(d.Packs, describe(p))
	}
	for _, warning := range r.Warnings {
		d.Warnings = append(d.Warnings, console.Escape(warning))
	}
	if err := r.CheckGrowth(); err != nil {
		d.Failure = err.Error()
	}
	if format == Markdown { // which has no room for duplicates
		return writeMarkdown(out, d)
	}
	if d.Duplicates, err = findDuplicates(ctx, d.Packs, work); err != nil {
		return err
	}
	if format == JSON {
		return writeJSON(out, d, r.MaxGrowth)
	}
	return writePage(out, d)
}

// WriteFile writes the report to the file at path, or leaves that as it was.
func (r *Report) WriteFile(ctx context.Context, path string, format Format, work formats.Work) error {
	return disk.Write(path, func(out disk.File) error { return r.Write(ctx, out, format, work) })
}

// CheckGrowth returns an error if the packs grew by more than MaxGrowth.
func (r *Report) CheckGrowth() error {
	var growth int64
	for _, p := range r.Packs {
		growth += sizeOf(p.Archive) - sizeOf(p.Earlier)
	}
	if r.MaxGrowth == nil || growth <= *r.MaxGrowth {
		return nil
	}
	return fmt.Errorf("the packs grew by %s, which is %s more than the %s allowed",
		console.Size(growth), console.Size(growth-*r.MaxGrowth), console.Size(*r.MaxGrowth))
}

// hasEarlier reports whether there is a build to compare with.
func (d data) hasEarlier() bool {
	for _, p := range d.Packs {
		if p.Earlier != nil {
			return true
		}
	}
	return false
}

// totals adds up the packs' sizes, and the changes in them.
func (d data) totals() (size, change int64) {
	for _, p := range d.Packs {
		size, change = size+p.Size, change+p.change()
	}
	return size, change
}
