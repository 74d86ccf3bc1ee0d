package main

import (
	"fmt"
	"slices"
	"time"
)

// studies are the jobs that hold us to a bound, not to a peer's time.
var studies = []struct {
	name string
	run  func(*lab) (table, error)
}{
	{"size", func(l *lab) (table, error) { return sizes(l, 6, 2, 6) }},
	{"level9", func(l *lab) (table, error) { return sizes(l, 9, 0, 6) }},
	{"memory", memory},
	{"scaling", scaling},
	{"extremes", extremes},
}

// zlibSize sums the payloads that C zlib's level 6 gives by the format's rule.
const zlibSize = `
import concurrent.futures, pathlib, zlib
def stored(path):
    data = path.read_bytes()
    size, deflated = len(data), len(zlib.compress(data, 6))
    return deflated if size >= 64 and deflated < size - size * 5 // 100 else size
files = [path for path in pathlib.Path("in").rglob("*") if path.is_file()]
print(sum(concurrent.futures.ThreadPoolExecutor().map(stored, files)))`

// sizes allows our whole archives, catalog and all, so many percent over zlib's payloads.
func sizes(l *lab, level int, summedBound, eachBound float64) (table, error) {
	t := newTable(fmt.Sprint("Size at level ", level), "Game", "rules_pak", "C zlib, level 6", "Difference", "Target")
	add := func(name string, ours, theirs, bound float64) {
		percent := 100 * (ours/theirs - 1)
		t.add(name, fmt.Sprintf("%.1f MB", ours/1e6), fmt.Sprintf("%.1f MB", theirs/1e6),
			fmt.Sprintf("%+.1f%%", percent), verdict(percent <= bound, fmt.Sprintf("at most %+g%%", bound)))
	}
	var ourSum, theirSum float64
	for _, game := range l.chosen(games) {
		if err := l.prepare(game, "zlib.size"); err != nil {
			return t, err
		}
		var ours, theirs float64
		if err := l.scan(game, fmt.Sprintf("%s --level %d; stat -c %%s out/a.fores; cat zlib.size", packFores.script, level), &ours, &theirs); err != nil {
			return t, err
		}
		add(game, ours, theirs, eachBound)
		ourSum, theirSum = ourSum+ours, theirSum+theirs
	}
	add("Sum", ourSum, theirSum, summedBound)
	return t, nil
}

type usage struct{ peakMiB, cores float64 }

// usage asks GNU time, because Linux counts a Go parent's memory into its child's peak.
func (l *lab) usage(input string, c command) (usage, error) {
	if err := l.prepare(input); err != nil {
		return usage{}, err
	}
	var peakKiB, user, system, elapsed float64
	err := l.scan(input, "/usr/bin/time -o usage -f '%M %U %S %e' "+c.script+"; cat usage", &peakKiB, &user, &system, &elapsed)
	return usage{peakKiB / 1024, (user + system) / elapsed}, err
}

var bothFormats = []pair{{job: ".fores", ours: packFores}, {job: ".vfs", ours: packVFS}}

func memory(l *lab) (table, error) {
	const boundMiB = 128
	t := newTable("Peak memory on two threads", "Input", ".fores", ".vfs", "Target")
	for _, input := range l.chosen(slices.Concat(games, []string{manyFiles, threeGiBFile})) {
		row, met := []string{input}, true
		for _, format := range bothFormats {
			u, err := l.usage(input, format.ours)
			if err != nil {
				return t, err
			}
			row, met = append(row, fmt.Sprintf("%.0f MiB", u.peakMiB)), met && u.peakMiB < boundMiB
		}
		t.add(append(row, verdict(met, fmt.Sprintf("under %d MiB", boundMiB)))...)
	}
	return t, nil
}

func scaling(l *lab) (table, error) {
	t := newTable("Ten times the input", "Input", "Format", "Time", "Peak memory", "Target")
	for _, inputs := range [][2]string{{someFiles, manyFiles}, {tenthGiBFile, oneGiBFile}} {
		for _, format := range bothFormats {
			var took [2]time.Duration
			var peak [2]float64
			for i, input := range inputs {
				u, err := l.usage(input, format.ours)
				if err != nil {
					return t, err
				}
				times, err := l.timeInTurn(input, format.ours)
				if err != nil {
					return t, err
				}
				took[i], peak[i] = times[0], u.peakMiB
			}
			slower, larger := ratio(took[1], took[0]), peak[1]/peak[0]
			t.add(inputs[0]+" to "+inputs[1], format.job,
				fmt.Sprintf("%s to %s (%s)", duration(took[0]), duration(took[1]), factor(slower)),
				fmt.Sprintf("%.0f to %.0f MiB (%s)", peak[0], peak[1], factor(larger)),
				verdict(max(slower, larger) <= 10, "at most 10x"))
		}
	}
	return t, nil
}

func extremes(l *lab) (table, error) {
	t := newTable("Tiny and huge", "Job", "Measured", "Target")
	u, err := l.usage(oneGiBFile, packFores)
	if err != nil {
		return t, err
	}
	t.add("Pack a 1 GiB file as .fores", fmt.Sprintf("%.2f cores busy", u.cores), verdict(u.cores > 1.5, "over 1.5"))
	if err := l.prepare(tenFiles); err != nil {
		return t, err
	}
	for _, format := range bothFormats {
		times, err := l.timeInTurn(tenFiles, format.ours)
		if err != nil {
			return t, err
		}
		t.add("Pack 10 files as "+format.job, duration(times[0]), verdict(times[0] < 15*time.Millisecond, "under 15 ms"))
	}
	return t, nil
}
