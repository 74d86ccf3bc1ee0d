package main

import (
	"math"
	"slices"
	"time"
)

// A job runs the commands of its rows on each of its inputs.
type job struct {
	name            string
	inputs          []string // games, or keys of generated
	setUp, tearDown string
	rows            []row
	// patience is how long each command is repeated for, if not defaultPatience.
	patience time.Duration
}

const defaultPatience = 1500 * time.Millisecond

// A command is a shell script, which is measured as a whole.
type command struct {
	name        string // of a peer, if its row has several
	before      string // runs before each round, and is not measured
	script      string
	check       string // runs after the first round, and fails if the result is wrong
	timesItself bool   // it prints its seconds
}

func (c command) checkedBy(script string) command {
	c.check = script
	return c
}

// A quantity is one of the things that are measured of every command.
type quantity int

const (
	seconds    quantity = iota
	peakBytes           // of memory
	outputSize          // of the folder "out"
	sentBytes           // by the web server
	requests            // to the web server
	quantities
)

type usage [quantities]float64

// A row is one line of the results.
type row struct {
	label string
	of    quantity
	ours  command
	// Of several commands in theirs, the one that takes least counts.
	theirs []command
	// peer describes theirs. With it the figure is theirs over ours, and the target
	// is a floor. Without it the figure is ours, over theirs if there are any, and
	// the target is a ceiling.
	peer   string
	target float64
	// publish is set beside a differ, and makes what ours downloads.
	publish command
	// atEqualSize passes over the peers whose output is more than 1% larger.
	atEqualSize bool
	// per, if set, is the number of things that the figure is for.
	per float64
}

// A trial has the median usage of each command that succeeded on one input.
type trial struct {
	input  string
	usages map[command]usage
}

// A result is a row with the trials of its job.
type result struct {
	row
	trials []trial
}

// differ is the peer of a row whose figure is our download over the size of the peer's output. Its target is a ceiling.
const differ = "differ"

func (r row) commands() []command {
	commands := slices.Clone(r.theirs)
	if r.publish != (command{}) {
		commands = append(commands, r.publish)
	}
	return append(commands, r.ours)
}

func (r row) failedIn(t trial) bool {
	return slices.ContainsFunc(r.commands(), func(c command) bool { _, ran := t.usages[c]; return !ran })
}

func (r result) hasFailed() bool { return slices.ContainsFunc(r.trials, r.failedIn) }

// rival returns the one of theirs that counts in a trial, if any does.
func (r row) rival(t trial) (best command, found bool) {
	for _, c := range r.theirs {
		if r.atEqualSize && t.usages[c][outputSize] > 1.01*t.usages[r.ours][outputSize] {
			continue
		}
		if !found || t.usages[c][r.of] < t.usages[best][r.of] {
			best, found = c, true
		}
	}
	return best, found
}

// figures returns one for each trial, except where no peer counts.
func (r result) figures() (figures []float64) {
	for _, t := range r.trials {
		ours := t.usages[r.ours][r.of]
		switch rival, found := r.rival(t); {
		case len(r.theirs) == 0:
			figures = append(figures, ours/max(r.per, 1))
		case found && r.peer == "":
			figures = append(figures, ours/t.usages[rival][r.of])
		case found:
			figures = append(figures, t.usages[rival][r.of]/ours)
		}
	}
	return figures
}

func geometricMean(values []float64) float64 {
	product := 1.0
	for _, value := range values {
		product *= value
	}
	return math.Pow(product, 1/float64(len(values)))
}

func median(usages []usage) (middle usage) {
	for q := range quantities {
		var values []float64
		for _, u := range usages {
			values = append(values, u[q])
		}
		slices.Sort(values)
		middle[q] = (values[(len(values)-1)/2] + values[len(values)/2]) / 2
	}
	return middle
}
