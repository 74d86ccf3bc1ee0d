package main

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// A result is a pair's times on each input.
type result struct {
	pair
	timings []timing
}

type timing struct {
	input        string
	ours, theirs time.Duration
}

func (r result) hasRatio() bool { return r.peer != "" && len(r.timings) > 0 }

// speedUp returns the geometric mean and the least of the inputs' ratios.
func (r result) speedUp() (mean, worst float64) {
	product, worst := 1.0, math.Inf(1)
	for _, t := range r.timings {
		product *= ratio(t.theirs, t.ours)
		worst = min(worst, ratio(t.theirs, t.ours))
	}
	return math.Pow(product, 1/float64(len(r.timings))), worst
}

// summary counts a target as met if the mean reaches it and we lose on no input.
func summary(results []result) table {
	t := newTable("Times faster than the peer", "Job", "Peer", "Geometric mean", "Worst", "Target")
	for _, r := range results {
		if r.hasRatio() {
			mean, worst := r.speedUp()
			target := ""
			if r.target > 0 {
				target = verdict(mean >= r.target && worst >= 1, fmt.Sprintf("%gx", r.target))
			}
			t.add(r.job, r.peer, factor(mean), factor(worst), target)
		}
	}
	return t
}

func details(results []result) table {
	t := newTable("Median times", "Job", "Input", "rules_pak", "Peer", "Its time", "Ratio")
	for _, r := range results {
		for _, m := range r.timings {
			if r.hasRatio() {
				t.add(r.job, m.input, duration(m.ours), r.peer, duration(m.theirs), factor(ratio(m.theirs, m.ours)))
			} else {
				t.add(r.job, m.input, duration(m.ours), "", "", "")
			}
		}
	}
	return t
}

// A table prints as Markdown, or as nothing if it has no rows.
type table struct{ head, rows string }

func newTable(title string, columns ...string) table {
	return table{head: "\n### " + title + "\n\n" + tableRow(columns) + strings.Repeat("|---", len(columns)) + "|\n"}
}

func (t *table) add(cells ...string) { t.rows += tableRow(cells) }

func (t table) String() string {
	if t.rows == "" {
		return ""
	}
	return t.head + t.rows
}

func tableRow(cells []string) (row string) {
	for _, cell := range cells {
		row += "| " + strings.ReplaceAll(cell, "|", `\|`) + " "
	}
	return row + "|\n"
}

func verdict(met bool, target string) string {
	if met {
		return target + ": met"
	}
	return target + ": **missed**"
}

func ratio(a, b time.Duration) float64 { return a.Seconds() / b.Seconds() }

func factor(ratio float64) string { return fmt.Sprintf("%.2fx", ratio) }

func duration(d time.Duration) string {
	if d >= time.Second {
		return fmt.Sprintf("%.2f s", d.Seconds())
	}
	return fmt.Sprintf("%.3g ms", d.Seconds()*1000)
}
