package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rules-pak/rules_pak/internal/archive"
	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

// A status says which of the two builds have a file or a pack. It is "" for both.
type status string

const (
	added   status = "added"
	removed status = "removed"
)

// A fileRow is one file of either build.
type fileRow struct {
	pack, path           string
	size, stored, change int64
	status               status
}

// rows lists the pack's files, and then those that were removed.
func (p packData) rows() []fileRow {
	rows := make([]fileRow, len(p.Paths))
	for i, path := range p.Paths {
		rows[i] = fileRow{p.Name, path, p.Sizes[i], p.Stored[i], p.Stored[i], added}
		if p.Earlier != nil && p.Earlier.Stored[i] >= 0 {
			rows[i].change, rows[i].status = p.Stored[i]-p.Earlier.Stored[i], ""
		}
	}
	if p.Earlier != nil {
		for i, path := range p.Earlier.RemovedPaths {
			rows = append(rows, fileRow{pack: p.Name, path: path, change: -p.Earlier.RemovedStored[i], status: removed})
		}
	}
	return rows
}

func (p packData) change() int64 {
	if p.Earlier == nil {
		return p.Size
	}
	return p.Size - p.Earlier.Size
}

func (p packData) status() status {
	switch {
	case p.Earlier == nil:
		return added
	case p.Size == 0: // even an empty archive has a header
		return removed
	}
	return ""
}

func (p packData) isOverBudget() bool { return p.MaxSize > 0 && p.Size > p.MaxSize }

// ranked returns the rows that have a positive measure, the largest first.
func ranked(rows []fileRow, measure func(fileRow) int64) []fileRow {
	rows = slices.DeleteFunc(slices.Clone(rows), func(row fileRow) bool { return measure(row) <= 0 })
	slices.SortStableFunc(rows, func(a, b fileRow) int { return cmp.Compare(measure(b), measure(a)) })
	return rows
}

func byGrowth(row fileRow) int64    { return row.change }
func byShrinking(row fileRow) int64 { return -row.change }
func byStored(row fileRow) int64    { return row.stored }

func formatChange(bytes int64) string {
	if bytes > 0 {
		return "+" + console.Size(bytes)
	}
	return console.Size(bytes)
}

// Culprits names, for a message, the few files of an archive that grew most since
// an earlier one, which may be nil. If none did, it names the largest.
func Culprits(now, earlier archive.Archive) string {
	const count = 5
	all := describe(Pack{Archive: now, Earlier: earlier}).rows()
	heading, rows, figure := "the largest growth", ranked(all, byGrowth), func(row fileRow) string { return formatChange(row.change) }
	if earlier == nil || len(rows) == 0 {
		heading, rows, figure = "the largest files", ranked(all, byStored), func(row fileRow) string { return console.Size(row.stored) }
	}
	var text strings.Builder
	text.WriteString(heading + ":")
	for _, row := range rows[:min(len(rows), count)] {
		fmt.Fprintf(&text, "\n  %11s  %s", figure(row), row.path)
	}
	return text.String()
}
