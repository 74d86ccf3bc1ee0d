// Bench measures the packer and its peers in turn on real games, and prints
// Markdown tables. It needs Debian or a relative, and about 35 GB in the user's
// cache directory, of which the inputs' 13 GB stay for the next run.
//
//	go run ./tools/bench [-jobs REGEXP] [-games PACKAGE,...] [-details] [-svg FILE]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"time"
)

type options struct {
	jobs    []job
	games   []string // in place of each job's own
	rounds  int
	details bool
	svg     string
}

func main() {
	log.SetFlags(0)
	var o options
	var names []string
	for _, j := range jobs {
		names = append(names, j.name)
	}
	var chosen regexp.Regexp
	flag.TextVar(&chosen, "jobs", regexp.MustCompile(""), "run the jobs that match `REGEXP`, of "+strings.Join(names, ", "))
	flag.Func("games", "use these Debian `PACKAGES`, with commas between, in place of "+strings.Join(games, ","), func(list string) error {
		o.games = strings.Split(list, ",")
		return nil
	})
	flag.IntVar(&o.rounds, "rounds", 9, "time each command at most `N` times; slow ones get fewer rounds")
	flag.BoolVar(&o.details, "details", false, "also print what each command took on each input")
	flag.StringVar(&o.svg, "svg", "", "draw the ratios into `FILE`")
	probe := flag.String("probe", "", "time one library call, as some jobs do")
	flag.Parse()
	o.jobs = slices.DeleteFunc(slices.Clone(jobs), func(j job) bool { return !chosen.MatchString(j.name) })
	if flag.NArg() > 0 || o.rounds < 1 || len(o.jobs) == 0 || slices.Contains(o.games, "") {
		flag.Usage()
		os.Exit(2)
	}
	var err error
	if *probe != "" {
		err = runProbe(*probe)
	} else {
		err = run(o)
	}
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

// run goes on after a failure, and prints what it has after Ctrl-C, so that no figures are lost.
func run(o options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	l, err := newLab(ctx, o.rounds)
	if err != nil {
		return err
	}
	var results []result
	var failures []error
	for _, j := range o.jobs {
		if o.games != nil && isGame(j.inputs[0]) {
			j.inputs = o.games
		}
		var trials []trial
		for _, input := range j.inputs {
			start := time.Now()
			t, err := l.try(ctx, j, input)
			if trials = append(trials, t); err != nil && ctx.Err() == nil {
				failures = append(failures, fmt.Errorf("%s on %s: %w", j.name, input, err))
			}
			log.Printf("%s on %s: %.0f s", j.name, input, time.Since(start).Seconds())
		}
		if ctx.Err() != nil {
			break
		}
		for _, r := range j.rows {
			results = append(results, result{r, trials})
		}
	}

	fmt.Printf("%s%s%s%s%s", l.machine, speeds(results), differences(results), downloads(results), costs(results))
	if o.details {
		fmt.Print(details(results))
	}
	if o.svg != "" {
		failures = append(failures, os.WriteFile(o.svg, []byte(chart(results)), 0o666))
	}
	return errors.Join(append(failures, ctx.Err())...)
}
