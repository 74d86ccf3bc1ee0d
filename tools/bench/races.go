package main

import (
	"context"
	"slices"
	"time"

	"golang.org/x/sys/cpu"
)

// A race times our commands and their peers on the same inputs.
type race struct {
	name            string
	inputs          []string
	needs           []string // keys of recipes
	setUp, tearDown string
	pairs           []pair
}

// A pair is one row of the results. Of several peer commands the fastest counts.
type pair struct {
	job    string
	ours   command
	peer   string
	theirs []command
	target float64 // how many times faster we mean to be
}

func shell(scripts ...string) (commands []command) {
	for _, script := range scripts {
		commands = append(commands, command{script: script})
	}
	return commands
}

func packer(args string) command { return command{script: "packer -j2 " + args} }

func probe(name string) command { return command{script: `"$BENCH" -probe ` + name, probe: true} }

var (
	packFores = packer("create out/a.fores in --force-names")
	packVFS   = packer("create out/a.vfs in --force-names")
	tar       = shell("tar cf out/a.tar in")
	smallBig  = []string{tenFiles, "wesnoth-1.16", manyFiles}
)

var races = []race{
	{name: "fores", inputs: games, pairs: []pair{
		{"Pack .fores", packFores, "tar | bgzip -@2 -l6", shell("tar c in | bgzip -@2 -l6 >out/a.gz"), 2},
		{"Pack .fores", packFores, "tar | pigz -6 -p2", shell("tar c in | pigz -6 -p2 >out/a.gz"), 4},
	}},
	{name: "copy", inputs: games, pairs: []pair{
		{"Pack .vfs", packVFS, "tar cf", tar, 2},
		{"Pack .fores, level 0", packer("create out/a.fores in --force-names --level 0"), "tar cf", tar, 1.2},
	}},
	{name: "extract", inputs: games, needs: []string{"a.fores", "a.zip"}, pairs: []pair{
		{"Extract .fores", packer("extract a.fores out"), "unzip or 7zz x", shell("unzip -q a.zip -d out", "7zz x -bd -oout a.zip"), 2},
	}},
	{name: "verify", inputs: games, needs: []string{"a.fores", "a.zip"}, pairs: []pair{
		{"Verify .fores", packer("verify a.fores"), "unzip -t or 7zz t", shell("unzip -tq a.zip", "7zz t -bd a.zip"), 2},
	}},
	{name: "patch", inputs: []string{"megaglest"}, needs: []string{"a.fores", "b.fores"}, pairs: []pair{
		{"Patch one file", packer("patch a.fores b.fores -o out/a.patch.fores"), "packing it all", []command{packFores}, 2},
	}},
	{name: "library", inputs: []string{manyFiles}, needs: []string{"a.fores", "a.zip"}, pairs: []pair{
		{"Open and find an entry", probe("open-fores"), "archive/zip", []command{probe("open-zip")}, 2},
		{"Read 20,000 random entries", probe("read-fores"), "archive/zip", []command{probe("read-zip")}, 0},
	}},
	{name: "fnv", inputs: []string{tenthGiBFile}, pairs: fnvPairs()},
	{name: "inspect", inputs: smallBig, needs: []string{"a.fores", "b.fores", "a.zip"}, pairs: []pair{
		{job: "Diff two .fores", ours: packer("diff a.fores b.fores || [ $? = 1 ]")},
		{job: "Convert .zip to .fores", ours: packer("convert a.zip out/a.fores --force-names")},
		{job: "Report", ours: packer("report a.fores -o out/a.html")},
	}},
	bazelRace,
}

// fnvPairs has a row for each kernel that this processor can run.
func fnvPairs() (pairs []pair) {
	ours, theirs := probe("fnv-ours"), []command{probe("fnv-std")}
	if cpu.X86.HasAVX512VNNI {
		pairs = append(pairs, pair{"FNV-1a, AVX-512", ours, "hash/fnv", theirs, 4})
	}
	if cpu.X86.HasAVX2 {
		ours.script = "GODEBUG=cpu.avx512f=off " + ours.script
		pairs = append(pairs, pair{"FNV-1a, AVX2", ours, "hash/fnv", theirs, 2})
	}
	return pairs
}

func (r race) run(l *lab) ([]result, error) {
	var commands []command
	results := make([]result, len(r.pairs))
	for i, p := range r.pairs {
		results[i].pair = p
		for _, c := range append([]command{p.ours}, p.theirs...) {
			if !slices.Contains(commands, c) {
				commands = append(commands, c)
			}
		}
	}
	for _, input := range l.chosen(r.inputs) {
		times, err := r.time(l, input, commands)
		if err != nil {
			return nil, err
		}
		for i, p := range r.pairs {
			t := timing{input: input, ours: times[slices.Index(commands, p.ours)]}
			for _, c := range p.theirs {
				if took := times[slices.Index(commands, c)]; t.theirs == 0 || took < t.theirs {
					t.theirs = took
				}
			}
			results[i].timings = append(results[i].timings, t)
		}
	}
	return results, nil
}

func (r race) time(l *lab, input string, commands []command) ([]time.Duration, error) {
	if err := l.prepare(input, r.needs...); err != nil {
		return nil, err
	}
	defer func() {
		// This only stops servers, and must do so after Ctrl-C too.
		lasting := *l
		lasting.ctx = context.WithoutCancel(l.ctx)
		_, _ = lasting.sh(input, r.tearDown)
	}()
	if _, err := l.sh(input, r.setUp); err != nil {
		return nil, err
	}
	return l.timeInTurn(input, commands...)
}
