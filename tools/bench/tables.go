package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

const failed, missed = "**failed**", " **missed**"

func (r result) isSpeed() bool { return r.peer != "" && r.of == seconds }

// speeds counts a target as met if the mean reaches it and we lose on no input.
func speeds(results []result) table {
	t := newTable("Times as fast as the peer", "Job", "Peer", "Mean (worst)", "Target")
	for _, r := range results {
		switch figures := r.figures(); {
		case !r.isSpeed():
		case r.hasFailed():
			t.add(r.label, r.peer, failed)
		case len(figures) == 0:
			t.add(r.label, r.rivals())
		default:
			mean, worst := geometricMean(figures), slices.Min(figures)
			t.add(r.label, r.rivals(), r.summary(mean, worst), r.verdict(mean >= r.target && worst >= min(r.target, 1)))
		}
	}
	return t
}

// summary leaves out the worst figure if there is only one.
func (r result) summary(mean, worst float64) string {
	if len(r.trials) == 1 {
		return r.format(mean)
	}
	return fmt.Sprintf("%s (%s)", r.format(mean), r.format(worst))
}

// rivals names the peers that counted, and the inputs on which none did.
func (r result) rivals() string {
	var names, without []string
	for _, t := range r.trials {
		if rival, found := r.rival(t); found {
			names = append(names, cmp.Or(rival.name, r.peer))
		} else {
			without = append(without, t.input)
		}
	}
	slices.Sort(names)
	if names = slices.Compact(names); len(without) > 0 {
		names = append(names, "none as small on "+strings.Join(without, " or "))
	}
	return strings.Join(names, ", ")
}

// downloads holds a row that has a target for its bytes to less time as well.
func downloads(results []result) table {
	t := newTable("Updates beside zsync", "Change", "Download", "Fewer bytes", "Target", "Faster")
	for _, r := range results {
		for _, trial := range r.trials {
			switch label := strings.TrimSuffix(trial.input, "-data") + ", " + r.label; {
			case r.peer != "zsync":
			case r.failedIn(trial):
				t.add(label, failed)
			default:
				ours, theirs := trial.usages[r.ours], trial.usages[r.theirs[0]]
				fewer, faster := theirs[sentBytes]/ours[sentBytes], theirs[seconds]/ours[seconds]
				speed := factor(faster)
				if faster <= 1 && r.target > 0 {
					speed += missed
				}
				t.add(label, sentBytes.format(ours[sentBytes]), factor(fewer), r.verdict(fewer >= r.target), speed)
			}
		}
	}
	return t
}

// differences sets our downloads beside what the best differs write, and our publishing beside their time.
func differences(results []result) table {
	t := newTable("Downloads beside the best differs", "Change", "Download", "Peer", "Its size", "Ours over that", "Limit", "Published faster")
	for _, r := range results {
		for _, trial := range r.trials {
			switch label := strings.TrimSuffix(trial.input, "-data") + ", " + r.label; {
			case r.peer != differ:
			case r.failedIn(trial):
				t.add(label, failed)
			default:
				sent, theirs := trial.usages[r.ours][sentBytes], trial.usages[r.theirs[0]]
				speed := ""
				if ours, publishes := trial.usages[r.publish]; publishes {
					if speed = factor(theirs[seconds] / ours[seconds]); theirs[seconds] < 2*ours[seconds] {
						speed += missed
					}
				}
				ratio := sent / theirs[outputSize]
				t.add(label, sentBytes.format(sent), r.theirs[0].name, outputSize.format(theirs[outputSize]), factor(ratio), r.verdict(ratio <= r.target), speed)
			}
		}
	}
	return t
}

// costs gives the mean and the worst over games, and else the figure for each input.
// The limit holds for the worst, but for the mean of times on games.
func costs(results []result) table {
	t := newTable("Costs", "Job", "Measured (worst)", "Limit")
	for _, r := range results {
		switch figures := r.figures(); {
		case r.peer != "":
		case r.hasFailed():
			t.add(r.label, failed)
		default:
			var texts []string
			for _, figure := range figures {
				texts = append(texts, r.format(figure))
			}
			judged := slices.Max(figures)
			if len(figures) > 1 && isGame(r.trials[0].input) {
				texts = []string{r.summary(geometricMean(figures), judged)}
				if r.of == seconds {
					judged = geometricMean(figures)
				}
			}
			t.add(r.label, strings.Join(texts, ", "), r.verdict(judged <= r.target))
		}
	}
	return t
}

func details(results []result) table {
	t := newTable("Medians", "Job", "Input", "Command", "Time", "Memory", "Output", "Sent", "Requests")
	for _, r := range results {
		for _, trial := range r.trials {
			for _, c := range r.commands() {
				cells := []string{r.label, trial.input, cmp.Or(c.name, r.peer, "baseline")}
				if c == r.ours {
					cells[2] = "rules_pak"
				}
				if u, ran := trial.usages[c]; ran {
					for q := range quantities {
						cells = append(cells, q.format(u[q]))
					}
					t.add(cells...)
				}
			}
		}
	}
	return t
}

// A table prints as Markdown, or as nothing if it has no rows.
type table struct{ head, rows string }

func newTable(title string, columns ...string) table {
	return table{head: "\n## " + title + "\n\n" + tableRow(columns) + "---" + strings.Repeat("|---", len(columns)-1) + "\n"}
}

func (t *table) add(cells ...string) { t.rows += tableRow(cells) }

func (t table) String() string {
	if t.rows == "" {
		return ""
	}
	return t.head + t.rows
}

func tableRow(cells []string) string {
	return strings.TrimSuffix(strings.Join(cells, " | "), " | ") + "\n"
}

func (r row) verdict(isMet bool) string {
	switch {
	case r.target == 0:
		return ""
	case isMet:
		return r.format(r.target)
	}
	return r.format(r.target) + missed
}

func (r row) format(figure float64) string {
	if len(r.theirs) > 0 {
		return factor(figure)
	}
	return r.of.format(figure)
}

func (q quantity) format(value float64) string {
	switch q {
	case seconds:
		return scaled(value*1e6, "µs", "ms", "s")
	case peakBytes:
		return digits(value/mebibyte) + " MiB"
	case requests:
		return digits(value)
	default:
		return scaled(value, "B", "kB", "MB", "GB")
	}
}

// scaled takes a value in the first of units, which are a thousand apart.
func scaled(value float64, units ...string) string {
	for ; value >= 999.5 && len(units) > 1; units = units[1:] {
		value /= 1000
	}
	return digits(value) + " " + units[0]
}

func factor(ratio float64) string { return digits(ratio) + "x" }

// digits gives three of them, or all before the point.
func digits(value float64) string {
	if value >= 100 {
		return fmt.Sprintf("%.0f", value)
	}
	return fmt.Sprintf("%.3g", value)
}
