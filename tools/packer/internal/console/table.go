package console

import (
	"unicode/utf8"
)

// Table writes rows as a result, in columns. The alignment has a letter for
// each column: l for left, r for right. Cells are escaped.
func (c *Console) Table(alignment string, rows [][]string) {
	widths := make([]int, len(alignment))
	for _, row := range rows {
		for i := range row {
			row[i] = Escape(row[i])
			widths[i] = max(widths[i], utf8.RuneCountInString(row[i]))
		}
	}
	for _, row := range rows {
		for len(row) > 0 && row[len(row)-1] == "" {
			row = row[:len(row)-1]
		}
		for i, cell := range row {
			switch {
			case alignment[i] == 'r':
				c.Printf("%*s", widths[i], cell)
			case i < len(row)-1:
				c.Printf("%-*s", widths[i], cell)
			default:
				c.Printf("%s", cell)
			}
			if i < len(row)-1 {
				c.Printf("  ")
			}
		}
		c.Printf("\n")
	}
}
