// Bench times the packer and its peers in turn on real games, and prints
// Markdown tables. It needs Debian or a relative, and about 8 GB in the user's
// cache directory, of which the games' 1 GB stays.
//
//	go run ./tools/bench [-jobs REGEXP] [-games REGEXP] [-svg FILE]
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
)

type options struct {
	jobs, games regexp.Regexp
	rounds      int
	svg         string
}

func main() {
	log.SetFlags(0)
	var o options
	everything := regexp.MustCompile("")
	flag.TextVar(&o.jobs, "jobs", everything, fmt.Sprint("run the jobs that match `REGEXP`, of ", jobNames()))
	flag.TextVar(&o.games, "games", everything, fmt.Sprint("use the games that match `REGEXP`, of ", games))
	flag.IntVar(&o.rounds, "rounds", 3, "time each command at least `N` times")
	flag.StringVar(&o.svg, "svg", "", "draw the ratios into `FILE`")
	probe := flag.String("probe", "", "time one library call, as some jobs do")
	flag.Parse()
	if flag.NArg() > 0 || o.rounds < 1 || !slices.ContainsFunc(jobNames(), o.jobs.MatchString) ||
		!slices.ContainsFunc(games, o.games.MatchString) {
		flag.Usage()
		os.Exit(2)
	}
	var err error
	if *probe != "" {
		err = runProbe(*probe)
	} else {
		err = run(&o)
	}
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func jobNames() (names []string) {
	for _, r := range races {
		names = append(names, r.name)
	}
	for _, s := range studies {
		names = append(names, s.name)
	}
	return names
}

// run goes on after a job fails, so that the others' figures are not lost.
func run(o *options) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	l, err := newLab(ctx, o)
	if err != nil {
		return err
	}
	var failures []error
	attempt := func(name string, job func() error) {
		if o.jobs.MatchString(name) && ctx.Err() == nil {
			log.Print(name, " ...")
			if err := job(); err != nil {
				failures = append(failures, fmt.Errorf("%s: %w", name, err))
			}
		}
	}

	var results []result
	for _, r := range races {
		attempt(r.name, func() error {
			rows, err := r.run(l)
			results = append(results, rows...)
			return err
		})
	}
	tables := []table{summary(results), details(results)}
	for _, s := range studies {
		attempt(s.name, func() error {
			t, err := s.run(l)
			tables = append(tables, t)
			return err
		})
	}

	fmt.Print(l.machine)
	for _, t := range tables {
		fmt.Print(t)
	}
	if o.svg != "" {
		failures = append(failures, os.WriteFile(o.svg, []byte(chart(results)), 0o666))
	}
	return errors.Join(append(failures, ctx.Err(), l.close())...)
}
