package report

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/rules-pak/rules_pak/tools/packer/internal/console"
)

// A comment on a pull request is read at a glance, and its size is limited.
const (
	maxPackRows = 30
	maxFileRows = 10
	maxWarnings = 10
)

// A markdown is a comment that is being written.
type markdown struct {
	strings.Builder
	hasEarlier bool
}

func writeMarkdown(out io.Writer, d data) error {
	m := &markdown{hasEarlier: d.hasEarlier()}
	size, change := d.totals()
	fmt.Fprintf(m, "%s\n### Packs: %s", markdownMark, console.Size(size))
	if m.hasEarlier && change == 0 {
		m.WriteString(" (no change)")
	} else if m.hasEarlier {
		fmt.Fprintf(m, " (%s)", formatChange(change))
	}
	m.WriteString("\n")
	if d.Failure != "" {
		fmt.Fprintf(m, "\n**Failed: %s.**\n", d.Failure)
	}
	for _, warning := range d.Warnings[:min(len(d.Warnings), maxWarnings)] {
		fmt.Fprintf(m, "\n**Warning:** %s\n", code(warning))
	}
	m.countRest(len(d.Warnings)-maxWarnings, "more warning")
	m.packs(d.Packs)
	var rows []fileRow
	for _, p := range d.Packs {
		rows = append(rows, p.rows()...)
	}
	if m.hasEarlier {
		m.files("What grew", ranked(rows, byGrowth))
		m.files("What shrank", ranked(rows, byShrinking))
		for _, row := range rows {
			change -= row.change
		}
		if change != 0 {
			fmt.Fprintf(m, "\nThe packs' own headers and lists of files: %s.\n", formatChange(change))
		}
	} else {
		m.files("Largest files", ranked(rows, byStored))
	}
	_, err := io.WriteString(out, m.String())
	return err
}

// packs lists first what is over its budget, and then what changed most.
func (m *markdown) packs(packs []packData) {
	excess := func(p packData) int64 {
		if p.isOverBudget() {
			return p.Size - p.MaxSize
		}
		return 0
	}
	moved := func(p packData) int64 { return max(p.change(), -p.change()) }
	packs = slices.SortedStableFunc(slices.Values(packs), func(a, b packData) int {
		return cmp.Or(cmp.Compare(excess(b), excess(a)), cmp.Compare(moved(b), moved(a)), cmp.Compare(b.Size, a.Size))
	})
	headings := m.withChange([]string{"Pack", "Files", "Size"}, "Change")
	hasBudgets := slices.ContainsFunc(packs, func(p packData) bool { return p.MaxSize > 0 })
	if hasBudgets {
		headings = append(headings, "Budget")
	}
	m.headings(1, headings)
	for _, p := range packs[:min(len(packs), maxPackRows)] {
		cells := m.withChange([]string{code(p.Name), strconv.Itoa(len(p.Paths)), console.Size(p.Size)}, changeCell(p.change(), p.status()))
		if hasBudgets {
			cells = append(cells, budgetCell(p))
		}
		m.row(cells)
	}
	m.countRest(len(packs)-maxPackRows, "more pack")
}

func budgetCell(p packData) string {
	share := console.Percent(p.Size, p.MaxSize) + " of " + console.Size(p.MaxSize)
	switch {
	case p.MaxSize == 0:
		return ""
	case p.isOverBudget():
		return fmt.Sprintf("**%s over**, %s", console.Size(p.Size-p.MaxSize), share)
	}
	return share
}

func changeCell(change int64, s status) string {
	if s == "" {
		return formatChange(change)
	}
	return fmt.Sprintf("%s (%s)", formatChange(change), s)
}

func (m *markdown) files(title string, rows []fileRow) {
	if len(rows) == 0 {
		return
	}
	fmt.Fprintf(m, "\n#### %s\n", title)
	m.headings(2, m.withChange([]string{"File", "Pack", "Stored"}, "Change"))
	for _, row := range rows[:min(len(rows), maxFileRows)] {
		m.row(m.withChange([]string{code(row.path), code(row.pack), console.Size(row.stored)}, changeCell(row.change, row.status)))
	}
	m.countRest(len(rows)-maxFileRows, "more file")
}

func (m *markdown) withChange(cells []string, change string) []string {
	if m.hasEarlier {
		return append(cells, change)
	}
	return cells
}

// headings starts a table whose first columns hold names, and the others numbers.
func (m *markdown) headings(nameColumns int, headings []string) {
	m.WriteString("\n")
	m.row(headings)
	fmt.Fprintf(m, "|%s%s\n", strings.Repeat("---|", nameColumns), strings.Repeat("--:|", len(headings)-nameColumns))
}

func (m *markdown) row(cells []string) {
	for _, cell := range cells {
		// A bar would end the cell even inside code.
		fmt.Fprintf(m, "| %s ", strings.ReplaceAll(cell, "|", `\|`))
	}
	m.WriteString("|\n")
}

func (m *markdown) countRest(count int, noun string) {
	if count > 0 {
		fmt.Fprintf(m, "\nAnd %s.\n", console.Count(count, noun))
	}
}

// code makes a line of text a code span, in which nothing is markup, a link or a mention.
func code(text string) string {
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if text != strings.Trim(text, "` ") {
		text = " " + text + " " // which a reader takes off again
	}
	return fence + text + fence
}
