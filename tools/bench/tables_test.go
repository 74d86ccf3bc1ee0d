package main

import (
	"encoding/xml"
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rules-pak/rules_pak/internal/fnv"
)

var ours, quick, small = command{script: "ours"}, command{name: "quick"}, command{name: "small"}

// against returns a result in which we take a second on each game, and the peer so many.
func against(label string, target float64, times ...float64) result {
	r := result{row: row{label: label, ours: ours, peer: "peer", theirs: one(quick), target: target}}
	for _, time := range times {
		r.trials = append(r.trials, trial{"game", map[command]usage{ours: {seconds: 1}, quick: {seconds: time}}})
	}
	return r
}

func sampleResults() []result {
	broken := against("broken", 2, 3, 3)
	delete(broken.trials[1].usages, quick)
	return []result{
		against("fast", 2, 2, 8), against("slow <on average>", 2, 1, 3.61), against("slow on one", 2, 0.5, 32), against("no target", 0, 3), broken,
	}
}

func expectRows(t *testing.T, got table, want ...string) {
	t.Helper()
	if diff := cmp.Diff(strings.Join(want, "\n")+"\n", got.rows); diff != "" {
		t.Error(diff)
	}
}

func TestSpeedsJudgeMeanAndWorst(t *testing.T) {
	expectRows(t, speeds(sampleResults()),
		"fast | quick | 4x (2x) | 2x",
		"slow <on average> | quick | 1.9x (1x) | 2x **missed**",
		"slow on one | quick | 4x (0.5x) | 2x **missed**",
		"no target | quick | 3x",
		"broken | peer | **failed**")
}

func TestOnlyPeersOfEqualSizeCount(t *testing.T) {
	r := result{row: row{label: "pack", ours: ours, peer: "gzip", theirs: []command{small, quick}, atEqualSize: true}}
	for _, size := range []float64{1000, 950, 900} {
		r.trials = append(r.trials, trial{fmt.Sprint(size), map[command]usage{
			ours: {seconds: 1, outputSize: size}, quick: {seconds: 2, outputSize: 1009}, small: {seconds: 8, outputSize: 950},
		}})
	}
	expectRows(t, speeds([]result{r}), "pack | quick, small, none as small on 900 | 4x (2x)")
}

func TestCostsAreHeldToACeiling(t *testing.T) {
	time, each := against("time", 1.5, 2, 0.5), against("each", 0.005, 1)
	time.peer, each.peer, each.theirs, each.per = "", "", nil, 200
	memory := result{row: row{label: "memory", of: peakBytes, ours: ours, target: 3 * mebibyte}}
	for _, peak := range []float64{mebibyte, 4 * mebibyte} {
		memory.trials = append(memory.trials, trial{"game", map[command]usage{ours: {peakBytes: peak}}})
	}
	expectRows(t, costs([]result{time, each, memory}), "time | 1x (2x) | 1.5x", "each | 5 ms | 5 ms", "memory | 2 MiB (4 MiB) | 3 MiB **missed**")
}

func TestDownloadsMustAlsoBeFaster(t *testing.T) {
	r := result{row: row{label: "edit", of: sentBytes, ours: ours, peer: "zsync", theirs: one(quick), target: 20}}
	for _, time := range []float64{2, 0.5} {
		r.trials = append(r.trials, trial{"game", map[command]usage{ours: {seconds: 1, sentBytes: 1500}, quick: {seconds: time, sentBytes: 45_000}}})
	}
	expectRows(t, downloads([]result{r}), "game, edit | 1.5 kB | 30x | 20x | 2x", "game, edit | 1.5 kB | 30x | 20x | 0.5x **missed**")
}

func TestChartHasABarForEachPeer(t *testing.T) {
	var svg struct {
		Labels []string `xml:"g>text"`
	}
	if err := xml.Unmarshal([]byte(chart(sampleResults())), &svg); err != nil {
		t.Fatal(err)
	}
	if got, want := strings.Join(svg.Labels, ","), "fast ,4x,slow <on average> ,1.9x,slow on one ,4x,no target ,3x"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMedian(t *testing.T) {
	if odd, even := median([]usage{{90}, {1}, {4}}), median([]usage{{90}, {1}, {4}, {6}}); odd[seconds] != 4 || even[seconds] != 5 {
		t.Errorf("got %v and %v, want 4 and 5", odd, even)
	}
}

func TestCollidingFilesDifferAndShareAHash(t *testing.T) {
	contents, hashes := map[string]bool{}, map[uint64]bool{}
	for i := range 100 {
		content, _ := io.ReadAll(colliding(41 * i)) // it is in memory
		contents[string(content)], hashes[fnv.Sum(content)] = true, true
	}
	if len(contents) != 100 || len(hashes) != 1 {
		t.Errorf("%d contents have %d hashes", len(contents), len(hashes))
	}
}
